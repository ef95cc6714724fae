import { systemClock } from '../../base/clock';
import { DAY_MS, dayOf, startOf } from '../../engine/budgets/periods';
import { ALL_CHAINS } from '../../engine/cells';
import { UNUSED_DAYS, type OldRequests, type Swept } from '../storage';
import { RETENTION } from '../fallback/sweeper';
import type { Connection } from './connection';
import { nodeNumber } from './tables';

/** A batch is as many small steps as fit in this time, since the process stands still meanwhile. */
const BATCH_MS = 5;
const STEP = 25;

/** Repeats a step until it returns false, or the batch's time is up. Returns whether there is more. */
function inSteps(step: () => boolean): boolean {
	const until = systemClock.now() + BATCH_MS;
	while (step()) if (systemClock.now() >= until) return true;
	return false;
}

/** `rows` is what follows WHERE. */
const deleting = (table: string, rows: string, returning = '1'): string =>
	`DELETE FROM ${table} WHERE rowid IN (SELECT rowid FROM ${table} WHERE ${rows} LIMIT ${STEP})
	RETURNING ${returning}`;

export function deleteRequests(connection: Connection, old: OldRequests, now: number): Swept {
	const { chain, nodeId, keepMs } = old;
	const node = nodeId === undefined ? [] : [nodeNumber(nodeId)];
	const rows = `chain = ? AND at < ? ${nodeId === undefined ? '' : 'AND node = ?'} ORDER BY at`;
	let upTo: number | undefined;
	const hasMore = inSteps(() => {
		const deleted = connection.query<{ at: number }>(
			deleting('requests', rows, 'at'),
			chain,
			now - keepMs,
			...node,
		);
		for (const { at } of deleted) upTo = Math.max(at, upTo ?? at);
		return deleted.length === STEP;
	});
	return { hasMore, upTo };
}

export function deleteExpired(connection: Connection, now: number, mostBytes: number): Swept {
	const longAgo = now - UNUSED_DAYS * DAY_MS;
	const isUnused = 'changed_at < ? AND NOT (chain = ? AND key LIKE ?)';
	const hasMore = inSteps(() => {
		const deleted = [
			connection.query(deleting('answers', 'expires_at < ?'), now),
			connection.query(deleting('cells', isUnused), longAgo, ALL_CHAINS, `${RETENTION} %`),
			connection.query(deleting('spend', 'day < ?'), dayOf(longAgo)),
		];
		const isShrinking = usedBytes(connection) > mostBytes && dropOldest(connection, now);
		return isShrinking || deleted.some(({ length }) => length === STEP);
	});
	return { hasMore };
}

/** Free pages are used again before the file grows. */
function usedBytes(connection: Connection): number {
	const pragma = (name: string) => connection.value<number>(`PRAGMA ${name}`) ?? 0;
	return (pragma('page_count') - pragma('freelist_count')) * pragma('page_size');
}

/** The oldest requests go first, and then the spend of earlier months. Returns whether any went. */
function dropOldest(connection: Connection, now: number): boolean {
	const dropped = connection.query<{ at: number }>(deleting('requests', 'true ORDER BY id', 'at'));
	if (dropped.length === 0) {
		const firstDay = dayOf(startOf('month', now));
		return connection.query(deleting('spend', 'day < ? ORDER BY day'), firstDay).length > 0;
	}
	const upTo = Math.max(...dropped.map(({ at }) => at));
	connection.query('UPDATE about SET dropped_up_to = max(coalesce(dropped_up_to, 0), ?)', upTo);
	return true;
}
