const assert = require('node:assert/strict');
const { once } = require('node:events');
const { test } = require('node:test');
const { Worker } = require('node:worker_threads');

/** In a worker: the test runner tracks every promise of its own thread, which would triple the time. */
async function simulate(file, workerData) {
	const [report] = await once(new Worker(require.resolve(file), { workerData }), 'message');
	return report;
}

function assertAllKindsSeen(t, counts) {
	t.diagnostic(JSON.stringify(counts));
	for (const [kind, count] of Object.entries(counts)) assert.ok(count > 100, `too few: ${kind}`);
}

test('the invariants hold through 3,000 schedules of faults, concurrency and cancellation', async (t) => {
	const { counts } = await simulate('./invariants', { schedules: 3000 });
	assertAllKindsSeen(t, counts);
});

test('the invariants hold from one request an hour to 300 a second', async (t) => {
	assertAllKindsSeen(t, await simulate('./trafficInvariants'));
});
