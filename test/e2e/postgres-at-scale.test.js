const assert = require('node:assert/strict');
const { test } = require('node:test');
const { Client } = require('pg');
const { createChain } = require('../..');
const { execute } = require('../../dist/nodes/shared/stores/postgres/execute');
const { openPool } = require('../../dist/nodes/shared/stores/postgres/pool');
const { identifier, sql } = require('../../dist/nodes/shared/stores/postgres/sql');
const { startPgBouncer } = require('../../scripts/services/pgbouncer');
const { waitFor } = require('../../scripts/system/wait');
const { connection, onPostgres, run, uniqueName } = require('../support/database');
const { times, useRig } = require('../support/rig');

const rig = useRig();

test('behind PgBouncer in transaction mode, tables are made and requests are logged', async (t) => {
	const bouncer = await startPgBouncer(connection);
	t.after(() => bouncer.stop());
	const schema = uniqueName();
	const ask = (settings) =>
		rig.ask(onPostgres(schema, { credential: bouncer.connection, ...settings }));

	rig.practice.anthropic.play('500');
	const items = await times(20, () => ask({ options: { alertOn: ['failover'] } }));
	assert.deepEqual(
		items.flatMap((item) => item.warnings),
		[],
	);
	assert.equal(items.flatMap((item) => item.alerts).length, 1);
	const { requests, circuits } = await ask({ operation: 'status' });
	assert.deepEqual([requests, circuits[0].state], [20, 'open']);
});

test('a statement is prepared on a direct connection, and never behind PgBouncer', async (t) => {
	const bouncer = await startPgBouncer(connection);
	t.after(() => bouncer.stop());
	const countPrepared = sql`SELECT count(*)::int FROM pg_prepared_statements`.prepared();
	async function countsOver(config) {
		const pool = openPool(config);
		const counts = [];
		while (counts.length < 3) counts.push(await execute(pool, countPrepared, 2000));
		await pool.end();
		return counts;
	}

	assert.deepEqual(await countsOver(connection), [0, 1, 1]);
	assert.deepEqual(await countsOver(bouncer.connection), [0, 0, 0]);
});

test('a statement that a lock kept from being prepared runs once the lock is gone', async (t) => {
	const table = uniqueName();
	const countRows = sql`SELECT count(*)::int FROM ${identifier(table)}`.prepared();
	await run(`CREATE TABLE ${table} ()`);
	const pool = openPool(connection);
	t.after(() => pool.end());
	await execute(pool, sql`SELECT 1`, 2000);

	const locker = new Client(connection);
	await locker.connect();
	await locker.query(`BEGIN; LOCK ${table}`);
	await assert.rejects(execute(pool, countRows, 200), { code: '57014' });
	await locker.end();

	assert.equal(await execute(pool, countRows, 2000), 0);
});

for (const route of ['directly', 'behind PgBouncer']) {
	test(`a locked log holds up no connection, and its rows are written once, ${route}`, async (t) => {
		const bouncer = route !== 'directly' && (await startPgBouncer(connection));
		t.after(() => bouncer && bouncer.stop());
		const schema = uniqueName();
		const ask = (chainName) =>
			rig.ask(onPostgres(schema, { credential: bouncer.connection, options: { chainName } }));
		const count = async (from) => (await run(`SELECT count(*)::int FROM ${from}`))[0].count;
		const waiting = () => count(`pg_locks WHERE NOT granted`);
		await ask('first');

		const locker = new Client(connection);
		await locker.connect();
		await locker.query(`BEGIN; LOCK ${schema}.llm_requests IN SHARE MODE`);
		const asking = times(30, (n) => ask(`chain ${n}`));
		await waitFor('a write to meet the lock', waiting);
		assert.ok((await waiting()) <= 8);
		for (const { status, warnings } of await asking) {
			assert.equal(status, 'success');
			assert.match(warnings.join(), /not logged yet/);
		}
		await waitFor('the server to cancel them', async () => (await waiting()) === 0);

		await locker.end();
		await waitFor('the held rows', async () => (await count(`${schema}.llm_requests`)) >= 31);
		assert.deepEqual((await ask('last')).warnings, []);
		assert.equal(await count(`${schema}.llm_requests`), 32);
	});
}

test("with a million logged requests, neither a request nor a day's status reads through the log", async (t) => {
	const schema = uniqueName();
	const { apiKey, baseUrl } = rig.practice.openai;
	const open = () => {
		const providers = [{ provider: 'openai', model: 'm', apiKey, baseUrl }];
		const chain = createChain({
			providers,
			postgres: connection,
			postgresSchema: schema,
			freshCacheSeconds: 9,
			retryBackoffMs: [],
		});
		t.after(() => chain.close());
		return chain;
	};
	await open().run({ prompt: 'Make the tables.' });
	await run(`
		SET search_path TO ${schema};
		INSERT INTO llm_requests (prompt_hash, prompt_text, final_output, chain, logged_at, reusable, drill)
		SELECT md5(n::text), 'p', 'a', 'default', now() - n * interval '2.6 s', true, false FROM generate_series(1, 1000000) n;
		INSERT INTO llm_attempts (request_id, provider) SELECT id, 'openai' FROM llm_requests;
		ANALYZE llm_requests, llm_attempts;`);

	const { mock } = t.mock.method(Client.prototype, 'query');
	const chain = open();
	const answered = await chain.run({ prompt: 'One.' });
	rig.playAll('500');
	const degraded = await chain.run({ prompt: 'Two.' });
	assert.deepEqual([answered.warnings, degraded.warnings], [[], []]);

	const options = { chainName: 'default' };
	const { requests } = await rig.ask(onPostgres(schema, { operation: 'status', options }));
	assert.ok(requests > 33_000 && requests < 34_000);

	const plans = [];
	for (const { text, values } of mock.calls
		.map((call) => call.arguments[0])
		.filter(({ text }) => text)) {
		plans.push(...(await run(`EXPLAIN ${text}`, values)).map((line) => line['QUERY PLAN']));
	}
	assert.deepEqual(
		plans.filter((line) => /Seq Scan on llm_(requests|attempts)/.test(line)),
		[],
	);
	for (const index of [
		'llm_chain_answers',
		'llm_chain_requests_by_time',
		'llm_chain_attempts_by_request',
	]) {
		assert.match(plans.join('\n'), new RegExp(`${index} `));
	}
});
