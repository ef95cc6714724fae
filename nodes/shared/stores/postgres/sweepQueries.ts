import { ALL_CHAINS } from '../../engine/cells';
import { UNUSED_DAYS, type OldRequests } from '../storage';
import { RETENTION } from '../fallback/sweeper';
import { utcDay } from './spendQueries';
import { interval, milliseconds, sql, type Sql, type Tables } from './sql';

const BATCH = 1000;

const batchOf = (tables: Tables, condition: Sql, order: Sql): Sql => sql`
	SELECT id, logged_at FROM ${tables.requests} WHERE ${condition}
	ORDER BY ${order} LIMIT ${BATCH} FOR UPDATE SKIP LOCKED`;

const IN_BATCH = sql`ANY (ARRAY(SELECT id FROM batch))`;

export function deleteRequests(tables: Tables, { chain, nodeId, keepMs }: OldRequests): Sql {
	const ofNode = nodeId === undefined ? sql`` : sql`AND node_id = ${nodeId}`;
	const isOld = sql`chain = ${chain} ${ofNode} AND logged_at < now() - ${interval(keepMs)}`;
	return sql`
		WITH batch AS (${batchOf(tables, isOld, sql`logged_at`)}),
			attempts AS (DELETE FROM ${tables.attempts} WHERE request_id = ${IN_BATCH}),
			requests AS (DELETE FROM ${tables.requests} WHERE id = ${IN_BATCH})
		SELECT json_strip_nulls(json_build_object(
			'hasMore', count(*) = ${BATCH}, 'upTo', ${milliseconds(sql`max(logged_at)`)}))
		FROM batch`;
}

/** An answer is part of its request's row, and is erased only if it was kept for the cache alone. */
export function deleteExpired(tables: Tables): Sql {
	const longAgo = sql`(now() - ${UNUSED_DAYS} * interval '1 day')`;
	return sql`
		WITH batch AS (${batchOf(tables, sql`erase_output_at < now()`, sql`erase_output_at`)}),
			answers AS (
				UPDATE ${tables.requests} SET final_output = NULL, reusable = false, erase_output_at = NULL
				WHERE id = ${IN_BATCH}),
			circuits AS (DELETE FROM ${tables.circuits} WHERE changed_at < ${longAgo}),
			cells AS (
				DELETE FROM ${tables.state} WHERE changed_at < ${longAgo}
					AND NOT (chain = ${ALL_CHAINS} AND name LIKE ${`${RETENTION} %`})),
			spend AS (DELETE FROM ${tables.spend} WHERE day < ${utcDay(longAgo)})
		SELECT json_build_object('hasMore', count(*) = ${BATCH}) FROM batch`;
}
