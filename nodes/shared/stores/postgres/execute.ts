import {
	DatabaseError,
	Query,
	type Connection,
	type Pool,
	type PoolClient,
	type QueryArrayResult,
} from 'pg';
import { systemClock, TIMED_OUT, within } from '../../base/clock';
import { Countdown } from '../countdown';
import type { Sql } from './sql';

/** How much longer than the server we wait, for its cancellation to arrive. */
const MARGIN_MS = 500;
/** A large answer gets time to travel, or it could never be logged over a slow link. */
const CHARACTERS_PER_MS = 1000;

/** Returns no row. Compiling a plan, as Postgres does for a large table, takes longer than it saves. */
const SETTINGS = `SELECT WHERE set_config('statement_timeout', $1, true) || set_config('jit', 'off', true) IS NULL`;

/**
 * Sends the time limit ahead of the statement, in the same packet and the same implicit transaction.
 * So the server itself cancels, at no extra round trip, and PgBouncer has no session state to lose.
 */
function send(client: PoolClient, statement: object, limitMs: number) {
	return new Promise<QueryArrayResult | undefined>((resolve, reject) => {
		const config = { text: '', ...statement, rowMode: 'array', queryMode: 'extended' };
		const query = new Query(config, (error, results) =>
			error ? reject(error) : resolve((results as unknown as QueryArrayResult[]).at(-1)),
		);
		const submit = query.submit.bind(query);
		query.submit = (connection: Connection) => {
			connection.stream.cork();
			connection.parse({ name: '', text: SETTINGS, types: [] }, true);
			connection.bind({ values: [String(limitMs)] }, true);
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
	const client = await pool.connect();
	let isUsable = false;
	try {
		const { tick } = new Countdown(serverMs + MARGIN_MS);
		const result = await within(tick, { clock: systemClock }, () => send(client, query, serverMs));
		if (result === TIMED_OUT) throw new Error('Query read timeout');
		isUsable = true;
		return result?.rows[0]?.[0] as T;
	} catch (error) {
		// After a failover the old primary is read-only, and only a new connection finds the new one.
		isUsable = error instanceof DatabaseError && /^(22|23|57014)/.test(error.code ?? '');
		throw error;
	} finally {
		client.release(!isUsable);
	}
}
