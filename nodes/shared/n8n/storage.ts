import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { asString, type JsonObject } from '../base/json';
import { FallbackStore } from '../stores/fallback';
import { MemoryStore } from '../stores/memory';
import { PostgresStore } from '../stores/postgres';
import { MOST_CONNECTIONS, openPool, type Pool, type PoolConfig } from '../stores/postgres/pool';

/** Module state: shared by every workflow of the process, and holding nothing of any execution. */
export const memoryStore = new MemoryStore();

/** A pool that falls out of here closes its idle connections by itself. */
const pools = new LRUCache<string, Pool>({ max: 50 });
const storages = new LRUCache<string, FallbackStore>({ max: 50 });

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

/** Stands in for a database that cannot even be tried. */
export const missingPostgres = (problem: string): FallbackStore =>
	remembered(storages, problem, () => new FallbackStore(problem));

export function postgresStorage(credential: JsonObject, schema: string): FallbackStore {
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
