// Inputs that would hold up the process. How long they take is measured by the benchmark.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { createChain } = require('../../..');
const { yieldIfBusy } = require('../../../dist/nodes/shared/base/yieldIfBusy');
const { story, times, useRig } = require('../../support/rig');
const { slowSchema } = require('../../support/slowSchema');

const rig = useRig();
const HUGE_LIST = Array(1e6).fill({});
const tools = [{ name: 'tide' }];

function chain() {
	const providers = ['openai', 'anthropic'].map((provider) => {
		const { apiKey, baseUrl } = rig.practice[provider];
		return { provider, model: rig.model, apiKey, baseUrl };
	});
	return createChain({ providers, retryBackoffMs: [] });
}

/** As a caller's slow schema would. */
const block = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60);
const keepBusy = () => void yieldIfBusy(block);

const answer = { choices: [{ message: { content: 'Hi.' }, finish_reason: 'stop' }] };
const BODIES = {
	'a whole reply': { ...answer, extra: HUGE_LIST },
	'an event': `data: ${JSON.stringify({ ...answer, extra: HUGE_LIST })}\n\n`,
};
for (const [name, body] of Object.entries(BODIES)) {
	test(`${name} that is too slow to parse goes to the next row, and names the limit`, async () => {
		rig.practice.openai.play({ status: 200, body });
		const result = await chain().run({ prompt: 'Hi' });
		assert.deepEqual(story(result), ['openai bad_response', 'anthropic ok']);
		assert.match(result.attempts[0].message, /limit of 1,000,000 objects, lists and strings/);
	});
}

test('an error that is too slow to parse is known by its status', async () => {
	rig.practice.openai.play({ status: 401, body: { detail: HUGE_LIST } });
	const result = await chain().run({ prompt: 'Hi' });
	assert.deepEqual(story(result), ['openai auth_failed', 'anthropic ok']);
});

test('tool calls may hold 250,000 values together', async () => {
	const call = { name: 'tide', input: { hours: Array(124_000).fill(1) } };
	rig.practice.openai.play({ toolCalls: [call, call, call] });
	rig.practice.anthropic.play({ toolCalls: [call, call] });
	const result = await chain().run({ prompt: 'Hi', tools });
	assert.deepEqual(story(result), ['openai bad_response', 'anthropic ok']);
	assert.match(result.attempts[0].message, /limit of 250,000 values/);
	assert.equal(result.tool_calls[1].arguments.hours.length, 124_000);
});

test('timers run between the slow work of one caller and the next', async (t) => {
	let ticks = 0;
	const timer = setInterval(() => ticks++, 1);
	t.after(() => clearInterval(timer));
	const slowWork = () => {
		block();
		return ticks;
	};
	const ticksAtEnd = await times(3, () => yieldIfBusy(slowWork));
	assert.equal(new Set(ticksAtEnd).size, 3);
});

test('timers run between requests that each bring a slow schema', async (t) => {
	let ticks = 0;
	const timer = setInterval(() => ticks++, 1);
	t.after(() => clearInterval(timer));
	const ticksAtRefusal = await times(3, async (caller) => {
		const validation = { json_schema: slowSchema(`${caller}`) };
		assert.equal((await chain().run({ prompt: 'Hi', validation })).status, 'invalid');
		return ticks;
	});
	assert.equal(new Set(ticksAtRefusal).size, 3);
});

test('a request and its scope may be changed while it waits for the slow work of others', async () => {
	const library = chain();
	const request = { messages: [{ role: 'user', content: '' }] };
	const options = {};
	const ask = (tenant) => {
		request.messages[0].content = `I am ${tenant}.`;
		options.cacheScope = tenant;
		return library.run(request, options);
	};
	const alone = [await ask('Ada'), await ask('Bo')];
	keepBusy();
	const waiting = await Promise.all([ask('Ada'), ask('Bo')]);
	const hashes = (results) => results.map(({ prompt_hash }) => prompt_hash);
	assert.deepEqual(hashes(waiting), hashes(alone));
	assert.equal(new Set(hashes(waiting)).size, 2);
});

test('a request with a cycle under an unknown key is answered while others wait', async () => {
	const request = { prompt: 'Hi' };
	request.self = request;
	keepBusy();
	assert.equal((await chain().run(request)).status, 'success');
});

for (const [name, request, status] of [
	['a limit that is no number', { prompt: 'Hi', validation: { max_chars: NaN } }, 'invalid'],
	['a huge value under an unknown key', { prompt: 'Hi', extra: HUGE_LIST }, 'success'],
	['a function under an unknown key', { prompt: 'Hi', extra() {} }, 'success'],
]) {
	test(`a request with ${name} fares the same whether or not it waits`, async () => {
		assert.equal((await chain().run(request)).status, status);
		keepBusy();
		assert.equal((await chain().run(request)).status, status);
	});
}
