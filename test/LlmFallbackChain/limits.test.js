// The largest and worst that is allowed. `npm test` caps the heap, and each test has a time limit.

const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const { inTurn, story, times, useRig } = require('../support/rig');
const { slowSchema } = require('../support/slowSchema');

const MB = 1024 * 1024;
const ALL_THREE = ['anthropic server_error', 'openai server_error', 'gemini ok'];

const rig = useRig();

function failAllButLast() {
	rig.practice.anthropic.play('500');
	rig.practice.openai.play('500');
}

describe('at the limits', { timeout: 120_000 }, () => {
	test('20 rows are all tried', async () => {
		const rows = Array.from({ length: 20 }, (_, at) => ({ provider: 'openai', name: `row ${at}` }));
		rig.practice.openai.play(...Array(19).fill('500'), 'ok');
		assert.equal((await rig.ask({ rows })).final_provider, 'row 19');
	});

	test('8 MB of prompt go whole through all three protocols', async () => {
		failAllButLast();
		const prompt = 'é'.repeat(4 * MB);
		assert.deepEqual(story(await rig.request({ prompt })), ALL_THREE);
		assert.ok(rig.practice.gemini.calls[0].body.contents[0].parts[0].text === prompt);
	});

	test('a conversation of 20,000 messages is answered', async () => {
		const messages = Array.from({ length: 20_000 }, (_, at) => ({
			role: 'user',
			content: `${at}`,
		}));
		assert.deepEqual(story(await rig.request({ messages })), ['anthropic ok']);
		assert.equal(rig.practice.anthropic.calls[0].body.messages[0].content.length, 20_000);
	});

	test('32 MB of attachments go whole through all three protocols', async () => {
		failAllButLast();
		const pngSignature = Buffer.from('\x89PNG\r\n\x1a\n', 'latin1');
		const data = Buffer.concat([pngSignature], 32 * MB).toString('base64');
		const host = { items: [{ json: {}, binary: { scan: { mimeType: 'image/png', data } } }] };
		const item = await rig.ask({ host, options: { binaryProperties: 'scan' } });
		assert.deepEqual(story(item), ALL_THREE);
		assert.ok(rig.practice.gemini.calls[0].body.contents[0].parts[0].inlineData.data === data);
	});

	test('a reply just under 16 MB is an answer, and one over it is cut off', async () => {
		rig.practice.anthropic.play({ text: 'x'.repeat(16 * MB) });
		rig.practice.openai.play({ text: 'x'.repeat(16 * MB - 1024) });
		const item = await rig.ask();
		assert.deepEqual(story(item), ['anthropic bad_response', 'openai ok']);
		assert.match(item.attempts[0].message, /limit of 16 MB/);
		assert.equal(item.output.length, 16 * MB - 1024);
	});

	test('an error of 15 MB is read, and its message is short', async () => {
		const error = { message: 'retry in 1 '.repeat((15 * MB) / 11) };
		rig.practice.anthropic.play({ status: 429, body: { error } });
		const item = await rig.ask();
		assert.deepEqual(story(item), ['anthropic rate_limited', 'openai ok']);
		assert.ok(item.attempts[0].message.length < 1000);
	});

	test('JSON in an answer may have 256 levels and no more', async () => {
		const nested = (levels) => ({ text: `${'['.repeat(levels)}"a"${']'.repeat(levels)}` });
		rig.practice.anthropic.play(nested(257), nested(256));
		const item = await rig.ask({ validation: { requireJson: true } });
		assert.deepEqual(story(item), ['anthropic invalid_json', 'anthropic ok']);
	});

	test('a schema of 64 levels and nearly 256 KB is enforced', async () => {
		let jsonSchema = { type: 'string', description: 'x'.repeat(250 * 1024) };
		for (let levels = 1; levels < 64; levels++) jsonSchema = { items: jsonSchema };
		const holding = (value) => ({ text: `${'['.repeat(63)}${value}${']'.repeat(63)}` });
		rig.practice.anthropic.play(holding('1'), holding('"1"'));
		const item = await rig.ask({ validation: { jsonSchema } });
		assert.deepEqual(story(item), ['anthropic schema_mismatch', 'anthropic ok']);
	});

	const SCHEMA_SOURCES = {
		'a request': (validation) => rig.request({ prompt: 'Hello.', validation }),
		'the panel': (validation) => rig.ask({ validation }),
	};
	for (const [source, send] of Object.entries(SCHEMA_SOURCES)) {
		test(`timers run between executions that each take a slow schema from ${source}`, async (t) => {
			let ticks = 0;
			const timer = setInterval(() => ticks++, 1);
			t.after(() => clearInterval(timer));
			const ticksAtRefusal = await times(3, async (caller) => {
				const jsonSchema = slowSchema(`${source} ${caller}`);
				const refusal = await send({ jsonSchema }).then(
					({ output }) => output,
					({ message }) => message,
				);
				assert.match(refusal, /is not a usable JSON Schema/);
				return ticks;
			});
			assert.equal(new Set(ticksAtRefusal).size, 3);
		});
	}

	test('a million mismatches make one short message', async () => {
		rig.practice.anthropic.play({ text: `[${'1,'.repeat(MB)}1]` }, { text: '["1"]' });
		const item = await rig.ask({ validation: { jsonSchema: { items: { type: 'string' } } } });
		assert.deepEqual(story(item), ['anthropic schema_mismatch', 'anthropic ok']);
		assert.ok(item.attempts[0].message.length < 1000);
	});

	test('the cache does not keep the reasoning around its answers, which would fill the heap', async () => {
		const answer = 'An answer that is long enough to be a slice.';
		// One wide character makes every character take two bytes.
		rig.practice.openai.play({ text: `<think>€${'x'.repeat(15 * MB)}</think>${answer}` });
		await inTurn(20, async (count) => {
			assert.ok((await rig.ask({ rows: ['openai'], prompt: `${count}` })).output === answer);
		});
	});
});
