import type { LogEntry } from '../logEntry';
import { utcDay } from './spendQueries';
import { interval, sql, type Sql, type Tables } from './sql';

/** Small enough to ride along with a request unnoticed. A full batch calls for another at once. */
const SWEEP_BATCH = 1000;

/** The shared state that tells `status` how long a chain's log is kept, in ms. Zero is for ever. */
export const RETENTION = 'retention';

export const IS_SWEEP_FULL = sql`greatest((SELECT count(*) FROM old), (SELECT count(*) FROM spent)) = ${SWEEP_BATCH}`;

/** Deletes this chain's old rows, and erases any chain's answers that were kept for the cache alone. */
export function sweep(tables: Tables, chain: string, keeping: LogEntry['keeping']): Sql {
	const keepMs = keeping.retentionMs && Math.max(keeping.retentionMs, keeping.cacheMs);
	const batch = (column: Sql, condition: Sql) => sql`
		SELECT id FROM ${tables.requests} WHERE ${condition}
		ORDER BY ${column} LIMIT ${SWEEP_BATCH} FOR UPDATE SKIP LOCKED`;
	const isOld = keepMs
		? sql`chain = ${chain} AND logged_at < now() - ${interval(keepMs)}`
		: sql`false`;
	const isSpent = sql`erase_output_at < now() AND id NOT IN (SELECT id FROM old)`;
	const isUnused = sql`chain = ${chain} AND changed_at < now() - interval '30 days'`;
	return sql`
		old AS (${batch(sql`logged_at`, isOld)}),
		spent AS (${batch(sql`erase_output_at`, isSpent)}),
		old_attempts AS (DELETE FROM ${tables.attempts} WHERE request_id = ANY (ARRAY(TABLE old))),
		old_requests AS (DELETE FROM ${tables.requests} WHERE id = ANY (ARRAY(TABLE old))),
		erased AS (
			UPDATE ${tables.requests} SET final_output = NULL, reusable = false, erase_output_at = NULL
			WHERE id = ANY (ARRAY(TABLE spent))),
		unused_circuits AS (DELETE FROM ${tables.circuits} WHERE ${isUnused}),
		unused_state AS (DELETE FROM ${tables.state} WHERE ${isUnused} AND name <> ${RETENTION}),
		old_windows AS (DELETE FROM ${tables.windows} WHERE chain = ${chain} AND ends_at < now() - interval '30 days'),
		old_spend AS (DELETE FROM ${tables.spend} WHERE chain = ${chain} AND day < ${utcDay(sql`now()`)} - 1),
		retention AS (
			INSERT INTO ${tables.state} AS stored (chain, name, state)
			VALUES (${chain}, ${RETENTION}, ${String(keepMs)}::json)
			ON CONFLICT (chain, name) DO UPDATE SET state = excluded.state, changed_at = now()
			WHERE stored.state::text <> excluded.state::text),`;
}
