const assert = require('node:assert/strict');
const { test } = require('node:test');
const { scrubAnswer, scrubMessage } = require('../../../dist/nodes/shared/outbound/secrets');
const { readProviderConfig } = require('../../../dist/nodes/shared/models/http/config');
const { fc, holds } = require('../../support/property');

const keys = fc.stringMatching(/^[A-Za-z0-9_.+/=-]{20,100}$/);

test('no telling part of a key survives in a message, wherever it stands and however it is cut', () => {
	holds(
		keys,
		fc.nat(3000),
		fc.string(),
		fc.integer({ min: 12, max: 100 }),
		(key, padding, glue, kept) => {
			for (const echo of [key, encodeURIComponent(key), key.slice(0, kept)]) {
				const message = scrubMessage(`${'a '.repeat(padding)}${glue}${echo}${glue}`, [key]);
				assert.ok(!message.includes(key.slice(0, 12)) && !message.includes(key.slice(-12)));
			}
		},
	);
});

test('an answer loses the key and nothing else', () => {
	holds(keys, fc.string(), fc.string(), (key, before, after) => {
		assert.equal(scrubAnswer(`${before} ${key} ${after}`, [key]), `${before} [hidden] ${after}`);
	});
});

test('masked keys and account ids go too', () => {
	const message = 'Key sk-proj-****abcd or xa***yz is wrong for org-AbCdEfGh1234.';
	assert.equal(scrubMessage(message, []), 'Key [hidden] or [hidden] is wrong for [hidden]');
});

test('a word that stands in for a key does not spoil an answer', () => {
	assert.equal(scrubAnswer('Run ollama serve.', ['ollama']), 'Run ollama serve.');
	assert.equal(scrubMessage('Bad key: hunter', ['hunter']), 'Bad key: [hidden]');
});

for (const [credential, echo] of [
	[{ apiKey: 'sk-1234' }, 'sk-1234'],
	[{ apiKey: 'correcthorsebat' }, 'correcthorsebat'],
	[{ apiKey: 'My$ecret!' }, 'My$ecret!'],
	[{ apiKey: 'abc/def/123' }, 'abc\\/def\\/123'],
	[{ baseUrl: 'https://llm.test/v1?api-key=f00d1234' }, 'f00d1234'],
	[{ baseUrl: 'https://ada:p%40ssword@llm.test' }, btoa('ada:p@ssword')],
	[{ headerName: 'X-Gate', headerValue: 'Token f00d1234' }, 'f00d1234'],
	[{ headerName: 'X-Gate', headerValue: 'a81f03bc77d2e9' }, 'a81f03bc77d2e9'],
	[{ headerName: 'X-Gate-Key', headerValue: 'open-sesame-now' }, 'open-sesame-now'],
]) {
	test(`the secret in ${JSON.stringify(credential)} is hidden in messages and answers`, () => {
		const { secrets, keys } = readProviderConfig('openai', credential);
		assert.equal(scrubMessage(`key=${echo}`, secrets), 'key=[hidden]');
		assert.equal(scrubAnswer(`key=${echo}`, keys), 'key=[hidden]');
	});
}

test("a site's name in a header that is no secret stays in the answer", () => {
	const { secrets } = readProviderConfig('openai', {
		headerName: 'X-Title',
		headerValue: 'Shop24x7',
	});
	assert.equal(scrubAnswer('Welcome to Shop24x7!', secrets), 'Welcome to Shop24x7!');
});

for (const [credential, answer] of [
	[{ headerName: 'x-region', headerValue: 'us-east-1' }, 'Deploy to us-east-1.'],
	[{ headerName: 'x-project', headerValue: 'customer-support' }, 'Ask customer-support.'],
	[{ headerName: 'x-org', headerValue: '123456' }, '{"order":123456}'],
	[{ apiKey: '123456' }, '{"order":123456}'],
	[{ apiKey: 'sk-no-key-required' }, 'Set the key to sk-no-key-required.'],
	[{ apiKey: 'your-api-key-here' }, 'Replace your-api-key-here.'],
]) {
	test(`${JSON.stringify(credential)} holds no key, so an answer may say it`, () => {
		assert.equal(scrubAnswer(answer, readProviderConfig('openai', credential).keys), answer);
	});
}
