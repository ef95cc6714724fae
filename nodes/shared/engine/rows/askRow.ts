import { FAILURES } from '../../chat/failures';
import type { Model, Row } from '../../chat/model';
import { admit, type Position } from './admit';
import { attempt, type AttemptResult } from './attempt';
import type { Permit } from '../breaker/breaker';
import { loadModel } from './loadModel';
import { nextStep, repairPrompt, type Halt, type Setback } from './nextStep';
import type { Run } from '../run';
import type { RowState } from './schedule';
import { startTimer } from './startTimer';

/** After so many poor replies in a row, a repair is not worth its time while another row may answer. */
const HOPELESS_REPLIES = 3;

export type Answer = Extract<AttemptResult, { type: 'ok' }> & {
	row: Row;
	model: Model;
	permit: Permit;
};

/** Calls one row, with its resends and repairs, until it answers or the next row is due. */
export async function askRow(
	run: Run,
	{ row, corrections }: RowState,
	position: Position,
): Promise<Answer | Setback | Halt> {
	const { request, deps, deadline, breaker, log } = run;
	const { policy } = request;
	const { hasBackup, getsFullTimeout } = position;
	const model = await loadModel(row, policy, deadline.share(row.timeoutMs), deps);
	if ('problem' in model) {
		log.skipped(row, 'not_configured', model.problem);
		return { type: 'drop' };
	}
	const fileProblem = model.fileProblem?.(request.prompt);
	if (fileProblem) {
		log.skipped(row, 'unsupported_file', fileProblem);
		return { type: 'drop' };
	}
	if (model.warning) log.warnings.push(`${row.name}: ${model.warning}`);
	const memory = deps.memories.of(policy.chainName, model.circuitKey);
	const { limiter, speed } = memory;

	for (;;) {
		const { omit, repair: prompt = request.prompt } = corrections;
		const admission = await admit(run, { row, model, prompt, limiter }, position);
		if (admission.type !== 'admitted') return admission;
		const { permit, slot } = admission;

		const result = await breaker.execute(permit, async () =>
			attempt(run, {
				row,
				model,
				prompt,
				omit,
				...(await startTimer(run, { row, model, prompt, speed }, position)),
				onResponse: ({ status, rateLimits }) => limiter.observe(slot, status, rateLimits),
			}),
		);
		if (result.type === 'ok') {
			memory.answeredAt = deps.clock.now();
			memory.poorReplies = 0;
			return { ...result, row, model, permit };
		}

		const { failure, text } = result;
		const step = nextStep(failure, corrections, policy, run.output.hasForwarded);
		if (step.type === 'rateLimited') limiter.refused(step.waitMs);
		if (FAILURES[failure.reason].retry === 'repair') memory.poorReplies += 1;
		await run.failures.record(permit, failure, memory);
		deps.signal?.throwIfAborted();
		await run.budgets.settleAtOnce();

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
