import type { Prompt } from '../../chat/conversation';
import type { Model, Row } from '../../chat/model';
import type { Permit } from '../breaker/breaker';
import { rateLimited } from '../breaker/denial';
import type { Denial } from '../denial';
import type { Slot } from '../limits/limiter';
import { countCall } from '../limits/perMinute';
import type { Run } from '../run';
import type { RowMemory } from './rowMemory';
import type { RowState } from './schedule';

/** A call that is about to be made, and where its row stands in the round. */
export interface PlannedCall extends Pick<RowState, 'status' | 'getsFullTimeout'> {
	row: Row;
	model: Model;
	memory: RowMemory;
	prompt: Prompt;
	/** Whether a callable row comes after this one. */
	hasBackup: () => Promise<boolean>;
	/** The time to leave for rows that were cut early, and are to be asked again. */
	reserveMs: number;
}

const OUT_OF_TIME: Denial = {
	reason: 'budget_exhausted',
	message: 'The Timeout in Total ran out before this row was reached.',
};

/** All that may stand between a row and a call: the deadline, its circuit, its rate limit, its budgets. */
export async function admit(
	{ request, deps, store, deadline, budgets, breaker }: Run,
	call: PlannedCall,
): Promise<{ permit: Permit; slot: Slot } | Denial> {
	const { row, model, memory, status, getsFullTimeout } = call;
	const { limiter } = memory;
	if (deadline.longestWaitMs < 0) return OUT_OF_TIME;
	const id = { key: model.circuitKey, provider: row.name, model: row.model };
	const denial = budgets.denialFor(call) ?? (await breaker.denialFor(id, getsFullTimeout));
	if (denial) return denial;

	limiter.hold(breaker.rateLimitMs(id.key));
	// A rate-limited row is asked only when nothing is left but to queue for it.
	const isQueueing = status.type === 'limited';
	const { slot, waitedMs } = await limiter.reserve(
		{
			since: deadline.startedAt,
			longestWaitMs: Math.min(deadline.patienceMs, isQueueing ? Infinity : (row.maxWaitMs ?? 0)),
			isLastChance: isQueueing,
			count: () => countCall(store, request.policy.chainName, id.key, row.requestsPerMinute),
		},
		deps,
	);
	deadline.countWait(waitedMs);
	if (waitedMs > 0) breaker.invalidate();
	if (!slot) {
		const limited = rateLimited(limiter.waitMs, breaker.now);
		return isQueueing ? { ...limited, setback: undefined } : limited;
	}

	// Only now, since much may have been spent while the request queued.
	const permit =
		(await budgets.reserve(call, () => breaker.invalidate())) ??
		(await breaker.acquire(id, Math.min(row.timeoutMs, deadline.remainingMs), getsFullTimeout));
	if (!('reason' in permit)) return { permit, slot };
	limiter.giveBack();
	await budgets.reservations.settle();
	return permit;
}
