import { Pool, type PoolConfig } from 'pg';
import { TIME_LIMIT_MS } from '../storage';

export const MOST_CONNECTIONS = 8;
/** Just after a request has given up, so that what it left behind is closed. */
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
	// Unheard, a dropped connection would end the process. The next query reports it.
	const ignore = () => {};
	return pool.on('error', ignore).on('connect', (client) => client.on('error', ignore));
}
