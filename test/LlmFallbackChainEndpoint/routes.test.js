// What holds on every route.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { MOST_OPEN_REQUESTS } = require('../../dist/nodes/LlmFallbackChainEndpoint/openRequests');
const { isStaleId } = require('../../dist/nodes/shared/models/staleReply');
const { waitFor } = require('../../scripts/system/wait');
const { ROUTES, post } = require('../support/endpointClients');
const { useEndpoints } = require('../support/endpointHost');
const { ID, LONG_ID_INPUT, startLongIdRelay } = require('../support/longIdRelay');
const { story, times, useRig } = require('../support/rig');

const rig = useRig();
const open = useEndpoints(rig);

const reply = async (...request) => (await post(...request)).json();
const text = async (...request) => (await post(...request)).text();

for (const path of ROUTES) {
	test(`${path}: a caller's budget and stored answers are its own`, async () => {
		const rows = [{ provider: 'anthropic', inputPrice: 0, outputPrice: 1e6 }];
		const budgeted = open({ rows, options: { scopeDailyBudgetUsd: 1 } });
		assert.equal((await post(budgeted, path)).status, 200);
		const spent = await post(budgeted, path);
		assert.deepEqual([spent.status, (await spent.json()).error.code], [429, 'insufficient_quota']);
		assert.equal((await post(budgeted, path, {}, { key: budgeted.keys.bob })).status, 200);

		const storing = open({ options: { cacheWindowHours: 1 } });
		await post(storing, path);
		rig.playAll('500');
		assert.equal((await post(storing, path)).headers.get('x-llm-chain-status'), 'stale');
		assert.equal((await post(storing, path, {}, { key: storing.keys.bob })).status, 503);
	});

	test(`${path}: a stale answer has a marked id, whole or streamed`, async () => {
		const endpoint = open({ options: { cacheWindowHours: 1 } });
		rig.practice.anthropic.play({ text: 'From before.' });
		assert.equal(isStaleId((await reply(endpoint, path)).id), false);
		rig.playAll('500');

		for (const stream of [false, true]) {
			const body = await text(endpoint, path, { stream });
			assert.ok(isStaleId(/"id":"([^"]+)"/.exec(body)[1]), body);
			assert.match(body, /From before\./);
		}
	});

	test(`${path}: the usage is that of the call that answered, and the item has the sum`, async () => {
		const endpoint = open();
		rig.practice.anthropic.play('empty');

		const { usage } = await reply(endpoint, path);

		const item = await endpoint.item();
		assert.ok(item.attempts.length > 1);
		assert.equal(usage.input_tokens ?? usage.prompt_tokens, 10);
		assert.equal(item.usage.input_tokens, 10 * item.attempts.length);
	});

	test(`${path}: a long id keeps every digit in a tool call, whole or streamed`, async () => {
		const endpoint = open();
		const { baseUrl } = await startLongIdRelay(rig.practice.anthropic);
		endpoint.credentials.llmChainAnthropicApi.baseUrl = baseUrl;
		rig.practice.anthropic.play({ toolCalls: [{ name: 'find', input: LONG_ID_INPUT }] });

		for (const stream of [false, true]) {
			const body = await text(endpoint, path, { stream, tools: [{ name: 'find' }] });
			assert.ok(body.replaceAll('\\', '').includes(`{"id":${ID},"n":0}`), body);
		}
	});

	test(`${path}: a model that is a row's model tries that row first`, async () => {
		const endpoint = open({ rows: ['anthropic', { provider: 'gemini', model: 'Flash-9' }] });
		assert.match(await text(endpoint, path, { model: 'flash-9' }), /from gemini/);
		assert.match(await text(endpoint, path, { model: 'gpt-4o' }), /from anthropic/);
	});

	test(`${path}: a small output limit that leaves no room for text is an empty cut`, async () => {
		const limit = path === 'responses' ? 'max_output_tokens' : 'max_tokens';
		const CUT = /"finish_reason":"length"|"reason":"max_output_tokens"|"stop_reason":"max_tokens"/;
		rig.playAll({ text: '', finish: 'length' });

		for (const row of ['anthropic', 'gemini', 'openai', { provider: 'openai', api: 'responses' }]) {
			for (const stream of [false, true]) {
				const request = { [limit]: 3, stream, tools: [{ name: 'find' }] };
				assert.match(await text(open({ rows: [row] }), path, request), CUT);
			}
		}
		rig.practice.openai.play({ text: 'In time.' });
		assert.match(await text(open(), path, { [limit]: 1024 }), /In time\./);
	});
}

