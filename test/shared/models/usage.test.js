const assert = require('node:assert/strict');
const { Readable } = require('node:stream');
const { test } = require('node:test');
const { connectedModel } = require('../../../dist/nodes/shared/models/connected/connectedModel');
const { readProviderConfig } = require('../../../dist/nodes/shared/models/http/config');
const { httpModel } = require('../../../dist/nodes/shared/models/http/httpModel');
const { listPrice } = require('../../../dist/nodes/shared/models/prices');
const { STREAMS, frame } = require('./streamFixtures');
const { PROTOCOL_ROWS, eventsOfCall } = require('../../support/calls');
const { read } = require('../../support/replies');
const { useRig } = require('../../support/rig');

const rig = useRig();
const chat = (more) => ({ usage: { prompt_tokens: 10, completion_tokens: 7, ...more } });
const cached = { cached_tokens: 4, cache_write_tokens: 2 };

// prettier-ignore
for (const [what, wire, body, more] of [
	["Anthropic's cache, which it counts apart", 'anthropic', { usage: { input_tokens: 4, cache_read_input_tokens: 4, cache_creation_input_tokens: 2, output_tokens: 7 } }, { cacheRead: 4, cacheWrite: 2 }],
	["Gemini's cache and thoughts", 'gemini', { usageMetadata: { promptTokenCount: 10, cachedContentTokenCount: 4, candidatesTokenCount: 3, thoughtsTokenCount: 4 } }, { cacheRead: 4, reasoning: 4 }],
	['the cache of Responses', 'responses', { usage: { input_tokens: 10, output_tokens: 7, input_tokens_details: cached } }, { cacheRead: 4, cacheWrite: 2 }],
	['the cache of Chat Completions', 'openai', chat({ prompt_tokens_details: cached }), { cacheRead: 4, cacheWrite: 2 }],
	["DeepSeek's cache", 'openai', chat({ prompt_cache_hit_tokens: 4 }), { cacheRead: 4 }],
	["Mistral's cache", 'openai', chat({ num_cached_tokens: 4 }), { cacheRead: 4 }],
	['no more cached tokens than there are', 'openai', chat({ num_cached_tokens: 99 }), { cacheRead: 10 }],
	["xAI's reasoning and cost", 'openai', chat({ completion_tokens: 3, total_tokens: 17, cost_in_usd_ticks: 5e9 }), { costUsd: 0.5 }],
	['a cost of nothing', 'openai', chat({ cost: 0 }), { costUsd: 0 }],
	["OpenRouter's fee beside the vendor's bill", 'openai', chat({ cost: 0.25, is_byok: true, cost_details: { upstream_inference_cost: 2 } }), { costUsd: 2.25 }],
	["Anthropic's entries for an hour, and its searches", 'anthropic', { usage: { input_tokens: 4, cache_creation_input_tokens: 6, cache_creation: { ephemeral_1h_input_tokens: 2 }, server_tool_use: { web_search_requests: 3 }, output_tokens: 7 } }, { cacheWrite: 6, cacheWrite1h: 2, webSearches: 3 }],
	['the searches and the tier of Responses', 'responses', { service_tier: 'flex', output: ['search', 'open_page'].map((type) => ({ type: 'web_search_call', action: { type } })), usage: { input_tokens: 10, output_tokens: 7 } }, { webSearches: 1, serviceTier: 'flex' }],
	["Gemini's searches", 'gemini', { candidates: [{ groundingMetadata: { webSearchQueries: ['a', 'b'] } }], usageMetadata: { promptTokenCount: 10, candidatesTokenCount: 7 } }, { webSearches: 2 }],
	['no tier that is the usual one', 'openai', { ...chat(), service_tier: 'default' }, {}],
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

test('the list is told of the tier, of entries for an hour and of searches', () => {
	const [openAi, anthropic] = ['https://api.openai.com/v1', 'https://api.anthropic.com'];
	const gpt = (serviceTier) => listPrice(openAi, 'gpt-5', { input: 1e5, output: 0, serviceTier });
	assert.deepEqual([undefined, 'priority', 'flex'].map(gpt), [0.125, 0.25, 0.0625]);
	const claude = (more) =>
		listPrice(anthropic, 'claude-sonnet-5-5', { input: 1e5, output: 0, ...more }).toFixed(2);
	assert.equal(claude({ cacheWrite: 1e5 }), '0.25');
	assert.equal(claude({ cacheWrite: 1e5, cacheWrite1h: 1e5 }), '0.40');
	assert.equal(claude({ webSearches: 3 }), '0.23');
});

test("a vendor's other hosts, its prefixes and its connected nodes have list prices too", () => {
	const node = { name: 'A model', type: 'a type', parameters: {} };
	const urlOf = (type) => connectedModel({ model: 'm' }, node, { _llmType: () => type }).url;
	for (const [url, model] of [
		['https://generativelanguage.googleapis.com', 'models/gemini-3.5-flash-lite'],
		['https://eu.api.openai.com/v1', 'gpt-5'],
		['https://api.together.ai/v1', 'meta-llama/Llama-3.3-70B-Instruct-Turbo'],
		['https://api.perplexity.ai/v1', 'perplexity/sonar'],
		[urlOf('groq'), 'llama-3.3-70b-versatile'],
		[urlOf('mistral_ai'), 'mistral-large-latest'],
	]) {
		assert.ok(listPrice(url, model, { input: 1000, output: 1000 }) > 0, model);
	}
});

/** The events of a call whose server sends `events`, one network chunk each. */
async function eventsOf({ provider, api = 'chat' }, events) {
	const config = readProviderConfig(provider, { apiKey: 'key', baseUrl: 'http://127.0.0.1' });
	const body = Readable.from(events.map((event) => Buffer.from(frame(event))));
	const http = async () => ({ status: 200, headers: {}, body });
	const model = httpModel({ name: 'row', model: 'm', api, extraBody: {} }, config, http);
	return eventsOfCall(model);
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
	const events = await eventsOfCall(model);
	assert.deepEqual(countsIn(events), [[12, 1]]);
	assert.deepEqual([events.at(-1).type, events.at(-1).tokens], ['error', { input: 12, output: 1 }]);
});

test("a stream keeps its tier, and Gemini's its searches", async () => {
	const choices = [{ delta: { content: 'Yes' }, finish_reason: 'stop' }];
	const tiered = [
		{ choices, service_tier: 'priority' },
		{ choices: [], ...chat() },
	];
	const { tokens } = (await eventsOf(PROTOCOL_ROWS['Chat Completions'], tiered)).at(-1);
	assert.equal(tokens.serviceTier, 'priority');

	const grounded = { candidates: [{ groundingMetadata: { webSearchQueries: ['a', 'b'] } }] };
	const events = await eventsOf(PROTOCOL_ROWS.Gemini, [grounded, ...STREAMS.gemini]);
	assert.equal(events.at(-1).tokens.webSearches, 2);
});

test('cached tokens that a connected model repeats in every chunk count once', async () => {
	const { AIMessageChunk } = require('@langchain/core/messages');
	const chunk = (input_tokens) =>
		new AIMessageChunk({
			content: 'Word. ',
			usage_metadata: { input_tokens, output_tokens: 1, input_token_details: { cache_read: 200 } },
		});
	const stream = async () => [1000, 0, 0, 0, 0].map(chunk);
	const node = { name: 'A model', type: 'a type', parameters: {} };
	const model = connectedModel({ name: 'row', model: 'm', stream: true }, node, { stream });
	const events = await eventsOfCall(model);
	assert.deepEqual(events.at(-1).tokens, { input: 1000, output: 5, cacheRead: 200 });
});

test("a gateway that counts Claude's cache apart has not cut the prompt, and is charged for all of it", async () => {
	const usage = { prompt_tokens: 1024, completion_tokens: 7, cache_read_input_tokens: 9000 };
	const choices = [{ message: { content: 'Yes.' }, finish_reason: 'stop' }];
	rig.practice.openai.play({ status: 200, body: { choices, usage } });
	const item = await rig.ask({ rows: ['openai'], prompt: 'word '.repeat(10_000) });
	assert.deepEqual([item.status, item.usage.input_tokens], ['success', 10_024]);
});
