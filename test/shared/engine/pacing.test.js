// Rate limits and weights, on a fake clock.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { RowMemories } = require('../../../dist/nodes/shared/engine/rows/rowMemory');
const { story } = require('../../support/rig');
const { Traffic, shareOf } = require('./traffic');

const healthy = () => {};

/** A provider with a bucket of ten calls that gains one a second. */
function throttled({ withHeaders }) {
	let [left, filledAt] = [10, 0];
	return ({ at }) => {
		[left, filledAt] = [Math.min(10, left + (at - filledAt) / 1000), at];
		if (left < 1) return { firstMs: 20, fails: 'rate_limited', waitMs: 1000 };
		left -= 1;
		const limit = { unit: 'requests', limit: 10, remaining: Math.floor(left) };
		return withHeaders && { rateLimits: [{ ...limit, resetMs: (10 - left) * 1000 }] };
	};
}

/** Starts them a millisecond apart, so that they have an order. */
const burst = (traffic, count, request) => traffic.send(count, 1, request);

for (const withHeaders of [true, false]) {
	test(`200 requests at once lose none to a rate limit, ${withHeaders ? 'with' : 'without'} headers`, async () => {
		const traffic = new Traffic({ only: throttled({ withHeaders }) });
		const requests = await burst(traffic, 200);
		assert.equal(shareOf(requests, 'only'), 1);
		assert.ok(traffic.clock.time < 300_000, `${traffic.clock.time} ms`);
		assert.ok(traffic.calls.length < 3 * requests.length, `${traffic.calls.length} calls`);
	});
}

test("the provider's headers spare a batch its refusals", async () => {
	const traffic = new Traffic({ only: throttled({ withHeaders: true }) });
	for (let count = 0; count < 100; count++) await traffic.answer();
	assert.ok(traffic.calls.length <= 102, `${traffic.calls.length} calls`);
});

test('requestsPerMinute holds across processes', async () => {
	const traffic = new Traffic({ only: healthy }, { rows: { only: { requestsPerMinute: 20 } } });
	const processes = [1, 2, 3].map(() => new RowMemories(traffic.clock));
	for (let count = 0; count < 90; count++) traffic.ask({ memories: processes[count % 3] });
	await traffic.clock.runOut();

	assert.equal(shareOf(traffic.requests, 'only'), 1);
	const starts = traffic.calls.map(({ at }) => at);
	assert.ok(starts.slice(20).every((at, index) => at - starts[index] >= 60_000));
});

test('waiters leave in the order in which they came', async () => {
	const traffic = new Traffic({ only: healthy }, { rows: { only: { requestsPerMinute: 5 } } });
	const requests = await burst(traffic, 30);
	assert.deepEqual(
		traffic.calls.map(({ request }) => request.question),
		requests.map(({ question }) => question),
	);
});

test('a request moves on from a full row at once, unless maxWaitSeconds lets it queue', async () => {
	for (const [maxWaitSeconds, share] of [
		[0, 0.25],
		[70, 0.5],
	]) {
		const rows = { cheap: { requestsPerMinute: 5, maxWaitSeconds } };
		const requests = await burst(new Traffic({ cheap: healthy, dear: healthy }, { rows }), 20);
		assert.equal(shareOf(requests, 'cheap'), share);
		assert.ok(requests.every(({ tookMs }) => tookMs < maxWaitSeconds * 1000 + 1000));
	}
});

test('waiting for a rate limit uses up no round', async () => {
	let refusals = 8;
	const only = () => refusals-- > 0 && { fails: 'rate_limited', waitMs: 5000 };
	const { result } = await new Traffic({ only }, { options: { retryBackoffMs: '' } }).answer();
	assert.deepEqual(story(result), [...Array(8).fill('only rate_limited'), 'only ok']);
});

test('a person waits 20 s at most', async () => {
	const traffic = new Traffic({
		only: () => ({ firstMs: 0, fails: 'rate_limited', waitMs: 6000 }),
	});
	const { result, tookMs } = await traffic.answer({ longestWaitMs: 20_000 });
	assert.equal(result.status, 'degraded');
	assert.ok(tookMs > 12_000 && tookMs <= 20_000, `${tookMs} ms`);
});

test('a wait beyond the budget is not begun', async () => {
	const only = () => ({ fails: 'rate_limited', waitMs: 3_600_000 });
	const { result, tookMs } = await new Traffic({ only }).answer();
	assert.deepEqual([result.status, tookMs], ['degraded', 500]);
});

test('neighbours with weights share the traffic, and none of it is a failover', async () => {
	const rows = { a: { weight: 3 }, b: { weight: 1 } };
	const traffic = new Traffic({ a: healthy, b: healthy, c: healthy }, { rows });
	const requests = await traffic.send(1000, 100);
	assert.ok(Math.abs(shareOf(requests, 'a') - 0.75) < 0.05);
	assert.equal(shareOf(requests, 'c'), 0);
	assert.ok(requests.every(({ outcome }) => outcome === 'answered'));
});

test('they back each other up before the next row is called', async () => {
	const rows = { a: { weight: 3 }, b: { weight: 1 } };
	const plans = { a: () => ({ fails: 'server_error' }), b: healthy, c: healthy };
	assert.equal(shareOf(await new Traffic(plans, { rows }).send(50, 1000), 'b'), 1);
});

test("a row's repairAttempts of 0 hands a poor answer straight on", async () => {
	const plans = { cheap: () => ({ text: 'No.' }), strong: healthy };
	const settings = { validation: { minChars: 10 }, rows: { cheap: { repairAttempts: 0 } } };
	const { result } = await new Traffic(plans, settings).answer();
	assert.deepEqual(story(result), ['cheap too_short', 'strong ok']);
});

for (const perSecond of [100, 1500]) {
	test(`after one 429, a chain of ${perSecond} requests a second is soon back at full speed`, async () => {
		const only = ({ request }) =>
			request === traffic.requests[0] &&
			request.calls.length === 1 && { firstMs: 1, fails: 'rate_limited', waitMs: 1000 };
		const traffic = new Traffic({ only });
		const requests = await traffic.send(8 * perSecond, 1000 / perSecond);
		assert.equal(shareOf(requests, 'only'), 1);
		assert.ok(requests[5].tookMs > 1500);
		assert.ok(requests.slice(-perSecond).every(({ tookMs }) => tookMs < 710));
	});
}

for (const [limit, rows, plan] of [
	['a 429', {}, ({ at }) => at === 0 && { fails: 'rate_limited', waitMs: 1000 }],
	['requestsPerMinute', { primary: { requestsPerMinute: 1 } }, healthy],
]) {
	test(`a clock that is set back for a moment does not lengthen the wait for ${limit}`, async () => {
		const traffic = new Traffic({ primary: plan, backup: healthy }, { rows });
		await traffic.answer();
		traffic.clockErrorMs = -3_600_000;
		await traffic.answer();
		traffic.clockErrorMs = 0;
		traffic.clock.time += 61_000;
		assert.deepEqual(story((await traffic.answer()).result), ['primary ok']);
	});
}

test('a person behind an identical request that is queued waits 20 s at most', async () => {
	const only = () => ({ fails: 'rate_limited', waitMs: 250_000 });
	const traffic = new Traffic({ only }, { options: { freshCacheSeconds: 60 } });
	traffic.ask({ question: 'the same' });
	const { result, tookMs } = await traffic.answer({ question: 'the same', longestWaitMs: 20_000 });
	assert.deepEqual([result.status, tookMs], ['degraded', 20_000]);
});
