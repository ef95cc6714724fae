import { admit, type Position } from './admit';
import { attempt, type AttemptResult } from './attempt';
import type { Permit } from './breaker/breaker';
import { FAILURES } from '../chat/failures';
import { loadModel } from './loadModel';
import type { Model, Row } from '../chat/model';
import { nextStep, repairPrompt, type RowState, type Step } from './nextStep';
import type { RowHistory } from './rowHistory';
import type { Run } from './run';
import { SilenceTimer } from './timeouts/silenceTimer';

/** After so many poor replies in a row, a repair is not worth its time while another row may answer. */
const HOPELESS_REPLIES = 3;

export type Answer = Extract<AttemptResult, { type: 'ok' }> & {
	row: Row;
	model: Model;
	permit: Permit;
};

async function timerFor(
	run: Run,
	{ row, isLastResort, prompt = run.prompt }: RowState,
	{ latency }: RowHistory,
	{ isFollowed, reserveMs }: Position,
): Promise<SilenceTimer> {
	const { clock, deadline, policy } = run;
	const timeout = await deadline.attemptTimeout(row.timeoutMs, isFollowed, reserveMs);

	return new SilenceTimer(clock, deadline, {
		timeout,
		isFollowed,
		latency,
		silenceMs: row.timeoutMs,
		scale: latency.scaleFor(prompt),
		isAdaptive: policy.adaptiveTimeout && !isLastResort,
		cooldownMs: policy.cooldownMs,
	});
}

/** Calls one row, with its resends and repairs, until it answers or the next row is due. */
export async function tryRow(
	run: Run,
	state: RowState,
	position: Position,
): Promise<Answer | Step> {
	const { row, omit } = state;
	const { breaker, log, policy } = run;
	const model = await loadModel(run, row, run.deadline.share(row.timeoutMs));
	if ('problem' in model) {
		log.skipped(row, 'not_configured', model.problem);
		return { type: 'drop' };
	}
	if (model.warning) log.warnings.push(`${row.name}: ${model.warning}`);
	const history = run.histories.of(policy.chainName, model.circuitKey);

	for (;;) {
		const admission = await admit(run, state, model, position);
		if (admission.type !== 'admitted') return admission;
		const { permit, turn } = admission;

		const result = await breaker.execute(permit, async () =>
			attempt(run, {
				row,
				model,
				omit,
				prompt: state.prompt ?? run.prompt,
				timer: await timerFor(run, state, history, position),
				onResponse: ({ status, rateLimits }) => history.pacer.observe(turn, status, rateLimits),
			}),
		);
		if (result.type === 'ok') {
			history.answeredAt = run.clock.now();
			history.poorReplies = 0;
			return { ...result, row, model, permit };
		}
		const { failure, text } = result;
		const step = nextStep(failure, state, policy, run.output.hasForwarded);
		if (step.type === 'wait') history.pacer.limited(step.waitMs);
		if (FAILURES[failure.reason].retry === 'repair') history.poorReplies += 1;
		await run.blame.record(permit, failure, history);

		if (step.type === 'resend') {
			omit.push(step.without);
			log.warnings.push(`${row.name}: ${step.without.warning}`);
		} else if (step.type === 'repair') {
			state.repairsLeft -= 1;
			state.prompt = repairPrompt(run.prompt, text, failure);
			const isHopeless = history.poorReplies >= HOPELESS_REPLIES;
			if (isHopeless && (await position.isFollowed())) return { type: 'defer' };
		} else {
			state.prompt = undefined;
			const isShutOut = step.type === 'retry' && breaker.isDown(model.circuitKey);
			return isShutOut ? { type: 'drop' } : step;
		}
	}
}
