import { Pool, type PoolConfig } from 'pg';

export const MOST_CONNECTIONS = 8;
/** Longer than a request waits, since it also runs while a burst holds up our own process. */
const CONNECT_MS = 5000;

export type { Pool, PoolConfig };

/** n8n has no shutdown hook, so a pool must let go by itself. */
export function openPool(config: PoolConfig): Pool {
	const pool = new Pool({
		application_name: 'llm-fallback-chain',
		max: MOST_CONNECTIONS,
		idleTimeoutMillis: 30_000,
		connectionTimeoutMillis: CONNECT_MS,
		allowExitOnIdle: true,
		keepAlive: true,
		...config,
		pipeline: true,
	});
	// Node exits on an 'error' event that has no listener. The next query reports the error.
	const ignore = () => {};
	return pool.on('error', ignore).on('connect', (client) => client.on('error', ignore));
}
