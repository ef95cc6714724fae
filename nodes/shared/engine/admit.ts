import type { Permit } from './breaker/breaker';
import type { Model } from '../chat/model';
import type { RowState, Step } from './nextStep';
import type { Turn } from './pacing/pacer';
import { patienceMs, waitTurn } from './pacing/waitTurn';
import type { Run } from './run';

/** Where a row stands in its round. */
export interface Position {
	/** Whether a callable row comes after this one. */
	isFollowed: () => Promise<boolean>;
	/** The time to leave for rows that were cut early, and are to be asked again. */
	reserveMs: number;
	/** Whether the row may be probed before its cooldown ends. */
	early?: boolean;
	/** Whether nothing is left but to queue for this row. */
	isQueueing?: boolean;
}

export type Admission = { type: 'admitted'; permit: Permit; turn: Turn } | Step;

/** All that may stand between a row and a call: the deadline, its budget, its rate limit, its circuit. */
export async function admit(
	run: Run,
	{ row, isLastResort }: RowState,
	{ circuitKey }: Model,
	{ early = false, isQueueing = false }: Position,
): Promise<Admission> {
	const { breaker, deadline, log, policy } = run;
	if (!deadline.leavesTimeAfter(0)) {
		const message = 'The total timeout (totalTimeoutSeconds) ran out before its turn.';
		log.skipped(row, 'budget_exhausted', message);
		return { type: 'drop' };
	}
	const overBudget = run.budgets.refusalFor(row);
	if (overBudget) {
		log.skipped(row, 'over_budget', overBudget.message, overBudget.retryAt);
		return { type: 'drop' };
	}

	const id = { key: circuitKey, provider: row.name, model: row.model };
	const callMs = Math.min(row.timeoutMs, deadline.remainingMs);
	const permit = await breaker.acquirePermission(id, callMs, { early, isLastResort });
	const { pacer } = run.histories.of(policy.chainName, circuitKey);
	if (permit.type === 'denied') {
		log.skipped(row, 'circuit_open', permit.message, permit.retryAt);
		if (permit.next.type !== 'wait') return permit.next;
		pacer.hold(permit.next.waitMs);
	}

	const waitedBefore = run.waitedMs;
	const limitMs = Math.min(patienceMs(run), isQueueing ? Infinity : (row.maxWaitMs ?? 0));
	const turn = await breaker.releasingOnAbort(permit, () =>
		waitTurn(run, { row, circuitKey, pacer }, limitMs, isQueueing),
	);
	if (turn && permit.type === 'granted' && run.waitedMs === waitedBefore) {
		return { type: 'admitted', permit, turn };
	}
	if (!turn) {
		if (permit.type === 'granted') await breaker.record(permit, { type: 'ignored' });
		const message = 'The row is waiting out a rate limit.';
		log.skipped(row, 'circuit_open', message, breaker.now + pacer.waitMs);
		return isQueueing ? { type: 'drop' } : { type: 'wait', waitMs: pacer.waitMs };
	}

	// The wait may have been long, so the circuit is asked again.
	const renewed = await breaker.acquirePermission(id, callMs, { early, isLastResort });
	if (renewed.type === 'granted') return { type: 'admitted', permit: renewed, turn };
	pacer.giveBack();
	log.skipped(row, 'circuit_open', renewed.message, renewed.retryAt);
	return renewed.next;
}