test("messages: the caller's stop sequence that ended the answer is named", async () => {
	const stop_sequences = ['END', '###'];
	const endingOf = async (row, stream) => {
		const body = await text(open({ rows: [row] }), 'messages', { stop_sequences, stream });
		return /.*"stop_reason":"(\w+)","stop_sequence":([^,]+)/s.exec(body).slice(1).join(' ');
	};
	const stoppedAt = (stop_sequence) => {
		const content = [{ type: 'text', text: 'One.' }];
		return { status: 200, body: { content, stop_reason: 'stop_sequence', stop_sequence } };
	};
	rig.practice.openai.play({ text: 'One. ### Two. END' });

	for (const stream of [false, true]) {
		rig.practice.anthropic.play(stoppedAt('END'), stoppedAt("the owner's own"));
		assert.equal(await endingOf('anthropic', stream), 'stop_sequence "END"');
		assert.equal(await endingOf('anthropic', stream), 'end_turn null');
		assert.equal(await endingOf('openai', stream), 'stop_sequence "###"');
		assert.equal(await endingOf('gemini', stream), 'end_turn null');
	}
});

test('a row that leads back to its endpoint, even through another, is refused', async () => {
	const [first, second] = [open({ rows: ['openai', 'gemini'] }), open({ rows: ['anthropic'] })];
	const rowTo = ({ baseUrl, keys }) => ({ baseUrl, apiKey: keys.bob });

	first.credentials.llmChainOpenAiApi = rowTo(first);
	assert.match(await text(first, 'messages'), /from gemini/);
	const item = await first.item();
	assert.deepEqual([item.caller, story(item).at(-1)], ['ann', 'gemini ok']);
	assert.match(item.attempts[0].message, /leads back to the endpoint itself/);

	first.credentials.llmChainOpenAiApi = rowTo(second);
	second.credentials.llmChainAnthropicApi = rowTo(first);
	assert.match(await text(first, 'responses'), /from gemini/);
	assert.match((await second.item()).attempts[0].message, /leads back to the endpoint itself/);
	assert.equal(rig.practice.gemini.calls.length, 2);
});

test('past the limit of open requests a caller gets a 429, and other callers do not', async () => {
	const endpoint = open({ rows: ['anthropic'] });
	const { anthropic } = rig.practice;
	const leaving = new AbortController();
	anthropic.play('hang');
	const held = times(MOST_OPEN_REQUESTS, (index) =>
		post(endpoint, ROUTES[index % 3], {}, { signal: leaving.signal }).catch(() => {}),
	);
	await waitFor('the calls', () => anthropic.calls.length === MOST_OPEN_REQUESTS);
	anthropic.play('ok');

	for (const path of ROUTES) {
		const response = await post(endpoint, path);
		const { error } = await response.json();
		assert.deepEqual([response.status, error.code], [429, 'too_many_requests']);
	}
	assert.equal((await post(endpoint, 'messages', {}, { key: endpoint.keys.bob })).status, 200);
	leaving.abort();
	await held;
	await waitFor('room again', async () => (await post(endpoint, 'messages')).status === 200);
});

test('an earlier answer can be referred to by its own caller, and by nobody else', async () => {
	const endpoint = open();
	const refer = async (first, key) => {
		const [{ id }] = (await reply(endpoint, 'responses', first)).output;
		const input = [
			{ type: 'item_reference', id },
			{ role: 'user', content: 'And?' },
		];
		return post(endpoint, 'responses', { input }, { key });
	};

	assert.equal((await refer({})).status, 200);
	for (const refused of [await refer({}, endpoint.keys.bob), await refer({ store: false })]) {
		assert.match((await refused.json()).error.message, /"input\[0\].id".*"store": false/);
	}
});
