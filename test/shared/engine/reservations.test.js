// Money is reserved before a call and settled after it. On a fake clock.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { LEASE_MS } = require('../../../dist/nodes/shared/engine/budgets/ledger');
const { FOREVER, Traffic } = require('./traffic');

/** A call of 1,000 tokens each way costs $1. */
const PRICED = { inputPrice: 0, outputPrice: 1000 };
const FREE = { inputPrice: 0, outputPrice: 0 };
const healthy = () => {};

const capped = (plan, options, row = PRICED) =>
	new Traffic({ a: plan }, { rows: { a: row }, options });
const countOf = (requests, code) =>
	requests.filter(({ result }) => result.status_code === code).length;

test('100 requests that queue behind one 429 stay within the cap', async () => {
	let calls = 0;
	const plan = () => calls++ === 0 && { fails: 'rate_limited', waitMs: 3000 };
	const traffic = capped(plan, { dailyBudgetUsd: 3 });
	const requests = await traffic.send(100, 20);
	assert.deepEqual([countOf(requests, 200), countOf(requests, 429)], [3, 97]);
});

test('cheap requests with a high token limit wait for each other, and are all answered', async () => {
	const plan = () => ({ tokens: { input: 10, output: 2 } });
	const requests = await capped(plan, { dailyBudgetUsd: 1, maxTokens: 8000 }).send(100, 0);
	assert.equal(countOf(requests, 200), 100);
	assert.ok(requests.every(({ tookMs }) => tookMs < 2000));
});

test('far from the cap, nobody waits', async () => {
	const requests = await capped(healthy, { dailyBudgetUsd: 1000 }).send(50, 0);
	assert.deepEqual([...new Set(requests.map(({ tookMs }) => tookMs))], [700]);
});

test('a request without a cap reads no spend and reserves nothing', async (t) => {
	const traffic = capped(healthy, {});
	const [read, update] = ['read', 'update'].map((name) => t.mock.method(traffic.store, name));
	await traffic.answer();
	assert.ok(read.mock.calls.every((call) => !call.arguments[1]?.spend));
	assert.ok(update.mock.calls.every((call) => call.arguments[0].key !== 'ledger'));
});

test('a call that would pass the cap is not made, and a cheaper row answers', async () => {
	const rows = { a: PRICED, b: { ...PRICED, outputPrice: 100 } };
	const options = { dailyBudgetUsd: 2.25 };
	const requests = await new Traffic({ a: healthy, b: healthy }, { rows, options }).send(5, 1000);
	assert.deepEqual(
		requests.map(({ result }) => result.final_provider),
		['a', 'a', 'b', 'b', null],
	);
	assert.match(requests[2].result.skipped[0].message, /\$0\.25 left.*cost about \$1\.00/);
});

test('a prompt that costs more than the whole cap is not sent, and smaller ones are', async () => {
	const traffic = capped(healthy, { dailyBudgetUsd: 1 }, { inputPrice: 10, outputPrice: 10 });
	const huge = await traffic.answer({ question: 'word '.repeat(100_000) });
	assert.deepEqual([huge.result.status_code, traffic.calls.length], [429, 0]);
	assert.equal((await traffic.answer()).result.status, 'success');
});

test('an answer that was dearer than the cap does not bar the next day', async () => {
	const traffic = capped(healthy, { dailyBudgetUsd: 0.5 });
	await traffic.answer();
	traffic.clock.time += 86_400_000;
	assert.equal((await traffic.answer()).result.status, 'success');
});

test('a long call keeps its reservation, and whoever cannot wait is told to come back soon', async () => {
	const options = { dailyBudgetUsd: 1, totalTimeoutSeconds: 300 };
	const traffic = capped(() => ({ writingMs: 200_000 }), options);
	const [first, second] = await traffic.send(2, 100);
	assert.deepEqual([first.result.status_code, second.result.status_code], [200, 429]);
	const [{ message, retry_at }] = second.result.skipped;
	assert.match(message, /taken up by calls that are still running/);
	assert.ok(Date.parse(retry_at) < 200_000);
});

test('the reservation of a process that died expires', async (t) => {
	const options = { dailyBudgetUsd: 1, totalTimeoutSeconds: 300 };
	const traffic = capped(({ at }) => at === 0 && { firstMs: FOREVER }, options);
	// None of the first request's timers ever rings.
	const timers = t.mock.method(traffic.clock, 'after', () => () => {});
	traffic.ask();
	await traffic.clock.runOut();
	timers.mock.restore();
	traffic.clock.time = 1;

	const { result, calls } = await traffic.answer();
	assert.equal(result.status, 'success');
	assert.ok(calls[0].at >= LEASE_MS && calls[0].at < LEASE_MS + 2000);
});

test("one caller's burst does not hold up another caller", async () => {
	const traffic = capped(healthy, { scopeDailyBudgetUsd: 2 });
	for (let n = 0; n < 20; n++) traffic.ask({ scope: 'ann' });
	assert.equal((await traffic.answer({ scope: 'bob' })).tookMs, 700);
	assert.equal(countOf(traffic.requests, 200), 3);
});

test('a monthly cap lasts until the first of the next month, and outlasts a daily one', async () => {
	const options = { dailyBudgetUsd: 1, scopeMonthlyBudgetUsd: 2 };
	const traffic = capped(healthy, options);
	const on = async (date) => {
		traffic.clock.time = Date.parse(date);
		const { result } = await traffic.answer({ scope: 'ann' });
		return result.skipped[0]?.retry_at.slice(0, 10) ?? 'answered';
	};
	const outcomes = [];
	for (const day of ['02-01', '02-01', '02-15', '02-15', '02-29', '03-01']) {
		outcomes.push(await on(`2028-${day}T23:00Z`));
	}
	const [ok, march] = ['answered', '2028-03-01'];
	assert.deepEqual(outcomes, [ok, '2028-02-02', ok, march, march, ok]);
});

test('a row without a price counts at the cautious one, and a free row not at all', async () => {
	const plan = () => ({ tokens: { input: 200_000, output: 0 } });
	const unpriced = await capped(plan, { dailyBudgetUsd: 5 }, {}).send(10, 1000);
	assert.equal(countOf(unpriced, 200), 5);
	assert.equal(unpriced[0].result.usage.cost_usd, null);
	assert.equal(countOf(await capped(plan, { dailyBudgetUsd: 5 }, FREE).send(10, 1000), 200), 10);
});

test('a free row goes on answering when the cap is spent, unless the cap is 0', async () => {
	const rowsWith = async (dailyBudgetUsd) => {
		const settings = { rows: { a: PRICED, b: FREE }, options: { dailyBudgetUsd } };
		const requests = await new Traffic({ a: healthy, b: healthy }, settings).send(2, 1000);
		return requests.map(({ result }) => result.final_provider);
	};
	assert.deepEqual(await rowsWith(1), ['a', 'b']);
	assert.deepEqual(await rowsWith(0), [null, null]);
});

test('a repair that the cap turns away is a 429 that names the cap', async () => {
	const traffic = capped(() => ({ text: '' }), { dailyBudgetUsd: 1 });
	const { result } = await traffic.answer();
	assert.deepEqual([result.status_code, traffic.calls.length], [429, 1]);
	assert.match(result.skipped[0].message, /The chain's Daily Budget of \$1\.00 is spent/);
});
