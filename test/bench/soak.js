// Whether anything piles up over many requests.

const assert = require('node:assert/strict');
const { Socket } = require('node:net');
const { setTimeout: sleep } = require('node:timers/promises');
const { queryObjects } = require('node:v8');
const { query, startPostgres } = require('../../scripts/services/postgres');
const { execution, runOnce } = require('./support/execution');
const { asCount } = require('./support/format');
const { startProvider } = require('./support/provider');
const { IS_QUICK, printTable, runSection, target } = require('./support/section');

const MEMORY_REQUESTS = IS_QUICK ? 2000 : 100_000;
const POSTGRES_REQUESTS = IS_QUICK ? 1000 : 5000;
const ITEMS_PER_EXECUTION = 100;
const CONCURRENCY = 8;
/** Shares of the requests, after which to take stock. */
const CHECKPOINTS = [0.1, 0.5, 1];
const SETTLING_MS = 200;
const MOST_HEAP_MB = 64;

/** Node does not export the class. */
const Timeout = setTimeout(() => {}).constructor;

/** Counts what survives a collection, so that idle sockets and unreferenced timers count too. */
async function takeStock() {
	await sleep(SETTLING_MS);
	const handles = { Sockets: queryObjects(Socket), Timers: queryObjects(Timeout) };
	globalThis.gc();
	const { heapUsed, external } = process.memoryUsage();
	return { heapMb: (heapUsed + external) / 2 ** 20, handles };
}

async function countConnections(postgres) {
	const sessions = "SELECT FROM pg_stat_activity WHERE application_name = 'llm-fallback-chain'";
	return (await query(postgres, sessions)).length;
}

async function soak({ store, requests, account, postgres }) {
	const batch = execution({
		accounts: { anthropic: account },
		itemCount: ITEMS_PER_EXECUTION,
		parameters: { options: { concurrency: CONCURRENCY } },
		postgres,
	});
	// The first execution loads code, which is no part of the store.
	await runOnce(batch);
	const start = await takeStock();

	const stocks = [];
	let sent = 0;
	for (const share of CHECKPOINTS) {
		for (; sent < requests * share; sent += ITEMS_PER_EXECUTION) await runOnce(batch);
		const { heapMb, handles } = await takeStock();
		if (postgres) handles['Postgres connections'] = await countConnections(postgres);
		stocks.push({ sent, grownMb: heapMb - start.heapMb, handles });
	}

	const row = (name, read) => ({
		[store]: name,
		...Object.fromEntries(stocks.map((stock) => [`After ${asCount(stock.sent)}`, read(stock)])),
	});
	const [first, last] = [stocks[0], stocks.at(-1)];
	return [
		{
			...row('Heap grown by', ({ grownMb }) => `${grownMb.toFixed(1)} MB`),
			...target(
				`< ${MOST_HEAP_MB} MB`,
				stocks.every(({ grownMb }) => grownMb < MOST_HEAP_MB),
			),
		},
		...Object.keys(first.handles).map((name) => ({
			...row(name, ({ handles }) => handles[name]),
			...target('flat', last.handles[name] <= first.handles[name]),
		})),
	];
}

runSection('Soak', async () => {
	const account = (await startProvider())();
	printTable(
		`Distinct 2 KB prompts and answers through the node on n8n's engine, ${ITEMS_PER_EXECUTION} to an
		execution and ${CONCURRENCY} at once. The figures are the whole process's, after a garbage
		collection, and the heap includes buffers.`,
		await soak({ store: 'Memory store', requests: MEMORY_REQUESTS, account }),
	);

	const { connection: postgres } = await startPostgres();
	const rows = await soak({
		store: 'Postgres store',
		requests: POSTGRES_REQUESTS,
		account,
		postgres,
	});
	const [{ logged }] = await query(postgres, 'SELECT count(*)::int AS logged FROM llm_requests');
	assert.equal(logged, ITEMS_PER_EXECUTION + POSTGRES_REQUESTS);
	printTable('The same with Postgres, which keeps a copy of recent answers in memory too.', rows);
});
