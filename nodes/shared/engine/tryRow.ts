import { attempt, type AttemptResult } from './attempt';
import type { Permit } from './breaker/breaker';
import { loadModel } from './loadModel';
import type { Model, Row } from './model';
import { nextStep, outcomeOf, repairPrompt, type RowState, type Step } from './nextStep';
import type { Run } from './run';

export type Answer = Extract<AttemptResult, { type: 'ok' }> & {
	row: Row;
	model: Model;
	permit: Permit;
};

export interface Position {
	/** Whether a callable row comes after this one. */
	isFollowed: () => Promise<boolean>;
	/** Whether the row may be probed before its cooldown ends. */
	early?: boolean;
}

/** Calls one row, with its resends and repairs, until it answers or the next row is due. */
export async function tryRow(
	run: Run,
	state: RowState,
	{ isFollowed, early = false }: Position,
): Promise<Answer | Step> {
	const { row, omit } = state;
	const { breaker, deadline, log, policy } = run;
	const model = await loadModel(run, row, deadline.share(row.timeoutMs));
	if ('problem' in model) {
		log.skipped(row, 'not_configured', model.problem);
		return { type: 'drop' };
	}
	const id = { key: model.circuitKey, provider: row.name, model: row.model };

	for (let { prompt } = run; ;) {
		if (!deadline.leavesTimeAfter(0)) {
			const message = 'The total timeout (totalTimeoutSeconds) ran out before its turn.';
			log.skipped(row, 'budget_exhausted', message);
			return { type: 'drop' };
		}
		const longestMs = Math.min(row.timeoutMs, deadline.remainingMs);
		const permit = await breaker.acquirePermission(id, longestMs, early);
		if (permit.type === 'denied') {
			const { message, retryAt, waitMs } = permit;
			log.skipped(row, 'circuit_open', message, retryAt);
			return waitMs === undefined ? { type: 'drop' } : { type: 'retry', waitMs };
		}

		const timeout = await deadline.attemptTimeout(row.timeoutMs, isFollowed);
		const call = { row, model, prompt, omit, timeout };
		const result = await breaker.execute(permit, () => attempt(run, call));
		if (result.type === 'ok') return { ...result, row, model, permit };
		await breaker.record(permit, outcomeOf(result.failure, policy));

		const step = nextStep(result.failure, state, policy);
		if (step.type === 'resend') {
			omit.push(step.without);
			log.warnings.push(`${row.name}: ${step.without.warning}`);
		} else if (step.type === 'repair') {
			state.repairsLeft -= 1;
			prompt = repairPrompt(run.prompt, result.text, result.failure);
		} else {
			const isBackoff = step.type === 'retry' && step.waitMs === undefined;
			return isBackoff && breaker.isOpen(id.key) ? { type: 'drop' } : step;
		}
	}
}
