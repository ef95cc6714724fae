import { sumBy } from '../../base/collections';
import { FAILURES } from '../../chat/failures';
import { DRILL, type Model, type Row } from '../../chat/model';
import type { Denial } from '../denial';
import { admit } from './admit';
import { attempt, type AttemptResult } from './attempt';
import type { Permit } from '../breaker/breaker';
import { loadModel, LOOK_AHEAD_MS } from './loadModel';
import { nextStep, repairPrompt, type Halt, type Setback } from './nextStep';
import type { Run } from '../run';
import type { RowState } from './schedule';

/** After so many poor replies in a row, a repair is not worth its time while another row may answer. */
const HOPELESS_REPLIES = 3;

export type Answer = Extract<AttemptResult, { type: 'ok' }> & {
	row: Row;
	model: Model;
	permit: Permit;
};

async function modelFor(
	{ request, deps }: Run,
	row: Row,
	limitMs: number,
): Promise<Model | Denial> {
	if (request.policy.simulateFailure.includes(row.name)) return DRILL;
	const model = await loadModel(row, limitMs, deps);
	if ('problem' in model) return { reason: 'not_configured', message: model.problem };
	const fileProblem = model.fileProblem?.(request.prompt);
	return fileProblem ? { reason: 'unsupported_file', message: fileProblem } : model;
}

/** Whether one of these rows could be called now. It loads credentials, so ask only when it matters. */
async function anyCallable(run: Run, states: RowState[]): Promise<boolean> {
	const { request, deadline, budgets, breaker } = run;
	for (const { row, getsFullTimeout } of states) {
		// A row that was already cut for being slow is no reason to cut another.
		if (getsFullTimeout) continue;
		const model = await modelFor(run, row, Math.min(LOOK_AHEAD_MS, deadline.remainingMs / 10));
		if ('reason' in model || model === DRILL || !breaker.isCallable(model.circuitKey)) continue;
		if (!budgets.denialFor({ row, model, prompt: request.prompt })) return true;
	}
	return false;
}

/** Calls one row, with its resends and repairs, until it answers or one of those `behind` it is due. */
export async function askRow(
	run: Run,
	{ row, status, getsFullTimeout, corrections }: RowState,
	behind: RowState[],
): Promise<Answer | Setback | Halt> {
	const { request, deps, deadline, breaker, log } = run;
	const { policy } = request;
	const skip = (denial: Denial): Setback => {
		log.skipped(row, denial);
		return denial.setback ?? { type: 'drop' };
	};
	const model = await modelFor(run, row, deadline.share(row.timeoutMs));
	if ('reason' in model) return skip(model);
	const warning = model.warning?.(request.prompt);
	if (warning) log.warnings.push(`${row.name}: ${warning}`);
	const memory = deps.memories.of(policy.chainName, model.circuitKey);
	const hasBackup = () => anyCallable(run, behind);
	const reserveMs = sumBy(behind, (one) =>
		one.status.type === 'deferred' ? one.row.timeoutMs : 0,
	);

	for (;;) {
		const { omit, repair: prompt = request.prompt } = corrections;
		const call = { row, model, memory, prompt, status, getsFullTimeout, hasBackup, reserveMs };
		const admission = await admit(run, call);
		if ('reason' in admission) return skip(admission);
		const { permit, slot } = admission;
		const result = await breaker.execute(permit, () => attempt(run, call, slot, omit));
		if (result.type === 'ok') {
			memory.answeredAt = deps.clock.now();
			memory.poorReplies = 0;
			return { ...result, row, model, permit };
		}

		const { failure, text } = result;
		const step = nextStep(failure, corrections, policy, run.output.hasForwarded);
		if (step.type === 'rateLimited') memory.limiter.refused(step.waitMs);
		if (FAILURES[failure.reason].retry === 'repair') memory.poorReplies += 1;
		await run.failures.record(permit, failure, memory);
		deps.signal?.throwIfAborted();
		await run.budgets.reservations.settle();

		if (step.type === 'resend') {
			omit.push(step.without);
			log.warnings.push(`${row.name}: ${step.without.warning}`);
		} else if (step.type === 'repair') {
			corrections.repairsLeft -= 1;
			corrections.repair = repairPrompt(request.prompt, text, failure);
			const isHopeless = memory.poorReplies >= HOPELESS_REPLIES && !getsFullTimeout;
			if (isHopeless && (await hasBackup())) return { type: 'defer' };
		} else {
			corrections.repair = undefined;
			return step.type === 'retry' && breaker.isDown(model.circuitKey) ? { type: 'drop' } : step;
		}
	}
}
