import { hasHappened } from '../base/clock';
import type { Row } from '../chat/model';
import { valueOf } from '../engine/cells';
import type { ChainResponse } from '../engine/response';
import type { ResolvedRequest } from '../engine/resolvedRequest';
import { nodeKeyOf, type Origin, type Store } from '../engine/store';
import type { NodeHealth } from '../health/health';
import { healthCell } from '../health/record';

/**
 * The rows that this request is to be rehearsed on. For each node, one request in each period wins,
 * across all workers. The others get none, and seldom call the store.
 */
export async function claimRehearsal(
	{ policy, rows }: ResolvedRequest,
	{ result, reply, state }: ChainResponse,
	store: Store,
	origin: Origin,
): Promise<Row[]> {
	const { chainName, rehearseEveryMs: periodMs } = policy;
	// Only a request that some row has just answered is known to be fair to the others.
	if (!periodMs || !reply || result.drill) return [];
	const isRecent = (now: number, at = -Infinity) => hasHappened(at, now) && now - at < periodMs;
	const cell = healthCell(chainName, nodeKeyOf(origin));
	const health = valueOf(state.cells, cell);
	if (isRecent(state.now, health?.rehearsedAt)) return [];

	const idle = rows.filter(({ name, model }) => {
		if (result.attempts.some(({ provider }) => provider === name)) return false;
		const known = health?.rows.find((row) => row.name === name && row.model === model);
		const { answeredAt = -Infinity, lastRehearsal } = known ?? {};
		// An answer to the last rehearsal does not excuse a row from the next.
		return answeredAt <= (lastRehearsal?.at ?? -Infinity) || !isRecent(state.now, answeredAt);
	});
	if (idle.length === 0) return [];

	const claimed = (node: NodeHealth | undefined, now: number) =>
		!node || isRecent(now, node.rehearsedAt) ? node : { ...node, rehearsedAt: now };
	const { before, after } = await store.update(cell, claimed);
	return after === before ? [] : idle;
}
