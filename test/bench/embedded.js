// Whether the embedded store stays quick as its log grows, and how long it ever holds up the process.

const assert = require('node:assert/strict');
const { statSync } = require('node:fs');
const { join } = require('node:path');
const { DatabaseSync } = require('node:sqlite');
const { setTimeout: sleep } = require('node:timers/promises');
const { createChain } = require('../..');
const { report } = require('../../dist/nodes/LlmFallbackChain/operations/status');
const { Field } = require('../../dist/nodes/shared/options/field');
const { embeddedStorage } = require('../../dist/nodes/shared/stores/embedded');
const { scratchFolder } = require('../../scripts/system/scratch');
const { asCount, asMs, asRatio } = require('./support/format');
const { interleave } = require('./support/interleave');
const { MODEL, startProvider } = require('./support/provider');
const { IS_QUICK, printTable, runSection, target } = require('./support/section');
const { answerTo, newQuestion } = require('./support/texts');

const SMALL_LOG = 1000;
const LARGE_LOG = IS_QUICK ? 50_000 : 1_000_000;
const COUNTS = { warmUpRounds: 50, rounds: IS_QUICK ? 100 : 1000 };
const MOST_RATIO = 2;
const LONGEST_STALL_MS = 100;
const DAY_MS = 86_400_000;

/** Copies a real request, with its answer, evenly over the last 29 days. */
function fillLog(path, size) {
	const database = new DatabaseSync(path);
	const numbers = `WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ${size})`;
	database.exec(`
		PRAGMA journal_mode = OFF;
		${numbers} INSERT INTO requests (chain, at, node, figures)
		SELECT chain, at - ${29 * DAY_MS} * (${size} - n) / ${size}, node, json_set(figures,
			'$.latencyMs', n % 9973, '$.scope', 'caller ' || (n % 5000),
			'$.workflowId', 'Xk2pQ9rT4vWb7nLm', '$.outcome', iif(n % 10, 'answered', 'failed_over'), '$.executionId', '' || n)
		FROM numbers, (SELECT * FROM requests LIMIT 1);
		${numbers} INSERT INTO answers (prompt_hash, source, expires_at, answer)
		SELECT hex(randomblob(32)), source, expires_at, answer
		FROM numbers, (SELECT * FROM answers LIMIT 1) WHERE n <= ${size} / 29;`);
	database.close();
}

async function logOf(size, folder, account) {
	const sqlite = join(folder, `${size}.sqlite`);
	const providers = [
		{ provider: 'openai', model: MODEL, inputPrice: 1, outputPrice: 1, ...account },
	];
	const open = (options) => createChain({ providers, sqlite, ...options });
	const first = open();
	await first.run({ prompt: newQuestion().prompt });
	await first.close();
	fillLog(sqlite, size);
	return { sqlite, open };
}

const contender = (chain) => ({
	prepare: newQuestion,
	run: ({ prompt }) => chain.run({ prompt }),
	check: ({ output, warnings }, { ticket }) =>
		assert.deepEqual([output, warnings], [answerTo(ticket), []]),
});

/** A table's row: how long the work took, and the longest that a timer had to wait meanwhile. */
async function stallOf(name, work) {
	const startedAt = performance.now();
	let [lastAt, longestMs] = [startedAt, 0];
	const tick = () => {
		longestMs = Math.max(longestMs, performance.now() - lastAt);
		lastAt = performance.now();
	};
	const timer = setInterval(tick, 1);
	await work();
	tick();
	clearInterval(timer);
	return {
		Work: name,
		Time: asMs(lastAt - startedAt),
		'Longest stall': asMs(longestMs),
		...target(`≤ ${LONGEST_STALL_MS} ms`, longestMs <= LONGEST_STALL_MS),
	};
}

async function makeReport({ sqlite }, days) {
	const parameters = { allChains: true, periodHours: days * 24 };
	const [{ requests, failed_over }] = await report({
		settings: { store: 'embedded', rows: [], policy: { chainName: 'default' } },
		router: { storage: () => embeddedStorage(sqlite) },
		field: (name) => new Field(name, parameters[name]),
		linkTo: () => 'http://127.0.0.1/',
	});
	assert.ok(requests >= (0.99 * LARGE_LOG * days) / 30 && failed_over > requests / 11);
}

async function sweepAllButADay({ sqlite, open }) {
	const database = new DatabaseSync(sqlite);
	const oldest = database.prepare(`SELECT min(at) AS at FROM requests WHERE chain = 'default'`);
	const dayAgo = Date.now() - DAY_MS;
	await open({ retentionDays: 1 }).run({ prompt: newQuestion().prompt });
	while (oldest.get().at < dayAgo) await sleep(100);
}

runSection('The embedded store with a long log', async () => {
	const account = (await startProvider())();
	const folder = scratchFolder('embedded').path;
	const small = await logOf(SMALL_LOG, folder, account);
	const large = await logOf(LARGE_LOG, folder, account);
	const megabytes = Math.round(statSync(large.sqlite).size / 1e6);

	const chains = [small.open({ sqlite: undefined }), small.open(), large.open()];
	const [none, few, many] = await interleave(chains.map(contender), COUNTS);
	const ratio = many.medianMs / few.medianMs;
	printTable(
		`A whole request through the library, called and logged. Medians of ${COUNTS.rounds}. The logged
		requests belong to one chain and 5,000 callers, and span 29 days; the larger file has ${megabytes} MB.`,
		[
			{
				'On memory': asMs(none.medianMs),
				[`${asCount(SMALL_LOG)} logged`]: asMs(few.medianMs),
				[`${asCount(LARGE_LOG)} logged`]: asMs(many.medianMs),
				Ratio: asRatio(ratio),
				...target(`≤ ${MOST_RATIO}×`, ratio <= MOST_RATIO),
			},
		],
	);

	printTable(`With ${asCount(LARGE_LOG)} requests in the log. One run each.`, [
		await stallOf('The report of a day', () => makeReport(large, 1)),
		await stallOf('The report of 30 days', () => makeReport(large, 30)),
		await stallOf('Sweeping all but the last day', () => sweepAllButADay(large)),
	]);
});
