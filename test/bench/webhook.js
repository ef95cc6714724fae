// What the node costs a caller in real n8n, beside the least that a workflow can do.

const assert = require('node:assert/strict');
const { join } = require('node:path');
const { DatabaseSync } = require('node:sqlite');
const { startN8n } = require('../../scripts/n8n');
const { query, startPostgres } = require('../../scripts/services/postgres');
const { waitFor } = require('../../scripts/system/wait');
const { ENGINES, contender } = require('./support/contenders');
const { asRatio, timingCells } = require('./support/format');
const { interleave } = require('./support/interleave');
const { startProvider } = require('./support/provider');
const { IS_QUICK, printTable, runSection, target } = require('./support/section');
const { publishBuiltIn, publishChain, publishHttpRequest } = require('./support/workflows');

/** With fewer rounds a ratio moves by more than the 5% that it is to judge. */
const ROUNDS = IS_QUICK ? { default: 20, legacy: 20 } : { default: 400, legacy: 1200 };
const WARM_UP_ROUNDS = IS_QUICK ? 5 : 100;
const prompt = '=Answer this: {{ $json.body.prompt }}';

async function measureEngine(engine, accounts, postgres) {
	const [{ env, pauseMs }, rounds] = [ENGINES[engine], ROUNDS[engine]];
	const n8n = await startN8n({ env });
	const baseline = contender('One HTTP Request node', await publishHttpRequest(n8n, accounts));
	const timings = await interleave(
		[
			baseline,
			contender('This node, embedded', await publishChain(n8n, accounts), 1.05),
			contender('The same, with a Prompt', await publishChain(n8n, accounts, { prompt }), 1.05),
			contender('This node, memory', await publishChain(n8n, accounts, { store: 'memory' }), 1.05),
			contender('This node, Postgres', await publishChain(n8n, accounts, { postgres }), 1.2),
			contender("n8n's fallback model", await publishBuiltIn(n8n, accounts)),
		],
		{ warmUpRounds: WARM_UP_ROUNDS, rounds, pauseMs },
	);
	// A store that had fallen back on memory would answer too.
	const file = new DatabaseSync(
		join(n8n.env.N8N_USER_FOLDER, '.n8n/llm-fallback-chain/store.sqlite'),
	);
	const logged = () => file.prepare('SELECT count(*) AS count FROM requests').get().count;
	await waitFor('the log of both workflows', () => logged() === 2 * (WARM_UP_ROUNDS + rounds));
	file.close();
	await n8n.stop();
	return timings.map((timing) => ({ ...timing, ratio: timing.medianMs / timings[0].medianMs }));
}

runSection('A request through real n8n', async () => {
	const account = (await startProvider())();
	const accounts = { anthropic: account, openai: account, gemini: account };
	// As in production, a commit waits for the disk.
	const { connection } = await startPostgres({ settings: { fsync: 'on' } });

	const rows = [];
	for (const engine of Object.keys(ENGINES)) {
		const timings = await measureEngine(engine, accounts, connection);
		for (const { name, mostRatio, ratio, ...timing } of timings) {
			rows.push({
				Expressions: engine,
				'Between webhook and response': name,
				...timingCells(timing),
				Ratio: asRatio(ratio),
				...(mostRatio && target(`≤ ${mostRatio}×`, ratio <= mostRatio)),
			});
		}
	}

	// A store that had fallen back on memory would answer too, and sooner.
	const [{ logged }] = await query(connection, 'SELECT count(*)::int AS logged FROM llm_requests');
	assert.equal(logged, 2 * WARM_UP_ROUNDS + ROUNDS.default + ROUNDS.legacy);

	printTable(
		`${ROUNDS.default} requests to each workflow (${ROUNDS.legacy} on the legacy engine), one at a time,
		after ${WARM_UP_ROUNDS} to warm up. This node takes the webhook's body as a JSON Request, or else through an expression in its
		Prompt. Prompt and answer are 2 KB, and the first provider answers at once: in 40 events where
		this node asks for a stream, and otherwise whole. n8n saves every
		execution in SQLite; the node's Postgres has fsync on. On the default engine, requests are
		${ENGINES.default.pauseMs} ms apart, which lets n8n renew its expression isolate.`,
		rows,
	);
});
