// Seeded days of bursts, stops, cut streams and rate-limit queues, on three workers and a fake clock.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { Reservations } = require('../../../dist/nodes/shared/engine/budgets/reservations');
const { BillingDay, CAPS } = require('./billingDay');

const SEEDS = Array.from({ length: 25 }, (_, index) => index + 1);
const sum = (amounts) => amounts.reduce((total, usd) => total + usd, 0);
const near = (one, other) => Math.abs(one - other) < 1e-6;

/** The calls under each cap of the day. */
const capped = ({ calls }) => [
	['the chain', CAPS.chain, calls],
	['row a', CAPS.row, calls.filter(({ row }) => row === 'a')],
	...['ann', 'bob'].map((name) => [name, CAPS.caller, calls.filter(({ scope }) => scope === name)]),
];

/**
 * The caps that the bill passed by more than the estimates can be wrong: by what the log missed
 * of cut calls, and by how much one answer can be longer than another.
 */
const brokenCaps = (day) =>
	capped(day).flatMap(([name, capUsd, calls]) => {
		const billUsd = sum(calls.map((call) => call.billUsd));
		const missedUsd = sum(calls.map((call) => Math.max(0, call.billUsd - call.loggedUsd)));
		return billUsd > capUsd + missedUsd + day.spreadUsd ? `${name}: $${billUsd}` : [];
	});

test('spend stays within every cap, and the log, the counters and the bill agree', async () => {
	const seen = new Set();
	for (const seed of SEEDS) {
		const day = await new BillingDay(seed).play();
		const { calls, records } = day;
		assert.deepEqual(brokenCaps(day), [], `seed ${seed}`);
		assert.equal(records.length, day.requestCount, `seed ${seed}: every request is logged`);

		for (const { billUsd, loggedUsd, isEstimated } of calls) {
			const isRight = isEstimated
				? Math.abs(loggedUsd / billUsd - 1) < 0.15
				: near(loggedUsd, billUsd);
			assert.ok(isRight, `seed ${seed}: $${loggedUsd} was logged for $${billUsd}`);
		}
		const loggedUsd = sum(calls.map((call) => call.loggedUsd));
		const { spend, cells } = await day.store.read('chain', {
			spend: { periods: ['day', 'month'] },
		});
		assert.ok(near(spend.day.chainUsd, loggedUsd) && near(spend.month.chainUsd, loggedUsd));
		assert.deepEqual(cells.get('ledger').reservations, []);
		assert.ok(loggedUsd > 0.85 * CAPS.chain, `seed ${seed}: only $${loggedUsd} could be spent`);

		for (const { result } of records) {
			for (const one of result.attempts) seen.add(one.fail_reason);
			for (const one of result.skipped) seen.add(one.reason);
		}
	}
	for (const trouble of ['stopped', 'network_error', 'rate_limited', 'timeout', 'over_budget']) {
		assert.ok(seen.has(trouble), `no day had ${trouble}`);
	}
});

test('without reservations, the same days pass their caps', async (t) => {
	t.mock.method(Reservations.prototype, 'take', async () => undefined);
	for (const seed of SEEDS.slice(0, 5)) {
		assert.notDeepEqual(brokenCaps(await new BillingDay(seed).play()), [], `seed ${seed}`);
	}
});
