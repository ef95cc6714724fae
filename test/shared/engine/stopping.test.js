// A request is logged and charged however it ends. On a fake clock.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { FOREVER, Traffic } = require('./traffic');

/** 1,000 tokens of input cost $1. */
const rows = { only: { inputPrice: 1000, outputPrice: 0 } };

function logging(t, ...settings) {
	const traffic = new Traffic(...settings);
	const append = t.mock.method(traffic.store, 'append');
	return { traffic, records: () => append.mock.calls.map((call) => call.arguments[0]) };
}

function stoppedAfter({ clock }, ms) {
	const stopper = new AbortController();
	clock.after(ms, () => stopper.abort('stopped'));
	return stopper.signal;
}

test('a request that is stopped in mid-answer is logged, with the tokens reported so far', async (t) => {
	const { traffic, records } = logging(t, { only: () => {} }, { rows });
	const { error, tookMs } = await traffic.answer({ signal: stoppedAfter(traffic, 600) });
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
		await traffic.answer({ signal: stoppedAfter(traffic, 600) });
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
	await traffic.answer({ question: 'the same', signal: stoppedAfter(traffic, 100) });
	assert.deepEqual(
		records().map(({ result }) => [result.status, result.attempts.length]),
		[
			['stopped', 0],
			['success', 1],
		],
	);
});
