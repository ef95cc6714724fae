// Failover and large batches, on n8n-core's engine, where no webhook or database hides our share.

const assert = require('node:assert/strict');
const { execution, runOnce } = require('./support/execution');
const { asCount, asMs, asRatio, timingCells } = require('./support/format');
const { interleave } = require('./support/interleave');
const { bareHttpCall, startProvider } = require('./support/provider');
const { IS_QUICK, printTable, runSection, target } = require('./support/section');
const { newQuestion } = require('./support/texts');

const FAILOVER_COUNTS = { warmUpRounds: IS_QUICK ? 20 : 200, rounds: IS_QUICK ? 50 : 500 };
const MOST_FAILOVER_MS = 5;

const SMALL_BATCH = IS_QUICK ? 100 : 1000;
const LARGE_BATCH = SMALL_BATCH * 10;
const BATCH_ROUNDS = 3;
/** Two equal costs never measure quite the same. Anything quadratic would show far above this. */
const MOST_BATCH_RATIO = 1.1;

async function measureFailover(account) {
	const failing = account({ fault: 500 });
	// An open circuit would spare the failed call, which is the thing to measure.
	const parameters = { options: { failureThreshold: 1_000_000 } };
	const timings = await interleave(
		[
			{
				name: 'The first row answers',
				...execution({ accounts: { openai: account(), anthropic: failing }, parameters }),
			},
			{
				name: 'The first row gives a 500, the second answers',
				...execution({
					accounts: { anthropic: failing, openai: account() },
					failures: ['server_error'],
					parameters,
				}),
			},
			{
				name: 'The failed call alone, by node:http',
				prepare: newQuestion,
				run: ({ prompt }) => bareHttpCall(failing, prompt),
				check: ({ status }) => assert.equal(status, 500),
			},
		],
		FAILOVER_COUNTS,
	);

	const [healthy, failover, failedCall] = timings;
	const addedMs = failover.medianMs - healthy.medianMs - failedCall.medianMs;
	printTable(
		`${FAILOVER_COUNTS.rounds} executions of one item each. What n8n's HTTP helper adds to the failed
		call counts as ours.`,
		[
			...timings.map((timing) => ({ Case: timing.name, ...timingCells(timing) })),
			{
				Case: 'What failing over adds of our own',
				Median: asMs(addedMs),
				...target(`< ${MOST_FAILOVER_MS} ms`, addedMs < MOST_FAILOVER_MS),
			},
		],
	);
}

async function measureBatches(account) {
	const batchOf = (itemCount) => execution({ accounts: { anthropic: account() }, itemCount });
	await runOnce(batchOf(SMALL_BATCH));
	const [small, large] = await interleave([batchOf(SMALL_BATCH), batchOf(LARGE_BATCH)], {
		warmUpRounds: 0,
		rounds: BATCH_ROUNDS,
	});

	const row = (itemCount, { medianMs }) => ({
		Items: asCount(itemCount),
		Median: asMs(medianMs),
		'Each item': asMs(medianMs / itemCount),
	});
	const ratio = large.medianMs / LARGE_BATCH / (small.medianMs / SMALL_BATCH);
	printTable(`${BATCH_ROUNDS} executions of each size, one item at a time, calls included.`, [
		row(SMALL_BATCH, small),
		{
			...row(LARGE_BATCH, large),
			Ratio: asRatio(ratio),
			...target(`no more each (≤ ${MOST_BATCH_RATIO}×, for noise)`, ratio <= MOST_BATCH_RATIO),
		},
	]);
}

runSection("Failover and batches on n8n's engine", async () => {
	const account = await startProvider();
	await measureFailover(account);
	await measureBatches(account);
});
