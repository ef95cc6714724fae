// Whether Postgres stays quick as its log grows.

const assert = require('node:assert/strict');
const { createHash, randomInt } = require('node:crypto');
const { createChain } = require('../..');
const { PostgresStore } = require('../../dist/nodes/shared/stores/postgres');
const { openPool } = require('../../dist/nodes/shared/stores/postgres/pool');
const { query, startPostgres } = require('../../scripts/services/postgres');
const { asCount, asMs, asRatio } = require('./support/format');
const { interleave } = require('./support/interleave');
const { MODEL, startProvider } = require('./support/provider');
const { IS_QUICK, printTable, runSection, target } = require('./support/section');
const { answerTo, newQuestion } = require('./support/texts');

const SMALL_LOG = 1000;
const LARGE_LOG = IS_QUICK ? 50_000 : 1_000_000;
const COUNTS = { warmUpRounds: 30, rounds: IS_QUICK ? 50 : 300 };
/** An index grows a level or two. A scan of the table would take hundreds of times as long. */
const MOST_RATIO = 2;

const CHAIN = 'bench';
const WINDOW_MS = 24 * 60 * 60 * 1000;

const hashOf = (number) => createHash('sha256').update(String(number)).digest('hex');

/** The hardest case for a lookup: every row is this chain's, and young enough to be served. */
async function fillLog(postgres, schema, size) {
	await query(
		postgres,
		`INSERT INTO ${schema}.llm_requests (
			prompt_hash, prompt_text, final_output, final_provider, model, row_model,
			chain, request_uuid, logged_at, status, reusable, drill, latency_ms)
		SELECT encode(sha256(n::text::bytea), 'hex'), 'Question ' || n, 'Answer ' || n, 'openai', $1, $1,
			$2, gen_random_uuid(), now() - interval '12 hours' * (1 - n / $3::int::float), 'success', true, false, n % 999
		FROM generate_series(1, $3::int) AS n`,
		[MODEL, CHAIN, size],
	);
	await query(
		postgres,
		`INSERT INTO ${schema}.llm_attempts (request_id, provider, valid) SELECT id, 'openai', true FROM ${schema}.llm_requests`,
	);
	// Otherwise autovacuum would do this in the middle of the measuring.
	await query(postgres, `VACUUM ANALYZE ${schema}.llm_requests, ${schema}.llm_attempts`);
}

async function contendersFor(size, postgres, account) {
	const schema = `log_of_${size}`;
	const store = new PostgresStore(openPool(postgres), schema);
	// The first read makes the tables.
	await store.read(CHAIN);
	await fillLog(postgres, schema, size);

	const chain = createChain({
		providers: [{ provider: 'openai', model: MODEL, ...account }],
		chainName: CHAIN,
		postgres,
		postgresSchema: schema,
	});
	const lookUp = async (number) => {
		const answer = { promptHash: hashOf(number), maxAgeMs: WINDOW_MS, sources: [''] };
		return (await store.read(CHAIN, { answer })).answer;
	};
	return [
		{
			name: 'Finding a stored answer',
			prepare: () => 1 + randomInt(size),
			run: lookUp,
			check: (answer, number) => assert.equal(answer.output, `Answer ${number}`),
		},
		{
			name: 'Finding that there is none',
			prepare: () => -randomInt(size),
			run: lookUp,
			check: (answer) => assert.equal(answer, undefined),
		},
		{
			name: 'A whole request, called and logged',
			prepare: newQuestion,
			run: ({ prompt }) => chain.run({ prompt }),
			check: ({ output, warnings }, { ticket }) =>
				assert.deepEqual([output, warnings], [answerTo(ticket), []]),
		},
	];
}

/** The log's rows are spread evenly over 12 hours, so a share of that time holds that share of them. */
async function measureStatus(postgres) {
	const store = new PostgresStore(openPool(postgres), `log_of_${LARGE_LOG}`);
	const [{ age }] = await query(
		postgres,
		`SELECT extract(epoch FROM now() - max(logged_at))::float8 * 1000 AS age FROM log_of_${LARGE_LOG}.llm_requests WHERE scope IS NULL`,
	);
	const rows = [];
	for (const share of [0.01, 1 / 30, 1]) {
		const startedAt = performance.now();
		const { requests } = await store.stats(CHAIN, { lengthMs: age + (share * WINDOW_MS) / 2 });
		const count = requests.reduce((sum, line) => sum + line.count, 0);
		rows.push({
			'Requests in the period': asCount(count),
			Time: asMs(performance.now() - startedAt),
		});
	}
	printTable(
		`The status of a period, with ${asCount(LARGE_LOG)} requests in the log. One run each.`,
		rows,
	);
}

runSection('Postgres with a long log', async () => {
	const account = (await startProvider())();
	// Room for the whole fill, or its checkpoint would run during the measuring.
	const { connection } = await startPostgres({ settings: { max_wal_size: '4GB' } });
	const small = await contendersFor(SMALL_LOG, connection, account);
	const large = await contendersFor(LARGE_LOG, connection, account);
	const timings = await interleave([...small, ...large], COUNTS);

	const [{ server_version: version }] = await query(connection, 'SHOW server_version');
	printTable(
		`Medians of ${COUNTS.rounds}, round trip included, on Postgres ${parseFloat(version)} with fsync
		off. The logged requests are short, belong to one chain, and are all inside the cache window.`,
		small.map(({ name }) => {
			const [few, many] = timings.filter((timing) => timing.name === name);
			const ratio = many.medianMs / few.medianMs;
			return {
				Case: name,
				[`${asCount(SMALL_LOG)} logged`]: asMs(few.medianMs),
				[`${asCount(LARGE_LOG)} logged`]: asMs(many.medianMs),
				Ratio: asRatio(ratio),
				...target(`≤ ${MOST_RATIO}×`, ratio <= MOST_RATIO),
			};
		}),
	);
	await measureStatus(connection);
});
