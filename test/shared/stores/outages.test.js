const assert = require('node:assert/strict');
const { beforeEach, test } = require('node:test');
const { PostgresStore } = require('../../../dist/nodes/shared/stores/postgres');
const { openPool } = require('../../../dist/nodes/shared/stores/postgres/pool');
const { FallbackStore } = require('../../../dist/nodes/shared/stores/fallback');
const { systemClock } = require('../../../dist/nodes/shared/base/clock');
const { query, startPostgres } = require('../../../scripts/services/postgres');
const { freePort } = require('../../../scripts/system/ports');
const { connection, onPostgres, run, uniqueName } = require('../../support/database');
const { inTurn, story, useRig } = require('../../support/rig');
const { startProxy } = require('../../support/tcpProxy');

const rig = useRig();
let schema;
beforeEach(() => (schema = uniqueName()));

const ask = (credential, settings) => rig.ask(onPostgres(schema, { credential, ...settings }));

function assertAnsweredUnlogged(item, cause) {
	assert.equal(item.status, 'success');
	assert.equal(item.warnings.length, 1);
	assert.match(item.warnings[0], cause);
	assert.match(item.warnings[0], /not logged/);
}

for (const [fault, credential, cause] of [
	['refuses connections', async () => ({ port: await freePort() }), /connection was refused/],
	['refuses the password', () => ({ password: 'wrong-password' }), /login was refused/],
	['has no such database', () => ({ database: 'missing' }), /database does not exist/],
	['has no TLS to offer', () => ({ ssl: 'require' }), /SSL/],
	['has no TLS to verify', () => ({ ssl: 'verify' }), /SSL/],
	['has no TLS to verify in full', () => ({ ssl: 'verify-full' }), /SSL/],
]) {
	test(`when Postgres ${fault}, the request is answered and the warning names the cause`, async () => {
		const item = await ask(await credential());
		assertAnsweredUnlogged(item, cause);
		assert.doesNotMatch(item.warnings[0], /wrong-password/);
	});
}

for (const [fault, keys, cause] of [
	['has no credential', {}, /no Postgres credential/],
	['is behind an SSH tunnel', { postgres: { ...connection, sshTunnel: true } }, /SSH tunnel/],
]) {
	test(`when Postgres ${fault}, the log and the spend go to the embedded store`, async () => {
		const rows = [{ provider: 'openai', inputPrice: 0, outputPrice: 50_000 }];
		const settings = { rows, options: { dailyBudgetUsd: 1 } };
		const { warnings } = await rig.ask({ ...settings, store: 'postgres', keys });
		assert.match(warnings[0], cause);
		assert.match(warnings[0], /embedded store/);

		assert.equal((await rig.ask({ store: 'embedded', operation: 'status' })).requests, 1);
		assert.equal((await rig.ask({ ...settings, prompt: 'Another.' })).status_code, 429);
	});
}

test('without a credential, circuits, stale answers and alert windows still work', async () => {
	const askAlone = () => rig.ask({ store: 'postgres', options: { failureThreshold: 1 } });
	assert.equal((await askAlone()).status, 'success');
	rig.playAll('500');
	const [first, second] = await inTurn(2, askAlone);
	const { circuits } = await rig.ask({ store: 'postgres', operation: 'status' });
	assert.deepEqual(
		[first.status, first.alerts.length, second.alerts.length, circuits[0].opened_by],
		['stale', 1, 0, 'consecutive'],
	);
});

test('a read-only Postgres is a warning', async () => {
	await ask();
	await run(
		`CREATE ROLE ${schema} SUPERUSER LOGIN PASSWORD 'p'; ALTER ROLE ${schema} SET default_transaction_read_only = on`,
	);
	const credential = { user: schema, password: 'p' };
	assertAnsweredUnlogged(await ask(credential), /read-only/);
	const { success } = await rig.run(onPostgres(schema, { credential, operation: 'test' }));
	assert.match(success.at(-1).message, /read-only/);
});

