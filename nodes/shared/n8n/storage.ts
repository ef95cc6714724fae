import { hash } from 'node:crypto';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { asString, type JsonObject } from '../base/json';
import { embeddedStorage } from '../stores/embedded';
import { FallbackStore, withoutDatabase } from '../stores/fallback';
import { MemoryStore } from '../stores/memory';
import { PostgresStore } from '../stores/postgres';
import { MOST_CONNECTIONS, openPool, type Pool, type PoolConfig } from '../stores/postgres/pool';

import type { Storage } from '../stores/storage';
import type { Settings } from '../settings/settings';
import type { Context } from './context';
import { POSTGRES_CREDENTIAL, type Credentials } from './credentials';

/** Module state: shared by every workflow of the process, and holding nothing of any execution. */
const memoryStore = new MemoryStore();
let embeddedStore: Storage | undefined;

/** A pool that falls out of here closes its idle connections by itself. */
const pools = new LRUCache<string, Pool>({ max: 50 });
const storages = new LRUCache<string, Storage>({ max: 50 });

function remembered<T extends object>(cache: LRUCache<string, T>, key: string, make: () => T): T {
	const value = cache.get(key) ?? make();
	cache.set(key, value);
	return value;
}

/** Reads n8n's `postgres` credential as n8n's own Postgres node does. */
function poolConfig(credential: JsonObject): PoolConfig {
	const { host, port, database, user, password, ssl, allowUnauthorizedCerts, maxConnections } =
		credential;
	return {
		host: asString(host).trim(),
		port: Number(port) || 5432,
		database: asString(database).trim(),
		user: asString(user).trim(),
		// As a function, so that an empty password does not fall back on the process's PGPASSWORD.
		password: () => asString(password),
		// Any mode but "disable": older n8n also saved "verify" and "verify-full".
		ssl: allowUnauthorizedCerts ? { rejectUnauthorized: false } : Boolean(ssl) && ssl !== 'disable',
		max: Math.min(MOST_CONNECTIONS, Number(maxConnections) || MOST_CONNECTIONS),
	};
}

const missingPostgres = (problem: string): Storage =>
	remembered(storages, problem, () => withoutDatabase('Postgres', problem));

function postgresStorage(credential: JsonObject, schema: string): Storage {
	if (credential.sshTunnel) {
		return missingPostgres(
			"the credential's SSH tunnel is not supported. Use a direct connection, or run the tunnel beside n8n",
		);
	}
	const config = poolConfig(credential);
	const key = hash('sha256', JSON.stringify([config, credential.password]));
	return remembered(storages, `${key} ${schema}`, () => {
		const pool = remembered(pools, key, () => openPool(config));
		return new FallbackStore(new PostgresStore(pool, schema));
	});
}

const FILE_OF_ONE_WORKER =
	'n8n runs in queue mode, and workers that do not share its folder each have their own embedded store. Budgets and figures then cover one worker. Set Store to Postgres to cover them all.';

/** In n8n's own folder, which an update of this package leaves alone. */
function openEmbedded(): Storage {
	const { N8N_USER_FOLDER: home = homedir(), EXECUTIONS_MODE: mode } = process.env;
	const storage = embeddedStorage(join(home, '.n8n', 'llm-fallback-chain', 'store.sqlite'));
	return mode === 'queue' ? warningOfTotals(storage, FILE_OF_ONE_WORKER) : storage;
}

/** Adds a warning wherever a total counts: to a request with a budget, and to an inspection. */
const warningOfTotals = (storage: Storage, warning: string): Storage => ({
	...storage,
	open(purpose) {
		const session = storage.open(purpose);
		return {
			store: session.store,
			get problem() {
				return session.problem;
			},
			warnings: (request) => [
				...session.warnings(request),
				...(purpose === 'inspection' || request?.hasBudget ? [warning] : []),
			],
		};
	},
});

interface Execution {
	context: Context;
	credentials: Credentials;
	signal?: AbortSignal;
}

export async function storageFor(settings: Settings, execution: Execution): Promise<Storage> {
	const { credentials, signal } = execution;
	if (settings.store === 'memory') return memoryStore;
	if (settings.store === 'embedded') return (embeddedStore ??= openEmbedded());
	const loaded = await credentials.loadService(POSTGRES_CREDENTIAL, 'Postgres', signal);
	if ('problem' in loaded) return missingPostgres(loaded.problem);
	return postgresStorage(loaded.credential, settings.policy.postgresSchema);
}
