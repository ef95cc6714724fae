import { hasHappened } from '../base/clock';
import type { Row } from '../chat/model';
import { valueOf } from '../engine/cells';
import type { ChainResponse } from '../engine/response';
import type { ResolvedRequest } from '../engine/resolvedRequest';
import type { Store } from '../engine/store';
import { healthCell } from '../health/record';
import { isSameRow, lastRehearsal, rehearsalsCell, type Rehearsals } from './record';

/**
 * The rows that this request is to be rehearsed on. One request in each period wins, across all
 * workers. The others get none, and seldom call the store.
 */
export async function claimRehearsal(
	{ policy, rows }: ResolvedRequest,
	{ result, reply, state }: ChainResponse,
	store: Store,
	node: string,
): Promise<Row[]> {
	const { chainName: chain, rehearseEveryMs: periodMs } = policy;
	// Only a request that some row has just answered is known to be fair to the others.
	if (!periodMs || !reply || result.drill) return [];
	const isRecent = (at: number, now: number) => hasHappened(at, now) && now - at < periodMs;
	const isTaken = (rehearsals: Rehearsals | undefined, now: number) =>
		rehearsals !== undefined && isRecent(rehearsals.startedAt, now);
	const cell = rehearsalsCell(chain, node);
	if (isTaken(valueOf(state.cells, cell), state.now)) return [];

	const health = valueOf(state.cells, healthCell(chain, node));
	const idle = rows.filter((row) => {
		if (result.attempts.some(({ provider }) => provider === row.name)) return false;
		const answeredAt = health?.rows.find((one) => isSameRow(one, row))?.answeredAt ?? -Infinity;
		// An answer to the last rehearsal does not excuse a row from the next.
		const rehearsedAt = lastRehearsal(state.cells, { chain, node }, row)?.at ?? -Infinity;
		return answeredAt <= rehearsedAt || !isRecent(answeredAt, state.now);
	});
	if (idle.length === 0) return [];

	const { before, now } = await store.update(cell, (rehearsals, now) => {
		if (isTaken(rehearsals, now)) return rehearsals;
		const kept = rehearsals?.rows.filter((last) => rows.some((row) => isSameRow(row, last)));
		return { startedAt: now, rows: kept ?? [] };
	});
	return isTaken(before, now) ? [] : idle;
}
