import { hash } from 'node:crypto';
import { DatabaseError, type Pool, type PoolClient, type QueryResult } from 'pg';
import { systemClock, TIMED_OUT, within } from '../../base/clock';
import { Countdown } from '../countdown';
import type { Sql } from './sql';

/** How much longer than the server we wait, for its cancellation to arrive. */
const MARGIN_MS = 500;
/** A large answer gets time to travel, or it could never be logged over a slow link. */
const CHARACTERS_PER_MS = 1000;
/** Refused data and a timeout leave the connection as good as before. */
const HARMLESS = /^(22|23|57014)/;

/**
 * Connections with no pooler in between, the only ones that can keep a prepared statement, which
 * saves a request about 2 ms. A pooler is known by the process ID that it makes up at login.
 */
const direct = new WeakSet<PoolClient>();

/**
 * The settings last for one transaction, so a pooler has no session state to lose. JIT is off:
 * compiling a plan, as Postgres does for a large table, takes longer than it saves.
 */
const begin = (limitMs: number): string =>
	`BEGIN; SET LOCAL statement_timeout = ${limitMs}; SET LOCAL jit = off`;
const SELECT_PID = '; SELECT pg_backend_pid() AS pid';

/** Runs a statement under the server's own time limit, and resolves to the first value of its first row. */
export async function execute<T>(pool: Pool, statement: Sql, limitMs: number): Promise<T> {
	const query = statement.toQuery();
	const characters = query.values.reduce<number>((sum, value) => sum + String(value).length, 0);
	const serverMs = limitMs + Math.floor(characters / CHARACTERS_PER_MS);
	const client: PoolClient & { processID?: number } = await pool.connect();
	const isDirect = direct.has(client);
	const opening = begin(serverMs) + (isDirect ? '' : SELECT_PID);
	const name = statement.isPrepared && isDirect ? hash('sha1', query.text) : undefined;
	// The pool's connections are pipelined, so these three take one round trip.
	const send = () =>
		Promise.all([
			client.query(opening) as Promise<unknown> as Promise<QueryResult<{ pid: number }>[]>,
			client.query<[T]>({ ...query, name, rowMode: 'array' }),
			client.query('COMMIT'),
		]);
	let isUsable = false;
	try {
		const results = await within(
			new Countdown(serverMs + MARGIN_MS).tick,
			{ clock: systemClock },
			send,
		);
		if (results === TIMED_OUT) {
			// Left to itself, a pipelined client waits for its answers before it closes.
			client.connection.stream.destroy();
			throw new Error('Query read timeout');
		}
		const [settings, { rows }] = results;
		if (settings.at(-1)?.rows[0]?.pid === client.processID) direct.add(client);
		isUsable = true;
		return rows[0]?.[0] as T;
	} catch (error) {
		// After a failover the old primary is read-only, and only a new connection finds the new one.
		isUsable = error instanceof DatabaseError && HARMLESS.test(error.code ?? '');
		throw error;
	} finally {
		client.release(!isUsable);
	}
}
