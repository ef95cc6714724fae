import type { Prompt } from '../../chat/conversation';
import type { Model, Row } from '../../chat/model';
import type { Permit } from '../breaker/breaker';
import { RATE_LIMITED, type Denial } from '../breaker/denial';
import type { BudgetDenial } from '../budgets/denial';
import type { Limiter, Slot } from '../limits/limiter';
import { countCall } from '../limits/perMinute';
import type { Run } from '../run';
import type { RowState } from './schedule';
import type { Setback } from './nextStep';

/** Where a row stands in its round. */
export interface Position extends Pick<RowState, 'status' | 'getsFullTimeout'> {
	/** Whether a callable row comes after this one. */
	hasBackup: () => Promise<boolean>;
	/** The time to leave for rows that were cut early, and are to be asked again. */
	reserveMs: number;
}

const OUT_OF_TIME = 'The Timeout in Total ran out before this row was reached.';

/** All that may stand between a row and a call: the deadline, its circuit, its rate limit, its budgets. */
export async function admit(
	{ request, deps, deadline, budgets, breaker, log }: Run,
	{ row, model, prompt, limiter }: { row: Row; model: Model; prompt: Prompt; limiter: Limiter },
	position: Position,
): Promise<{ type: 'admitted'; permit: Permit; slot: Slot } | Setback> {
	if (deadline.longestWaitMs < 0) {
		log.skipped(row, 'budget_exhausted', OUT_OF_TIME);
		return { type: 'drop' };
	}
	const call = { row, url: model.url, prompt };
	const overBudget = ({ message, retryAt }: BudgetDenial): Setback => {
		log.skipped(row, 'over_budget', message, retryAt);
		return { type: 'drop' };
	};
	const spent = budgets.turnAway(call);
	if (spent) return overBudget(spent);

	const id = { key: model.circuitKey, provider: row.name, model: row.model };
	const skip = ({ message, retryAt, setback }: Denial) => {
		log.skipped(row, 'circuit_open', message, retryAt);
		return setback;
	};
	await breaker.refresh();
	const denial = breaker.denialFor(id, position);
	if (denial) return skip(denial);

	limiter.hold(breaker.rateLimitMs(id.key));
	// A rate-limited row is asked only when nothing is left but to queue for it.
	const isQueueing = position.status.type === 'limited';
	const { chainName } = request.policy;
	const count = () =>
		deadline.pausedFor(countCall(deps.store, chainName, id.key, row.requestsPerMinute));
	const { slot, waitedMs } = await limiter.reserve(
		{
			since: deadline.startedAt,
			longestWaitMs: Math.min(deadline.patienceMs, isQueueing ? Infinity : (row.maxWaitMs ?? 0)),
			isLastChance: isQueueing,
			count,
		},
		deps,
	);
	deadline.countWait(waitedMs);
	if (waitedMs > 0) breaker.invalidate();
	if (!slot) {
		const { waitMs } = limiter;
		log.skipped(row, 'circuit_open', RATE_LIMITED, breaker.now + waitMs);
		return isQueueing ? { type: 'drop' } : { type: 'rateLimited', waitMs };
	}

	// Only now, since much may have been spent while the request queued.
	const noRoom = await budgets.reserve(call, () => breaker.invalidate());
	if (noRoom) {
		limiter.giveBack();
		return overBudget(noRoom);
	}

	const permit = await breaker.acquire(id, Math.min(row.timeoutMs, deadline.remainingMs), position);
	if (permit.type === 'granted') return { type: 'admitted', permit, slot };
	limiter.giveBack();
	await budgets.settleAtOnce();
	return skip(permit);
}
