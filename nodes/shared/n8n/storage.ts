import { homedir } from 'node:os';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { getOrMake } from '../base/collections';
import { digest } from '../base/digest';
import { asString, type JsonObject } from '../base/json';
import { embeddedStorage } from '../stores/embedded';
import { FallbackStore } from '../stores/fallback';
import { MemoryStore } from '../stores/memory';
import { PostgresStore } from '../stores/postgres';
import { MOST_CONNECTIONS, openPool, type Pool, type PoolConfig } from '../stores/postgres/pool';
import type { Storage } from '../stores/storage';
import type { Settings } from '../settings/settings';
import { POSTGRES_CREDENTIAL, type Credentials } from './credentials';

/** Module state: shared by every workflow of the process, and holding nothing of any execution. */
const memoryStore = new MemoryStore();
let embeddedStore: Storage | undefined;

/** A pool that falls out of here closes its idle connections by itself. */
const pools = new LRUCache<string, Pool>({ max: 50 });
const storages = new LRUCache<string, Storage>({ max: 50 });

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

/** Where Postgres cannot even be tried, the embedded store stands in, so that a restart loses nothing. */
const missingPostgres = (problem: string): Storage =>
	getOrMake(storages, problem, () => ({
		findProblem: async () => problem,
		open(purpose) {
			const session = embedded().open(purpose);
			const warning = `Postgres is unavailable: ${problem}. The embedded store in n8n's folder is used in its place.`;
			return {
				store: session.store,
				problem,
				warnings: (request) => [warning, ...session.warnings(request)],
			};
		},
	}));

function postgresStorage(credential: JsonObject, schema: string): Storage {
	if (credential.sshTunnel) {
		return missingPostgres(
			"the credential's SSH tunnel is not supported. Use a direct connection, or run the tunnel beside n8n",
		);
	}
	const config = poolConfig(credential);
	const key = digest([config, credential.password]);
	return getOrMake(storages, `${key} ${schema}`, () => {
		const pool = getOrMake(pools, key, () => openPool(config));
		return new FallbackStore(new PostgresStore(pool, schema));
	});
}

const FILE_OF_ONE_WORKER =
	'n8n runs in queue mode, and workers that do not share its folder each have their own embedded store. Budgets and figures then cover one worker. Set Store to Postgres to cover them all.';

/** In n8n's own folder, which an update of this package leaves alone. */
function embedded(): Storage {
	if (embeddedStore) return embeddedStore;
	const { N8N_USER_FOLDER: home = homedir(), EXECUTIONS_MODE: mode } = process.env;
	const path = join(home, '.n8n', 'llm-fallback-chain', 'store.sqlite');
	return (embeddedStore = embeddedStorage(path, mode === 'queue' ? FILE_OF_ONE_WORKER : undefined));
}

export async function storageFor(
	settings: Settings,
	credentials: Credentials,
	signal?: AbortSignal,
): Promise<Storage> {
	if (settings.store === 'memory') return memoryStore;
	if (settings.store === 'embedded') return embedded();
	const loaded = await credentials.loadService(POSTGRES_CREDENTIAL, 'Postgres', signal);
	if ('problem' in loaded) return missingPostgres(loaded.problem);
	return postgresStorage(loaded.credential, settings.policy.postgresSchema);
}
