import { hash } from 'node:crypto';
import {
	DatabaseError,
	Query,
	type Connection,
	type Pool,
	type PoolClient,
	type QueryArrayResult,
	type QueryConfig,
} from 'pg';
import { systemClock, TIMED_OUT, within } from '../../base/clock';
import { Countdown } from '../countdown';
import type { Sql } from './sql';

/** How much longer than the server we wait, for its cancellation to arrive. */
const MARGIN_MS = 500;
/** A large answer gets time to travel, or it could never be logged over a slow link. */
const CHARACTERS_PER_MS = 1000;

/** JIT is off: compiling a plan, as Postgres does for a large table, takes longer than it saves. */
const SETTINGS = `SELECT pg_backend_pid(), set_config('statement_timeout', $1, true), set_config('jit', 'off', true)`;

/**
 * Connections with no pooler in between, the only ones that can keep a prepared statement.
 * A pooler makes up the process ID that it gives at login.
 */
const direct = new WeakSet<PoolClient>();

type Results = [settings: QueryArrayResult, statement: QueryArrayResult];

/**
 * Sends the time limit ahead of the statement, in the same packet and the same implicit transaction.
 * So the server itself cancels, at no extra round trip, and PgBouncer has no session state to lose.
 */
function send(client: PoolClient, statement: QueryConfig, limitMs: number) {
	return new Promise<Results>((resolve, reject) => {
		const config = { ...statement, rowMode: 'array', queryMode: 'extended' };
		const query = new Query(config, (error, results) =>
			error ? reject(error) : resolve(results as unknown as Results),
		);
		const submit = query.submit.bind(query);
		query.submit = (connection: Connection) => {
			connection.stream.cork();
			connection.parse({ name: '', text: SETTINGS, types: [] }, true);
			connection.bind({ values: [String(limitMs)] }, true);
			connection.describe({ type: 'P' }, true);
			connection.execute({}, true);
			submit(connection);
			connection.stream.uncork();
		};
		client.query(query);
	});
}

/** Runs a statement, and resolves to the first value of its first row. */
export async function execute<T>(pool: Pool, statement: Sql, limitMs: number): Promise<T> {
	const query = statement.toQuery();
	const characters = query.values.reduce<number>((sum, value) => sum + String(value).length, 0);
	const serverMs = limitMs + Math.floor(characters / CHARACTERS_PER_MS);
	const client: PoolClient & { processID?: number } = await pool.connect();
	const name = statement.isPrepared && direct.has(client) ? hash('sha1', query.text) : undefined;
	let isUsable = false;
	try {
		const { tick } = new Countdown(serverMs + MARGIN_MS);
		const results = await within(tick, { clock: systemClock }, () =>
			send(client, { ...query, name }, serverMs),
		);
		if (results === TIMED_OUT) throw new Error('Query read timeout');
		const [processId, value] = results.map(({ rows }): unknown => rows[0]?.[0]);
		if (processId === client.processID) direct.add(client);
		isUsable = true;
		return value as T;
	} catch (error) {
		// After a failover the old primary is read-only, and only a new connection finds the new one.
		// A cancelled (57014) prepared statement costs its connection too: pg marks the name as
		// prepared once SETTINGS is parsed, though the server may never have got to the statement.
		const harmless = name ? /^(22|23)/ : /^(22|23|57014)/;
		isUsable = error instanceof DatabaseError && harmless.test(error.code ?? '');
		throw error;
	} finally {
		client.release(!isUsable);
	}
}
