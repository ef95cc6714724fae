// Which keys of a JSON request are honoured, which are refused, and which are left alone.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { createChain } = require('../../..');
const { story, useRig } = require('../../support/rig');

const rig = useRig();
const sentTo = (provider) => rig.practice[provider].calls.at(-1).body;

function run(keys, options) {
	const providers = ['openai', 'anthropic'].map((provider) => {
		const { apiKey, baseUrl } = rig.practice[provider];
		return { provider, model: rig.model, apiKey, baseUrl };
	});
	return createChain({ providers, retryBackoffMs: [], ...options }).run({ prompt: 'Hi', ...keys });
}

test('system_prompt, max_tokens, temperature and stop reach every row', async () => {
	rig.practice.openai.play('500');
	await run({ system_prompt: 'Be brief.', max_tokens: '70', Temperature: 0.5, stop: 'END' });
	const openAi = sentTo('openai');
	assert.deepEqual(
		[openAi.messages[0].content, openAi.max_completion_tokens, openAi.temperature, openAi.stop],
		['Be brief.', 70, 0.5, ['END']],
	);
	const { system, max_tokens, temperature, stop_sequences } = sentTo('anthropic');
	assert.deepEqual(
		[system, max_tokens, temperature, stop_sequences],
		['Be brief.', 70, 0.5, ['END']],
	);
});

test('text that max_tokens cut off is no answer, since a result cannot show that it is half', async () => {
	const choices = [{ message: { content: 'One, tw' }, finish_reason: 'length' }];
	rig.practice.openai.play({ status: 200, body: { choices } });
	assert.deepEqual(story(await run({ max_tokens: 70 })), ['openai truncated', 'anthropic ok']);
});

test("response_format's schema is checked", async () => {
	rig.practice.openai.play({ text: '{"score": "high"}' }, { text: '{"score": 9}' });
	const schema = { type: 'object', properties: { score: { type: 'number' } } };
	const result = await run({ response_format: { type: 'json_schema', json_schema: { schema } } });
	assert.deepEqual(story(result), ['openai schema_mismatch', 'openai ok']);
	assert.deepEqual(result.parsed, { score: 9 });
});

test("json_object demands an object, and does not lift the owner's validate", async () => {
	rig.practice.openai.play({ text: '[1]' }, { text: '{"score": 1}' });
	rig.practice.anthropic.play({ text: '{"score": 9}' });
	const validate = ({ parsed }) => parsed.score !== 1;
	const result = await run({ response_format: { type: 'json_object' } }, { validate });
	assert.deepEqual(story(result), ['openai rejected', 'openai rejected', 'anthropic ok']);
});

test("a model that is a row's name goes first, and any other gets a warning", async () => {
	assert.deepEqual(story(await run({ model: 'Anthropic' })), ['anthropic ok']);
	const other = await run({ model: 'Golf' });
	assert.deepEqual(story(other), ['openai ok']);
	assert.match(other.warnings.join(), /"model" is not the name or the model of a row/);
});

for (const [key, value, advice] of [
	['top_k', 5, /is not supported/],
	['n', 2, /is not supported/],
	['stream', true, /is not supported/],
	['reasoning_efort', 'low', /Write "reasoning_effort"/],
	['json_schema', { type: 'object' }, /Put it inside "validation"/],
	['requireJson', true, /Put it inside "validation"/],
	['timeout_seconds', 5, /owner/],
	['validations', {}, /Write "validation"/],
	['max_token', 5, /Write "max_tokens"/],
	['prefered_provider', 'openai', /Write "preferred_provider"/],
	['repsonse_format', {}, /Write "response_format"/],
]) {
	test(`${key} is refused by name, before any call`, async () => {
		const { status_code, output } = await run({ [key]: value });
		assert.deepEqual([status_code, rig.callCount], [400, 0]);
		assert.ok(output.startsWith(`"${key}" `), output);
		assert.match(output, advice);
	});
}

test("a webhook's own keys, and values that ask for nothing, change nothing", async () => {
	const plain = await run({});
	const body = sentTo('openai');
	const { prompt_hash, warnings } = await run({
		...{ id: 7, user: { name: 'Ada' }, message: 'Hello', tool: 'drill', store: 'Oslo' },
		...{ provider: 'Acme', api_key: 'theirs', metadata: {}, instructions: 'Ring twice.' },
		...{ n: 1, stream: false, seed: null, validated: true },
	});
	assert.deepEqual([prompt_hash, warnings, sentTo('openai')], [plain.prompt_hash, [], body]);
});

test('the fresh cache keeps answers to different parameters apart', async () => {
	const { apiKey, baseUrl } = rig.practice.openai;
	const providers = [{ provider: 'openai', model: rig.model, apiKey, baseUrl }];
	const chain = createChain({ providers, freshCacheSeconds: 60 });
	const cached = [];
	for (const keys of [{}, { temperature: 0 }, { max_tokens: 500 }, { stop: 'END' }]) {
		for (let time = 0; time < 2; time++) {
			cached.push((await chain.run({ prompt: 'Hi', ...keys })).cached);
		}
	}
	assert.deepEqual(cached, Array(4).fill([false, true]).flat());
});

test('stream is read as people type it, and any other word in it is named plainly', async () => {
	for (const stream of ['False', 'no', 0]) assert.equal((await run({ stream })).status, 'success');
	assert.match((await run({ stream: 'orders' })).output, /^"stream" must be true or false/);
	assert.match((await run({ n: 'two' })).output, /^"n" is not supported/);
});

test('an empty list under a key that would be refused asks for nothing', async () => {
	const { status } = await run({ functions: [], required_keys: [] });
	assert.equal(status, 'success');
});
