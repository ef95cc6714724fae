import { Pool, type PoolConfig } from 'pg';
import { TIME_LIMIT_MS } from '../storage';

export const MOST_CONNECTIONS = 8;
/** The limit for a query: just past the request's, so that an abandoned one is closed. */
export const GIVE_UP_MS = TIME_LIMIT_MS.request + 200;

export type { Pool, PoolConfig };

/** n8n has no shutdown hook, so a pool must let go by itself. Nothing here is session state. */
export function openPool(config: PoolConfig): Pool {
	const pool = new Pool({
		application_name: 'llm-fallback-chain',
		max: MOST_CONNECTIONS,
		idleTimeoutMillis: 30_000,
		connectionTimeoutMillis: GIVE_UP_MS,
		allowExitOnIdle: true,
		keepAlive: true,
		...config,
	});
	// Node exits on an 'error' event that has no listener. The next query reports the error.
	const ignore = () => {};
	return pool.on('error', ignore).on('connect', (client) => client.on('error', ignore));
}
