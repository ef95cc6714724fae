const assert = require('node:assert/strict');
const { test } = require('node:test');
const { connectedModel } = require('../../../dist/nodes/shared/models/connected/connectedModel');
const { readProviderConfig } = require('../../../dist/nodes/shared/models/http/config');
const { httpModel } = require('../../../dist/nodes/shared/models/http/httpModel');
const { listPrice } = require('../../../dist/nodes/shared/models/prices');
const { STREAMS, frame } = require('./streamFixtures');
const { PROTOCOL_ROWS, turn } = require('../../support/calls');
const { read } = require('../../support/replies');
const { useRig } = require('../../support/rig');

const rig = useRig();
const chat = (more) => ({ usage: { prompt_tokens: 10, completion_tokens: 7, ...more } });
const cached = { cached_tokens: 4, cache_write_tokens: 2 };

// prettier-ignore
for (const [what, wire, body, more] of [
	["Anthropic's cache, which it counts apart", 'anthropic', { usage: { input_tokens: 4, cache_read_input_tokens: 4, cache_creation_input_tokens: 2, output_tokens: 7 } }, { cacheRead: 4, cacheWrite: 2 }],
	["Gemini's cache and thoughts", 'gemini', { usageMetadata: { promptTokenCount: 10, cachedContentTokenCount: 4, candidatesTokenCount: 3, thoughtsTokenCount: 4 } }, { cacheRead: 4 }],
	['the cache of Responses', 'responses', { usage: { input_tokens: 10, output_tokens: 7, input_tokens_details: cached } }, { cacheRead: 4, cacheWrite: 2 }],
	['the cache of Chat Completions', 'openai', chat({ prompt_tokens_details: cached }), { cacheRead: 4, cacheWrite: 2 }],
	["DeepSeek's cache", 'openai', chat({ prompt_cache_hit_tokens: 4 }), { cacheRead: 4 }],
	["Mistral's cache", 'openai', chat({ num_cached_tokens: 4 }), { cacheRead: 4 }],
	['no more cached tokens than there are', 'openai', chat({ num_cached_tokens: 99 }), { cacheRead: 10 }],
	["xAI's reasoning and cost", 'openai', chat({ completion_tokens: 3, total_tokens: 17, cost_in_usd_ticks: 5e9 }), { costUsd: 0.5 }],
	['a cost of nothing', 'openai', chat({ cost: 0 }), { costUsd: 0 }],
	["OpenRouter's fee beside the vendor's bill", 'openai', chat({ cost: 0.25, is_byok: true, cost_details: { upstream_inference_cost: 2 } }), { costUsd: 2.25 }],
	['no cost that is no amount', 'openai', chat({ cost: -1, estimated_cost: 'free' }), {}],
]) {
	test(`the tokens hold ${what}`, () => {
		assert.deepEqual(read(wire, body).tokens, { input: 10, output: 7, ...more });
	});
}

async function costOf(usage, prices) {
	const body = { choices: [{ message: { content: 'Yes' } }], ...chat(usage) };
	rig.practice.openai.play({ status: 200, body });
	return (await rig.ask({ rows: [{ provider: 'openai', ...prices }] })).usage.cost_usd;
}

test("cached input has its own price, and a row without prices has the server's cost", async () => {
	const usage = { prompt_tokens_details: { cached_tokens: 4 }, cost: 0.5 };
	const prices = { inputPrice: 1e6, outputPrice: 0 };
	assert.equal(await costOf(usage, { ...prices, cachedInputPrice: 5e5 }), 8);
	assert.equal(await costOf(usage, {}), 0.5);
	assert.equal(await costOf(usage, prices), 10);
});

test("a model has a list price at its vendor's address, and nowhere else", () => {
	const priceAt = (provider, baseUrl, model) => {
		const { url } = httpModel({ model }, readProviderConfig(provider, { apiKey: 'key', baseUrl }));
		return listPrice(url, model, { input: 1000, output: 1000 });
	};
	assert.ok(priceAt('anthropic', '', 'claude-haiku-5-5') > 0);
	assert.ok(priceAt('openai', '', 'gpt-6-luna') > 0);
	assert.ok(priceAt('gemini', '', 'gemini-3.5-flash-lite') > 0);
	assert.equal(priceAt('openai', 'https://gateway.test', 'gpt-6-luna'), undefined);
	assert.equal(priceAt('openai', 'localhost:8080', 'deepseek-r1'), undefined);
	assert.equal(priceAt('openai', 'localhost:11434', 'deepseek-r1'), 0);
});

/** The events of a call whose server sends `events`, one network chunk each. */
async function eventsOf({ provider, api = 'chat' }, events) {
	const config = readProviderConfig(provider, { apiKey: 'key', baseUrl: 'http://127.0.0.1' });
	const body = events.map((event) => Buffer.from(frame(event)));
	const http = async () => ({ status: 200, headers: {}, body });
	const model = httpModel({ name: 'row', model: 'm', api, extraBody: {} }, config, http);
	const prompt = { system: '', messages: [turn('user', 'Hi')], tools: [] };
	const seen = [];
	for await (const event of model.stream(prompt, { omit: [] })) seen.push(event);
	return seen;
}

const countsIn = (events) =>
	events.flatMap(({ type, tokens }) => (type === 'usage' ? [[tokens.input, tokens.output]] : []));

for (const [protocol, wire, counts] of [
	[
		'Messages',
		'anthropic',
		[
			[12, 0],
			[12, 7],
		],
	],
	['Chat Completions', 'openai', [[12, 7]]],
	['Responses', 'responses', [[12, 7]]],
	['Gemini', 'gemini', [[12, 7]]],
]) {
	test(`${protocol} reports usage each time that it changes`, async () => {
		assert.deepEqual(countsIn(await eventsOf(PROTOCOL_ROWS[protocol], STREAMS[wire])), counts);
	});
}

test("Anthropic's input is reported before the first text, and kept when the stream breaks", async () => {
	const events = await eventsOf(PROTOCOL_ROWS.Messages, STREAMS.anthropic.slice(0, 7));
	assert.deepEqual(events[1], { type: 'usage', tokens: { input: 12, output: 0, cacheRead: 10 } });
	assert.deepEqual([events.at(-1).type, events.at(-1).tokens], ['error', events[1].tokens]);
});

test('a whole reply reports its usage too', async () => {
	const body = JSON.stringify({ choices: [{ message: { content: 'Yes' } }], ...chat() });
	assert.deepEqual(countsIn(await eventsOf(PROTOCOL_ROWS['Chat Completions'], [body])), [[10, 7]]);
});

test("a connected model's usage is reported, and kept when its stream breaks", async () => {
	async function* chunks() {
		yield { content: 'Half', usage_metadata: { input_tokens: 12, output_tokens: 1 } };
		throw new Error('terminated');
	}
	const row = { name: 'row', model: 'm', stream: true };
	const model = connectedModel(
		row,
		{ name: 'A model', type: 'a type', parameters: {} },
		{ stream: chunks },
	);
	const prompt = { system: '', messages: [turn('user', 'Hi')], tools: [] };
	const events = [];
	for await (const event of model.stream(prompt, { omit: [] })) events.push(event);
	assert.deepEqual(countsIn(events), [[12, 1]]);
	assert.deepEqual([events.at(-1).type, events.at(-1).tokens], ['error', { input: 12, output: 1 }]);
});
