// The log under pressure: bursts, rows that Postgres refuses, and short outages.

const assert = require('node:assert/strict');
const { beforeEach, test } = require('node:test');
const { createChain } = require('../../..');
const { FallbackStore } = require('../../../dist/nodes/shared/stores/fallback');
const { BUFFER } = require('../../../dist/nodes/shared/stores/fallback/logBuffer');
const { PostgresStore } = require('../../../dist/nodes/shared/stores/postgres');
const { openPool } = require('../../../dist/nodes/shared/stores/postgres/pool');
const { query, startPostgres } = require('../../../scripts/services/postgres');
const { waitFor } = require('../../../scripts/system/wait');
const { connection, run, uniqueName } = require('../../support/database');
const { inTurn, times, useRig } = require('../../support/rig');
const { startProxy } = require('../../support/tcpProxy');
const { record } = require('./support');

const rig = useRig();
let schema;
beforeEach(() => (schema = uniqueName()));

function openChain(t, postgres, options) {
	const { apiKey, baseUrl } = rig.practice.openai;
	const providers = [{ provider: 'openai', model: rig.model, apiKey, baseUrl }];
	const chain = createChain({
		providers,
		postgres,
		postgresSchema: schema,
		...options,
	});
	t.after(() => chain.close());
	return chain;
}

const logged = async (postgres = connection) =>
	(await query(postgres, `SELECT prompt_text FROM ${schema}.llm_requests ORDER BY id`)).map(
		({ prompt_text }) => prompt_text,
	);

test('a burst of 3,000 requests is logged whole, and is no outage', async (t) => {
	const chain = openChain(t, connection, { freshCacheSeconds: 600 });
	await chain.run({ prompt: 'Same.' });
	await times(3000, () => chain.run({ prompt: 'Same.' }));
	assert.deepEqual((await chain.run({ prompt: 'After.' })).warnings, []);
	await chain.close();
	assert.equal((await logged()).length, 3002);
});

test('an emoji in a WIN1252 database is escaped, and costs no other request its line', async (t) => {
	await run(`CREATE DATABASE ${schema} ENCODING 'WIN1252' TEMPLATE template0`);
	const database = { ...connection, database: schema };
	const chain = openChain(t, database);
	await chain.run({ prompt: 'Café' });
	const results = await times(3, (n) => chain.run({ prompt: ['Before', 'Hi 🙂', 'After'][n] }));
	assert.deepEqual(
		results.flatMap(({ warnings }) => warnings),
		[],
	);
	assert.deepEqual((await logged(database)).sort(), ['After', 'Before', 'Café', 'Hi \\u{1f642}']);
});

test('a row that Postgres refuses is the only one lost, and its item says so', async (t) => {
	const chain = openChain(t, connection);
	await chain.run({ prompt: 'First' });
	await run(`ALTER TABLE ${schema}.llm_requests ADD CHECK (prompt_text <> 'Request 4')`);
	const results = await times(10, (n) => chain.run({ prompt: `Request ${n}` }));
	const [refused, ...others] = results.filter(({ warnings }) => warnings.length > 0);
	assert.deepEqual([refused, others], [results[4], []]);
	assert.match(refused.warnings[0], /refused this request's data.*not logged/);
	assert.equal((await logged()).length, 10);
});

test('requests answered during a restart are written once it is over', async (t) => {
	const postgres = await startPostgres();
	t.after(() => postgres.stop());
	const chain = openChain(t, postgres.connection);
	await chain.run({ prompt: 'Before' });

	let during;
	await postgres.restart(async () => (during = await chain.run({ prompt: 'During' })));
	assert.match(during.warnings[0], /not logged yet.*written once the store takes it/);
	await waitFor('the buffer', async () => (await logged(postgres.connection)).length === 2, {
		timeoutMs: 10_000,
	});
	assert.deepEqual((await chain.run({ prompt: 'After' })).warnings, []);
	assert.deepEqual(await logged(postgres.connection), ['Before', 'During', 'After']);
});

test('a write whose answer was lost is not logged or charged twice, and close() sends it', async (t) => {
	const proxy = await startProxy(connection);
	t.after(() => proxy.close());
	const pool = openPool({ ...connection, port: proxy.port });
	const storage = new FallbackStore(new PostgresStore(pool, schema));
	const append = (text) =>
		storage.open('request').store.append(record({ text, costs: [['a', 1]] }));
	await append('First');

	proxy.losesAnswers = true;
	await inTurn(2, (n) => append(['Unanswered', 'Unsent'][n]));
	assert.deepEqual(await logged(), ['First', 'Unanswered']);

	proxy.losesAnswers = false;
	await storage.close();
	assert.deepEqual(await logged(), ['First', 'Unanswered', 'Unsent']);
	const [{ usd }] = await run(`SELECT sum(usd)::int AS usd FROM ${schema}.llm_spend`);
	assert.equal(usd, 3);
});

test("the library's close() writes what an outage held back", async (t) => {
	const database = { ...connection, database: schema };
	const chain = openChain(t, database);
	await inTurn(2, (n) => chain.run({ prompt: `Request ${n}` }));
	await run(`CREATE DATABASE ${schema}`);
	await chain.close();
	assert.deepEqual(await logged(database), ['Request 0', 'Request 1']);
});

test('the buffer is bounded, and a request that finds it full says so', async (t) => {
	const pool = openPool({ ...connection, database: 'missing' });
	t.after(() => pool.end());
	const storage = new FallbackStore(new PostgresStore(pool, schema));
	const warnings = await inTurn(BUFFER.entries + 1, async () => {
		const session = storage.open('request');
		await session.store.append(record());
		return session.warnings()[0];
	});
	assert.match(warnings.at(-2), /not logged yet/);
	assert.match(warnings.at(-1), /buffer of unwritten requests is full/);
});

test('a daily budget holds across workers and a restart, and says what holds without Postgres', async (t) => {
	const proxy = await startProxy(connection);
	t.after(() => proxy.close());
	const { apiKey, baseUrl } = rig.practice.openai;
	// Each call writes 20 tokens, and so costs a dollar.
	const row = {
		provider: 'openai',
		model: 'm',
		apiKey,
		baseUrl,
		inputPrice: 0,
		outputPrice: 50_000,
	};
	const worker = (postgres) => openChain(t, postgres, { providers: [row], dailyBudgetUsd: 3 });
	const codeOf = async (chain) => (await chain.run({ prompt: uniqueName() })).status_code;

	const [one, other] = [worker(connection), worker({ ...connection, port: proxy.port })];
	assert.deepEqual(await inTurn(4, (n) => codeOf(n % 2 ? other : one)), [200, 200, 200, 429]);
	assert.equal(await codeOf(worker(connection)), 429);

	t.mock.method(process, 'emitWarning', () => {});
	proxy.close();
	const { status_code, warnings } = await other.run({ prompt: 'New.' });
	assert.equal(status_code, 429);
	assert.match(warnings.join(), /Until the store is back, the budget counts/);
});
