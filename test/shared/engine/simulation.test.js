const assert = require('node:assert/strict');
const { once } = require('node:events');
const { test } = require('node:test');
const { Worker } = require('node:worker_threads');
const { assertAsReleased } = require('../../release/record');

const schedules = 10_000;

test(`the invariants hold through ${schedules} schedules of faults, concurrency and cancellation`, async (t) => {
	// The test runner tracks every promise of its own thread, which would triple the time.
	const worker = new Worker(require.resolve('./invariants'), { workerData: { schedules } });
	const [{ counts, digests }] = await once(worker, 'message');
	t.diagnostic(JSON.stringify(counts));
	for (const [kind, count] of Object.entries(counts)) assert.ok(count > 100, `too few: ${kind}`);
	assertAsReleased('simulation.json', { counts, digests });
});
