const assert = require('node:assert/strict');
const { once } = require('node:events');
const { test } = require('node:test');
const { Worker } = require('node:worker_threads');
const { assertAsReleased } = require('../../release/record');

/** In a worker: the test runner tracks every promise of its own thread, which would triple the time. */
async function simulate(file, workerData) {
	const [report] = await once(new Worker(require.resolve(file), { workerData }), 'message');
	return report;
}

function assertAllKindsSeen(t, counts) {
	t.diagnostic(JSON.stringify(counts));
	for (const [kind, count] of Object.entries(counts)) assert.ok(count > 100, `too few: ${kind}`);
}

test('version 1 keeps its invariants and its released results through 10,000 schedules of faults, concurrency and cancellation', async (t) => {
	const { counts, digests } = await simulate('./invariants', { version: 1, schedules: 10_000 });
	assertAllKindsSeen(t, counts);
	assertAsReleased('simulation.json', { counts, digests });
});

test('version 2 keeps the same invariants through 3,000 such schedules', async (t) => {
	const { counts } = await simulate('./invariants', { version: 2, schedules: 3000 });
	assertAllKindsSeen(t, counts);
});

test('version 2 keeps its invariants from one request an hour to 300 a second', async (t) => {
	assertAllKindsSeen(t, await simulate('./trafficInvariants'));
});
