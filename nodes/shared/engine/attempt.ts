import { TIMED_OUT, within } from '../base/clock';
import { messageOf, seconds } from '../base/text';
import type { Prompt } from './conversation';
import type { AttemptTimeout } from './deadline';
import type { Failure, UnsupportedParam } from './failures';
import type { FinalEvent, Model, Reply, Row } from './model';
import type { Run } from './run';
import { validateReply } from './validation/validate';

export type AttemptResult =
	| { type: 'ok'; reply: Reply; parsed: unknown; modelId: string }
	/** `text` is what the model wrote, to quote in a repair. */
	| { type: 'failed'; failure: Failure; text: string };

export interface Call {
	row: Row;
	model: Model;
	prompt: Prompt;
	omit: readonly UnsupportedParam[];
	timeout: AttemptTimeout;
}

const failed = (failure: Failure, text = ''): AttemptResult => ({ type: 'failed', failure, text });

const timedOut = ({ ms, limit, isFair }: AttemptTimeout): Failure => ({
	reason: 'timeout',
	message: `No whole reply came within ${seconds(ms)}, which is ${limit}. Raise it if the model needs longer.`,
	...(!isFair && { outcome: 'ignored' }),
});

const SLOW_VALIDATE: Failure = {
	reason: 'timeout',
	message: 'The model answered, but the validate function did not finish within the timeout.',
	outcome: 'success',
};

const unforeseen = (error: unknown): Failure => ({
	reason: 'internal_error',
	message: `Something unforeseen went wrong: ${messageOf(error)}. Please report it.`,
});

/** One call and its validation, under one timer. It throws only when the request is aborted. */
export async function attempt(run: Run, call: Call): Promise<AttemptResult> {
	const { row, model, prompt, omit, timeout } = call;
	const startedAt = run.clock.now();
	let httpStatus: number | null = null;
	let final: FinalEvent | undefined;

	async function callAndValidate(signal: AbortSignal): Promise<AttemptResult> {
		for await (const event of model.stream(prompt, { signal, omit })) {
			if (event.type === 'response') httpStatus = event.status;
			else if (event.type === 'finish' || event.type === 'error') final = event;
		}
		if (final?.type !== 'finish') return failed(final?.failure ?? unforeseen('no reply came'));
		const { reply, modelId } = final;
		const verdict = await validateReply(reply, run.rules, prompt.tools);
		if ('failure' in verdict) return failed(verdict.failure, reply.text);
		return { type: 'ok', reply, parsed: verdict.parsed, modelId: modelId || row.model };
	}

	const finished = await within(timeout.ms, run, (signal) =>
		callAndValidate(signal).catch((error: unknown) => failed(unforeseen(error))),
	);
	const result =
		finished === TIMED_OUT ? failed(final ? SLOW_VALIDATE : timedOut(timeout)) : finished;
	run.log.called(row, {
		httpStatus,
		modelId: final?.modelId,
		tokens: final?.tokens,
		latencyMs: run.clock.now() - startedAt,
		failure: result.type === 'failed' ? result.failure : undefined,
	});
	return result;
}
