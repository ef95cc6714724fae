// Cost, daily budgets and shared calls, on a fake clock.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { listPrice } = require('../../../dist/nodes/shared/models/prices');
const { story } = require('../../support/rig');
const { ANSWER, Traffic } = require('./traffic');

const healthy = () => {};
/** A call of 1,000 tokens each way costs $1. */
const PRICED = { inputPrice: 500, outputPrice: 500 };
const DAY_MS = 86_400_000;

async function costOf(tokens, row) {
	const traffic = new Traffic({ only: () => ({ tokens }) }, { rows: { only: row } });
	return (await traffic.answer()).result.usage.cost_usd;
}

test("cost comes from the row's prices, else from the server, and cached tokens have their own", async () => {
	const tokens = { input: 1000, output: 1000, cacheRead: 800, costUsd: 0.25 };
	assert.equal(await costOf(tokens, PRICED), 1);
	assert.equal(await costOf(tokens, { ...PRICED, cachedInputPrice: 50 }), 0.64);
	assert.equal(await costOf(tokens, {}), 0.25);
	assert.equal(await costOf({ input: 1000, output: 1000 }, {}), null);
});

test("at a row's prices, a cache write costs more than input, and a search a cent", async () => {
	const tokens = { input: 1000, output: 0, cacheWrite: 800 };
	assert.equal(await costOf(tokens, PRICED), 0.6);
	assert.equal(await costOf({ ...tokens, cacheWrite1h: 800 }, PRICED), 0.9);
	assert.equal(await costOf({ ...tokens, webSearches: 3 }, PRICED), 0.63);
	assert.equal(await costOf({ ...tokens, webSearches: 3 }, { inputPrice: 0, outputPrice: 0 }), 0);
});

test("the built-in list prices a known model at its vendor's own address, and nothing else", () => {
	const url = 'https://api.openai.com/v1/chat/completions';
	const tokens = { input: 1_000_000, output: 1_000_000 };
	assert.equal(listPrice(url, 'gpt-4o-mini', tokens), 0.75);
	assert.equal(
		listPrice(url, 'gpt-4o-mini', { ...tokens, cacheRead: 1_000_000 }).toFixed(6),
		'0.675000',
	);
	assert.equal(listPrice(url, 'a-model-of-tomorrow', tokens), undefined);
	for (const other of ['http://127.0.0.1:8080/v1', 'https://llm.example.com/v1']) {
		assert.equal(listPrice(`${other}/chat/completions`, 'gpt-4o-mini', tokens), undefined);
	}
});

test('a sum gives what is known, and counts the unpriced calls', async () => {
	const plans = { free: () => ({ text: '' }), paid: healthy };
	const rows = { free: { repairAttempts: 0 }, paid: PRICED };
	const { usage } = (await new Traffic(plans, { rows }).answer()).result;
	assert.deepEqual([usage.cost_usd, usage.unpriced_calls], [1, 1]);
});

test('a row over its cap is skipped until midnight UTC', async () => {
	const rows = { a: { ...PRICED, dailyBudgetUsd: 2 } };
	const traffic = new Traffic({ a: healthy, b: healthy }, { rows });
	const requests = await traffic.send(3, 1000);
	assert.deepEqual(
		requests.map(({ result }) => result.final_provider),
		['a', 'a', 'b'],
	);
	const [{ reason, retry_at }] = requests[2].result.skipped;
	assert.deepEqual([reason, retry_at], ['over_budget', new Date(DAY_MS).toISOString()]);

	traffic.clock.time = DAY_MS;
	assert.equal((await traffic.answer()).result.final_provider, 'a');
});

test('a chain over its cap calls nothing: a stale answer, else a 429', async () => {
	const traffic = new Traffic(
		{ a: healthy },
		{ rows: { a: PRICED }, options: { dailyBudgetUsd: 1 } },
	);
	await traffic.answer({ question: 'known' });
	assert.equal((await traffic.answer({ question: 'known' })).result.status, 'stale');
	const { result } = await traffic.answer();
	assert.deepEqual([result.status, result.status_code, traffic.calls.length], ['degraded', 429, 1]);
});

test("one caller's cap leaves the others alone", async () => {
	const options = { scopeDailyBudgetUsd: 1 };
	const traffic = new Traffic({ a: healthy }, { rows: { a: PRICED }, options });
	const codes = [];
	for (const scope of ['ann', 'ann', 'bob']) {
		codes.push((await traffic.answer({ scope })).result.status_code);
	}
	assert.deepEqual(codes, [200, 429, 200]);
});

test('a cap that cannot count says so', async () => {
	const warningsWith = async (options) =>
		(await new Traffic({ a: healthy }, { options }).answer()).result.warnings.join();
	assert.match(await warningsWith({ dailyBudgetUsd: 1 }), /a: its price is not known/);
	assert.match(await warningsWith({ scopeDailyBudgetUsd: 1 }), /no Cache Scope/);
	assert.equal(await warningsWith({}), '');
});

const SHARING = { options: { freshCacheSeconds: 60 } };
const SAME = { question: 'the same' };

test('identical requests in flight share one call, but never across scopes', async () => {
	const traffic = new Traffic({ a: healthy }, SHARING);
	traffic.ask({ ...SAME, scope: 'other' });
	const requests = await traffic.send(20, 1, SAME);
	assert.equal(traffic.calls.length, 2);
	assert.ok(requests.every(({ result }) => result.output === ANSWER));
	assert.equal(requests.filter(({ result }) => result.cached).length, 19);
});

test('without the fresh cache, each has a call of its own', async () => {
	const traffic = new Traffic({ a: healthy });
	await traffic.send(5, 1, SAME);
	assert.equal(traffic.calls.length, 5);
});

test('the first caller leaving does not fail the others', async () => {
	const traffic = new Traffic({ a: healthy }, SHARING);
	const leaver = new AbortController();
	const first = traffic.ask({ ...SAME, signal: leaver.signal });
	traffic.clock.after(100, () => leaver.abort('left'));
	const others = await traffic.send(5, 1, SAME);
	assert.equal(first.error, 'left');
	assert.deepEqual(
		others.map(({ result }) => story(result)),
		[['a ok'], [], [], [], []],
	);
	assert.ok(others.every(({ result }) => result.output === ANSWER));
});
