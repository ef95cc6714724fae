const assert = require('node:assert/strict');
const { execFile } = require('node:child_process');
const { createHash } = require('node:crypto');
const { readFileSync, readdirSync } = require('node:fs');
const { join } = require('node:path');
const { beforeEach, test } = require('node:test');
const { promisify } = require('node:util');
const {
	MIGRATIONS,
	SCHEMA_VERSION,
} = require('../../../dist/nodes/shared/stores/postgres/migrate');
const { connection, onPostgres, run, uniqueName } = require('../../support/database');
const { times, useRig } = require('../../support/rig');

const ROOT = join(__dirname, '../../..');
const FILES = readdirSync(join(ROOT, 'sql')).sort();
const sqlOf = (file) => readFileSync(join(ROOT, 'sql', file), 'utf8');

const rig = useRig();
let schema;
beforeEach(() => (schema = uniqueName()));

const inSchema = (sql) =>
	run(`CREATE SCHEMA IF NOT EXISTS ${schema}; SET search_path TO ${schema}; ${sql}`);
const count = async (table) => (await run(`SELECT count(*)::int FROM ${schema}.${table}`))[0].count;
const testItem = async (credential) =>
	(await rig.run(onPostgres(schema, { operation: 'test', rows: ['openai'], credential })))
		.success[1];

async function newUser() {
	await run(`CREATE ROLE ${schema} LOGIN PASSWORD 'a-password'`);
	return { user: schema, password: 'a-password' };
}

test('a released file never changes, and the code knows every file', () => {
	const digestOf = (file) => createHash('sha256').update(sqlOf(file)).digest('hex').slice(0, 16);
	assert.deepEqual(FILES.slice(0, 2).map(digestOf), ['ca191db79cd40968', '6e8394d93e0d323c']);
	assert.deepEqual(MIGRATIONS, FILES);
});

test('several processes migrating an empty database at once all succeed', async () => {
	const startAt = Date.now() + 2000;
	const program = `
		const { migrate } = require('./dist/nodes/shared/stores/postgres/migrate');
		const pool = new (require('pg').Pool)({ ...${JSON.stringify(connection)}, allowExitOnIdle: true });
		setTimeout(() => [1, 2, 3].forEach(() => migrate(pool, '${schema}')), ${startAt} - Date.now());`;
	await times(4, () => promisify(execFile)(process.execPath, ['-e', program], { cwd: ROOT }));
	assert.equal(await count('llm_chain_migrations'), SCHEMA_VERSION);
});

test('only the files that are missing are run, even if no query misses what they add', async () => {
	await inSchema(`${FILES.map(sqlOf).join('\n')}
		DROP INDEX llm_chain_requests_by_uuid, llm_chain_spend_by_day;
		UPDATE llm_chain_migrations SET revision = 2;`);
	assert.deepEqual((await rig.ask(onPostgres(schema))).warnings, []);
	const [{ first, third, revision }] = await run(`
		SELECT to_regclass('${schema}.llm_chain_requests_by_uuid') IS NOT NULL AS first,
			to_regclass('${schema}.llm_chain_spend_by_day') IS NOT NULL AS third, revision
		FROM ${schema}.llm_chain_migrations`);
	assert.deepEqual([first, third, revision], [false, true, FILES.length]);
});

test('hand-made tables are adopted with their rows, and their own inserts keep working', async () => {
	const handMade = sqlOf(FILES[0]).split('-- Rows without a chain')[0];
	const theirInsert = `
		WITH request AS (INSERT INTO llm_requests (prompt_hash, prompt_text) VALUES ('h', 'by hand') RETURNING id)
		INSERT INTO llm_attempts (request_id, provider) SELECT id, 'claude' FROM request;`;
	await inSchema(
		`${handMade} ${theirInsert} INSERT INTO llm_provider_health VALUES ('claude', 2);`,
	);

	assert.deepEqual((await rig.ask(onPostgres(schema))).warnings, []);
	await inSchema(theirInsert);
	assert.deepEqual(
		await times(3, (index) =>
			count(['llm_requests', 'llm_attempts', 'llm_provider_health'][index]),
		),
		[3, 3, 2],
	);
	assert.equal((await rig.ask(onPostgres(schema, { operation: 'status' }))).requests, 1);
});

test('a schema newer than the code is left untouched, with a warning', async () => {
	await rig.ask(onPostgres(schema));
	await inSchema('INSERT INTO llm_chain_migrations VALUES (99)');
	const item = await rig.ask(onPostgres(schema));
	assert.deepEqual([item.status, await count('llm_requests')], ['success', 1]);
	assert.match(item.warnings[0], /version 99, newer.*Upgrade the package.*not logged/);
	assert.match((await testItem()).message, /version 99/);
});

test('without the right to create tables, the warning says to run sql/ by hand', async () => {
	const credential = await newUser();
	await inSchema(`GRANT USAGE ON SCHEMA ${schema} TO ${schema}`);
	const item = await rig.ask(onPostgres(schema, { credential }));
	assert.equal(item.status, 'success');
	assert.match(item.warnings[0], /privilege is missing.*sql\/.*permission denied/);
});

test('once sql/ has been run by hand it works, and test names each privilege that is missing', async () => {
	const credential = await newUser();
	await inSchema(FILES.map(sqlOf).join('\n'));
	assert.match((await testItem(credential)).message, /permission denied for schema/);

	await inSchema(`
		GRANT USAGE ON SCHEMA ${schema} TO ${schema};
		GRANT SELECT, INSERT, UPDATE ON ALL TABLES IN SCHEMA ${schema} TO ${schema};`);
	assert.match(
		(await testItem(credential)).message,
		/DELETE on llm_requests.*sequence .*llm_attempts_id_seq/,
	);

	await inSchema(`GRANT USAGE ON ALL SEQUENCES IN SCHEMA ${schema} TO ${schema}`);
	const withoutDelete = await rig.ask(onPostgres(schema, { credential }));
	assert.match(withoutDelete.warnings.join(), /^Old rows could not be removed/);

	await inSchema(`GRANT DELETE ON ALL TABLES IN SCHEMA ${schema} TO ${schema}`);
	rig.playAll('500');
	const item = await rig.ask(onPostgres(schema, { credential }));
	assert.deepEqual([item.status, item.warnings, await count('llm_requests')], ['stale', [], 2]);
	assert.equal((await testItem(credential)).valid, true);
});
