// A request is logged and charged however it ends, and a stop may teach something. On a fake clock.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { isOutage } = require('../../../dist/nodes/shared/alerts/incidents');
const { ANSWER, FOREVER, Traffic, shareOf } = require('./traffic');

/** 1,000 tokens of input cost $1. */
const rows = { only: { inputPrice: 1000, outputPrice: 0 } };

function logging(t, ...settings) {
	const traffic = new Traffic(...settings);
	const append = t.mock.method(traffic.store, 'append');
	return { traffic, records: () => append.mock.calls.map((call) => call.arguments[0]) };
}

test('a request that is stopped in mid-answer is logged, with the tokens reported so far', async (t) => {
	const { traffic, records } = logging(t, { only: () => {} }, { rows });
	const { error, tookMs } = await traffic.answer({ givesUpMs: 600 });
	assert.deepEqual([error, tookMs], ['stopped', 600]);

	const [{ result, cacheForMs }] = records();
	assert.deepEqual([result.status, result.degraded, cacheForMs], ['stopped', false, 0]);
	assert.deepEqual([result.usage.input_tokens, result.usage.cost_usd], [1000, 1]);
	assert.equal(result.attempts[0].fail_reason, 'stopped');
	assert.equal(await traffic.circuit('only'), undefined);
});

test('a caller who always hangs up does not get past a cap', async () => {
	const traffic = new Traffic({ only: () => {} }, { rows, options: { dailyBudgetUsd: 2 } });
	for (let count = 0; count < 10; count++) {
		await traffic.answer({ givesUpMs: 600 });
	}
	assert.equal(traffic.calls.length, 2);
});

test('a stream that stalls is charged what it reported', async () => {
	const { result } = await new Traffic({ only: () => ({ pauseMs: FOREVER }) }, { rows }).answer();
	assert.deepEqual([result.status, result.usage.cost_usd], ['degraded', 1]);
});

test('a request that is stopped while it waits for an identical one is logged', async (t) => {
	const options = { freshCacheSeconds: 60 };
	const { traffic, records } = logging(t, { only: () => {} }, { options });
	traffic.ask({ question: 'the same' });
	await traffic.answer({ question: 'the same', givesUpMs: 100 });
	assert.deepEqual(
		records().map(({ result }) => [result.status, result.attempts.length]),
		[
			['stopped', 0],
			['success', 1],
		],
	);
});

const MINUTE = 60_000;
const HANGS = { firstMs: FOREVER };
const THINKS = { firstMs: 25_000 };

/** A chain whose primary plays each request's `plan`, and has answered so many promptly. */
async function afterAnswers(count, backup = () => {}) {
	const traffic = new Traffic({
		primary: ({ request }) => request.plan,
		...(backup && { backup }),
	});
	if (count > 0) await traffic.send(count, MINUTE);
	return traffic;
}

/** Which of the requests were stopped, counted from 1. */
const lost = (requests) => requests.flatMap(({ error }, index) => (error ? index + 1 : []));

test('callers who give up before the limit of a hanging row are served from the second on', async () => {
	const traffic = await afterAnswers(12);
	const requests = await traffic.send(20, MINUTE, { plan: HANGS, givesUpMs: 10_000 });
	assert.deepEqual(lost(requests), [1]);
});

for (const givesUpMs of [5000, 30_000]) {
	test(`callers who give up after ${givesUpMs} ms get past a row that has only ever hung`, async () => {
		const traffic = await afterAnswers(0);
		const requests = await traffic.send(30, MINUTE, { plan: HANGS, givesUpMs });
		assert.deepEqual(lost(requests), [1, 2, 4, 8, 16]);
	});
}

test('callers who give up on a row that hangs now and then are seldom kept waiting for it', async () => {
	const traffic = await afterAnswers(60);
	const hung = [];
	while (hung.length < 20) {
		hung.push(await traffic.answer({ plan: HANGS, givesUpMs: 20_000 }));
		await traffic.send(9, 1000);
	}
	assert.deepEqual(lost(hung), [2, 5, 10, 19]);
});

test('from the third stop in a row, a hanging row has timed out and the chain is down', async () => {
	const traffic = await afterAnswers(12, null);
	const requests = await traffic.send(4, MINUTE, { plan: HANGS, givesUpMs: 10_000 });
	assert.deepEqual(
		requests.map(({ stopped }) => [stopped.result.attempts[0].fail_reason, isOutage(stopped)]),
		[
			['stopped', false],
			['stopped', false],
			['timeout', true],
			['timeout', true],
		],
	);
});

test('failures before a stop open a circuit, and a stop in a healthy call is no outage', async () => {
	const traffic = await afterAnswers(0, () => THINKS);
	const plan = { fails: 'server_error' };
	const requests = await traffic.send(3, MINUTE, { plan, givesUpMs: 2000 });
	assert.equal((await traffic.circuit('primary')).state, 'open');
	assert.ok(requests.every(({ stopped }) => !isOutage(stopped)));
});

for (const [what, answers, more] of [
	['has never answered', 0, {}],
	['was given new parameters', 30, { tuning: ['high effort'] }],
]) {
	for (const stops of [1, 2, 10]) {
		test(`${stops} stops by one caller leave a thinking model that ${what} to the others`, async () => {
			const traffic = await afterAnswers(answers);
			const request = { ...more, plan: THINKS };
			await traffic.send(stops, MINUTE, { ...request, scope: 'hasty', givesUpMs: 10_000 });
			assert.equal(await traffic.circuit('primary'), undefined);
			assert.equal(shareOf(await traffic.send(5, MINUTE, request), 'primary'), 1);
		});
	}
}

test("one caller's many stops count as one when another caller stops too", async () => {
	const traffic = await afterAnswers(0);
	const hasty = { plan: THINKS, givesUpMs: 10_000 };
	await traffic.send(16, MINUTE, { ...hasty, scope: 'hasty' });
	const { stopped } = await traffic.answer({ ...hasty, scope: 'another' });
	assert.equal(isOutage(stopped), false);
	const patient = await traffic.send(5, MINUTE, { plan: THINKS });
	assert.equal(shareOf(patient, 'primary'), 0.8);
});

test('a caller who leaves during a short pause holds back the text of no other', async () => {
	const traffic = await afterAnswers(30);
	await traffic.answer({ plan: { pauseMs: 5000 }, scope: 'hasty', givesUpMs: 4000 });
	const pieces = [];
	await traffic.answer({ plan: { text: ANSWER.repeat(9) }, onText: (piece) => pieces.push(piece) });
	assert.equal(pieces.length, 2);
});

test("stops within a model's usual time teach nothing, whoever calls next", async () => {
	const traffic = await afterAnswers(0);
	await traffic.send(5, MINUTE, { plan: THINKS });
	const requests = await traffic.send(10, MINUTE, { plan: THINKS, givesUpMs: 20_000 });
	assert.ok(requests.every(({ stopped }) => !isOutage(stopped)));
	assert.equal(shareOf(await traffic.send(5, MINUTE, { plan: THINKS }), 'primary'), 1);
});

test('a stop while a local model loads does not get the next call cut', async () => {
	const traffic = await afterAnswers(30);
	traffic.clock.time += 60 * MINUTE;
	await traffic.answer({ plan: THINKS, givesUpMs: 10_000 });
	assert.equal(shareOf([await traffic.answer({ plan: THINKS })], 'primary'), 1);
});
