// Failover and large batches, on n8n-core's engine, where no webhook or database hides our share.

const assert = require('node:assert/strict');
const { execution, runOnce } = require('./support/execution');
const { asCount, asMs, asRatio, timingCells } = require('./support/format');
const { NOISE_RATIO, interleave } = require('./support/interleave');
const { bareHttpCall, startProvider } = require('./support/provider');
const { IS_QUICK, printTable, runSection, target } = require('./support/section');
const { newQuestion } = require('./support/texts');

const FAILOVER_COUNTS = { warmUpRounds: IS_QUICK ? 20 : 200, rounds: IS_QUICK ? 50 : 500 };
const MOST_FAILOVER_MS = 5;

const SMALL_BATCH = IS_QUICK ? 100 : 1000;
const SCALE = 10;
const LARGE_BATCH = SMALL_BATCH * SCALE;
const BATCH_ROUNDS = 7;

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
	// As many items on each side, so that both meet as much of the machine's noise.
	const smallBatches = Array.from({ length: SCALE }, () => batchOf(SMALL_BATCH));
	const [large, ...smalls] = await interleave([batchOf(LARGE_BATCH), ...smallBatches], {
		warmUpRounds: 0,
		rounds: BATCH_ROUNDS,
	});

	// A median would leave a burst of noise out of the short executions, and keep it in the long.
	const smallsMs = smalls.reduce((sum, { meanMs }) => sum + meanMs, 0);
	const row = (itemCount, totalMs) => ({
		'Items in an execution': asCount(itemCount),
		'Each item': asMs(totalMs / LARGE_BATCH),
	});
	const ratio = large.meanMs / smallsMs;
	printTable(
		`One large execution against ${SCALE} small ones, as means of ${BATCH_ROUNDS} rounds. Items run
		one at a time, and their calls are included.`,
		[
			row(SMALL_BATCH, smallsMs),
			{
				...row(LARGE_BATCH, large.meanMs),
				Ratio: asRatio(ratio),
				...target(`no more each (≤ ${NOISE_RATIO}×, for noise)`, ratio <= NOISE_RATIO),
			},
		],
	);
}

runSection("Failover and batches on n8n's engine", async () => {
	const account = await startProvider();
	await measureFailover(account);
	await measureBatches(account);
});