test("a Postgres that hangs takes none of the providers' time, and memory carries on from where it was", async (t) => {
	const proxy = await startProxy(connection);
	t.after(() => proxy.close());
	const credential = { port: proxy.port };
	rig.practice.anthropic.play({ fault: '429', retryAfterSeconds: 600 });
	await ask(credential);

	proxy.silent = true;
	const item = await ask(credential, { options: { totalTimeoutSeconds: 2.5 } });
	assertAnsweredUnlogged(item, /timed out/);
	assert.deepEqual(story(item), ['openai ok']);

	const { connections } = proxy;
	rig.playAll('500');
	assert.equal((await ask(credential, { rows: ['openai'] })).status, 'stale');
	assert.equal(proxy.connections, connections, 'it is left alone');
});

test('Postgres is tried again after 30 s', async (t) => {
	let skippedMs = 0;
	const clock = { ...systemClock, now: () => systemClock.now() + skippedMs };
	const pool = openPool({ ...connection, database: schema });
	t.after(() => pool.end());
	const storage = new FallbackStore(new PostgresStore(pool, 'public'), clock);
	const warningsAfter = async (ms) => {
		skippedMs += ms;
		const session = storage.open('request');
		await session.store.read('chain');
		return session.warnings().length;
	};

	assert.equal(await warningsAfter(0), 1);
	await run(`CREATE DATABASE ${schema}`);
	assert.deepEqual([await warningsAfter(15_000), await warningsAfter(15_000)], [1, 0]);
});

test('what memory learnt in an outage holds until Postgres takes a write again', async (t) => {
	await ask();
	await run(
		`CREATE ROLE ${schema} SUPERUSER LOGIN PASSWORD 'p'; ALTER ROLE ${schema} SET default_transaction_read_only = on`,
	);
	const askReadOnly = () =>
		ask(
			{ user: schema, password: 'p' },
			{
				rows: ['anthropic'],
				options: { alertOn: ['stale', 'degraded'], totalTimeoutSeconds: 20 },
				prompt: 'New.',
			},
		);
	rig.practice.anthropic.play({ fault: '429', retryAfterSeconds: 600 });
	assert.equal((await askReadOnly()).alerts.length, 1);

	const realNow = systemClock.now;
	t.mock.method(systemClock, 'now', () => realNow() + 31_000);
	const item = await askReadOnly();
	assert.deepEqual([item.attempts, item.alerts], [[], []]);
});

test('an alert raised from memory is not raised again when Postgres is back', async (t) => {
	rig.playAll('too-long');
	assert.equal((await ask({ database: schema })).alerts.length, 1);
	await run(`CREATE DATABASE ${schema}`);

	const realNow = systemClock.now;
	t.mock.method(systemClock, 'now', () => realNow() + 31_000);
	const item = await ask({ database: schema });
	assert.deepEqual([item.warnings, item.alerts], [[], []]);
});

test('with TLS, in another time zone, and restarted in the middle of a request', async (t) => {
	const postgres = await startPostgres({ tls: true, settings: { timezone: 'Pacific/Kiritimati' } });
	t.after(() => postgres.stop());
	assertAnsweredUnlogged(
		await ask({ ...postgres.connection, ssl: 'require' }),
		/certificate that is not trusted.*NODE_EXTRA_CA_CERTS\. Circuits/,
	);

	const credential = { ...postgres.connection, allowUnauthorizedCerts: true };
	assert.deepEqual((await ask(credential)).warnings, []);
	const ours = `SELECT DISTINCT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE application_name = 'llm-fallback-chain'`;
	assert.deepEqual(await query(postgres.connection, ours), [{ ssl: true }]);

	// Another address makes another pool, whose memory holds no answer.
	rig.playAll('500');
	const stale = await ask(
		{ ...credential, host: 'localhost' },
		{ options: { failureThreshold: 1 } },
	);
	assert.ok(stale.stale && stale.cache_age_seconds < 60);
	const { recent_failures } = await ask(credential, { operation: 'status' });
	assert.ok(Math.abs(Date.parse(recent_failures[0].at) - Date.now()) < 60_000);

	rig.practice.openai2.play(() => postgres.restart().then(() => 'ok'));
	const item = await ask(credential, { rows: ['openai2'], prompt: 'Across a restart.' });
	assert.equal(item.status, 'success');
	assert.doesNotMatch(item.warnings.join(), /Postgres/);

	rig.practice.openai2.play(() => postgres.stop().then(() => 'ok'));
	assertAnsweredUnlogged(
		await ask(credential, { rows: ['openai2'] }),
		/connection was (refused|lost)/,
	);
});
