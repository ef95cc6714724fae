const assert = require('node:assert/strict');
const { randomUUID } = require('node:crypto');
const { mkdtempSync, rmSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { FallbackStore } = require('../../../dist/nodes/shared/stores/fallback');
const { MemoryStore } = require('../../../dist/nodes/shared/stores/memory');
const { PostgresStore } = require('../../../dist/nodes/shared/stores/postgres');
const { openPool } = require('../../../dist/nodes/shared/stores/postgres/pool');
const { SqliteStore } = require('../../../dist/nodes/shared/stores/sqlite');
const { loadDriver } = require('../../../dist/nodes/shared/stores/sqlite/connection');
const { connection, uniqueName } = require('../../support/database');

/** With time enough never to use memory, and a failure if it does. */
function sessionOn(t, database) {
	const storage = new FallbackStore(database);
	const session = storage.open('inspection');
	t.after(async () => {
		await storage.close();

		assert.deepEqual(session.warnings(), []);
	});
	return session.store;
}

/** A store with a pool of its own, as a worker has. */
function openPostgres(t, schema) {
	return sessionOn(t, new PostgresStore(openPool(connection), schema));
}

const openSqlite = (t, path, mostBytes) =>
	sessionOn(t, new SqliteStore(loadDriver(), path, mostBytes));

const folder = mkdtempSync(join(tmpdir(), 'llm-chain-stores-'));
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));

/** In a folder of its own, which does not exist yet. */
const newPath = () => join(folder, uniqueName(), 'store.sqlite');

/** Two workers' views of one store. */
const storePairs = [
	['memory', () => Array(2).fill(new MemoryStore())],
	['embedded', (t, path = newPath()) => [openSqlite(t, path), openSqlite(t, path)]],
	['postgres', (t, schema = uniqueName()) => [openPostgres(t, schema), openPostgres(t, schema)]],
];

/** A finished request whose last call answered. `costs` holds a row and its cost for each call. */
function record({ costs = [['a', null]], text = 'Hello', ...policy } = {}) {
	const attempts = costs.map(([provider, cost_usd], n) => {
		const valid = n === costs.length - 1;
		const fail_reason = valid ? undefined : 'empty';
		return {
			attempt: { provider, model: 'model', http_status: 200, valid, fail_reason, latency_ms: 5 },
			usage: { input_tokens: 10, output_tokens: 5, cost_usd },
		};
	});
	const [provider] = costs.at(-1);
	return {
		policy: {
			chainName: 'chain',
			cacheScope: '',
			logText: true,
			retentionMs: 0,
			cacheWindowMs: 0,
			freshCacheMs: 0,
			...policy,
		},
		messages: [{ role: 'user', parts: [{ type: 'text', text }] }],
		result: {
			request_id: randomUUID(),
			prompt_hash: 'hash',
			status: 'success',
			output: text,
			final_provider: provider,
			model: 'model',
			degraded: false,
			cached: false,
			drill: false,
			latency_ms: 5,
			attempts: attempts.map(({ attempt }) => attempt),
			skipped: [],
		},
		attempts,
		answeredBy: { key: provider, provider, model: 'model' },
		byPrimary: provider === costs[0][0],
		firstChoice: [costs[0][0]],
		cacheForMs: 0,
	};
}

module.exports = { newPath, openPostgres, openSqlite, record, storePairs };
