const { randomUUID } = require('node:crypto');
const { query } = require('../../scripts/services/postgres');

if (!process.env.TEST_POSTGRES)
	throw new Error('These tests need the Postgres that `npm test` starts.');
const connection = JSON.parse(process.env.TEST_POSTGRES);

const uniqueName = () => `test_${randomUUID().slice(0, 8)}`;

const run = (sql, values) => query(connection, sql, values);

/** What makes the node use Postgres, to spread into a rig's settings. */
const onPostgres = (postgresSchema, { credential, options, keys, ...rest } = {}) => ({
	store: 'postgres',
	keys: { postgres: { ...connection, ssl: 'disable', ...credential }, ...keys },
	options: { postgresSchema, ...options },
	...rest,
});

/** For behaviour that must be the same on both: each turns settings into settings on that store. */
function bothStores() {
	const schema = uniqueName();
	return [
		['embedded', (settings = {}) => settings],
		['postgres', (settings) => onPostgres(schema, settings)],
	];
}

module.exports = { bothStores, connection, onPostgres, run, uniqueName };
