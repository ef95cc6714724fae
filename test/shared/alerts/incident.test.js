const assert = require('node:assert/strict');
const { test } = require('node:test');
const { recordAnswer, recordHit } = require('../../../dist/nodes/shared/alerts/incident');
const { raiseAlerts } = require('../../../dist/nodes/shared/alerts/raise');
const { resultOf } = require('../../../dist/nodes/shared/engine/result');
const { MemoryStore } = require('../../../dist/nodes/shared/stores/memory');

const MINUTE = 60_000;
const WINDOW = 5 * MINUTE;

const hit = (incident, now, beganAt = now) =>
	recordHit({ beganAt, isStale: false, mayAlert: true, marks: [] }, WINDOW)(incident, now);
const answer = (incident, now, calledAt = now) => recordAnswer(calledAt, WINDOW)(incident, now);

test('reminders come after one window, then twice as far apart, and in the end daily', () => {
	const alertedAt = [];
	let incident;
	for (let minute = 0; minute < 4 * 1440; minute++) {
		incident = hit(incident, minute * MINUTE);
		if (incident.alerts > alertedAt.length) alertedAt.push(minute);
	}
	assert.deepEqual(
		alertedAt.slice(1).map((minute, index) => minute - alertedAt[index]),
		[5, 10, 20, 40, 80, 160, 320, 640, 1280, 1440, 1440],
	);
});

test('an answer that was begun before the outage does not end it', () => {
	const open = hit(undefined, MINUTE);
	assert.equal(answer(open, 2 * MINUTE, 0), open);
	assert.equal(answer(open, 2 * MINUTE).endedAt, 2 * MINUTE);
});

test('a request that has been failing since before the recovery begins no new outage', () => {
	const ended = answer(hit(undefined, 0), 2 * MINUTE);
	assert.equal(hit(ended, 3 * MINUTE, MINUTE), ended);
	assert.equal(hit(ended, 3 * MINUTE).startedAt, 3 * MINUTE);
});

test('a flapping incident ends after a window without a failure, and is then forgotten', () => {
	const flapping = hit(answer(hit(answer(hit(undefined, 0), 1000), 2000), 3000), 4000);
	assert.equal(answer(flapping, WINDOW), flapping);
	const next = hit(answer(flapping, 2 * WINDOW), 3 * WINDOW);
	assert.equal(answer(next, 3 * WINDOW + 1000).endedAt, 3 * WINDOW + 1000);
});

test('an outage that a clock dated a year ahead still reminds and ends', () => {
	const open = hit(undefined, 365 * 1440 * MINUTE);
	assert.equal(hit(hit(open, MINUTE), MINUTE + WINDOW).alerts, 2);
	assert.equal(answer(open, MINUTE).endedAt, MINUTE);
});

test('a healthy request asks the store nothing, before an incident and after it', async (t) => {
	const store = new MemoryStore();
	const calls = t.mock.method(store, 'update').mock;
	const alertOn = ['degraded', 'recovered', 'needs_action', 'budget'];
	const policy = { chainName: 'chain', alertOn, alertWindowMs: WINDOW };

	async function callsAfter(status) {
		const valid = status === 'success';
		const attempt = { provider: 'row', model: 'model', valid, latency_ms: 0 };
		const response = {
			result: resultOf(status, { attempts: [attempt] }),
			reply: valid ? {} : undefined,
			state: await store.read('chain'),
			circuitChanges: [],
			caps: [],
			unpriced: [],
		};
		await raiseAlerts(response, { policy, store, origin: {} });
		return calls.callCount();
	}

	const totals = [];
	for (const status of ['success', 'degraded', 'success', 'success']) {
		totals.push(await callsAfter(status));
	}
	assert.deepEqual(totals, [0, 1, 2, 2]);
});

test('a recovery is not announced again after the clock was set back', async () => {
	const store = new MemoryStore();
	const tomorrow = Date.now() + 1440 * MINUTE;
	const outage = { ...answer(hit(undefined, tomorrow), tomorrow + MINUTE), marks: undefined };
	await store.update({ chain: 'chain', key: 'incident' }, () => ({ outage }));

	const result = resultOf('success', { attempts: [{ provider: 'row', model: 'model' }] });
	const news = { circuitChanges: [], caps: [], unpriced: [] };
	const response = { result, reply: {}, state: await store.read('chain'), ...news };
	const policy = { chainName: 'chain', alertOn: ['degraded', 'recovered'], alertWindowMs: WINDOW };
	await raiseAlerts(response, { policy, store, origin: {} });
	assert.deepEqual(result.alerts, []);
});
