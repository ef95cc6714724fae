import { TIMED_OUT, within } from '../base/clock';
import { messageOf } from '../base/text';
import type { Prompt } from '../chat/conversation';
import type { Failure, UnsupportedParam } from '../chat/failures';
import type { FinalEvent, Model, ModelEvent, Reply, Row } from '../chat/model';
import type { Run } from './run';
import type { SilenceTimer } from './timeouts/silenceTimer';
import { needsWhole } from '../validation/rules';
import { validateReply } from '../validation/validate';

export type AttemptResult =
	/** `isSlow` means that the row is slow for everyone. */
	| { type: 'ok'; reply: Reply; parsed: unknown; modelId: string; isSlow: boolean }
	/** `text` is what the model wrote, to quote in a repair. */
	| { type: 'failed'; failure: Failure; text: string };

export interface Call {
	row: Row;
	model: Model;
	prompt: Prompt;
	omit: readonly UnsupportedParam[];
	timer: SilenceTimer;
	onResponse: (event: Extract<ModelEvent, { type: 'response' }>) => void;
}

const failed = (failure: Failure, text = ''): AttemptResult => ({ type: 'failed', failure, text });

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
	const { row, model, omit, timer } = call;
	const { clock, output } = run;
	const prompt = output.begin(call.prompt);
	const startedAt = clock.now();
	const takesAnyText = !needsWhole(run.rules);
	let httpStatus: number | null = null;
	let firstTokenMs: number | null = null;
	let final: FinalEvent | undefined;

	function handle(event: ModelEvent): void {
		if (event.type === 'response') {
			httpStatus = event.status;
			call.onResponse(event);
		} else if (event.type === 'finish' || event.type === 'error') {
			final = event;
		} else if (event.type !== 'usage') {
			if (firstTokenMs === null) run.blame.confirmErrors();
			firstTokenMs ??= clock.now() - startedAt;
			timer.progress(event);
			if (event.type !== 'text-delta') return;
			if (takesAnyText) run.blame.confirmEmpties(model.circuitKey);
			output.push(event.text);
		}
	}

	async function callAndValidate(signal: AbortSignal): Promise<AttemptResult> {
		for await (const event of model.stream(prompt, { signal, omit, isWatched: output.isWatched })) {
			// An abandoned call may go on for a moment, and must not write into the next one's text.
			if (signal.aborted) break;
			handle(event);
		}
		if (final?.type !== 'finish') return failed(final?.failure ?? unforeseen('no reply came'));
		const isSlow = timer.end('answered');
		const { modelId } = final;
		const reply = output.complete(final.reply);
		if ('reason' in reply) return failed(reply);
		const verdict = await validateReply(reply, run.rules, prompt.tools);
		if ('failure' in verdict) return failed(verdict.failure, reply.text);
		return { type: 'ok', reply, parsed: verdict.parsed, modelId: modelId || row.model, isSlow };
	}

	let finished;
	try {
		finished = await within(
			() => timer.check(),
			run,
			(signal) => callAndValidate(signal).catch((error: unknown) => failed(unforeseen(error))),
		);
	} finally {
		timer.end(finished === TIMED_OUT ? 'timedOut' : 'failed');
	}
	const result =
		finished === TIMED_OUT ? failed(final ? SLOW_VALIDATE : timer.failure()) : finished;
	run.log.called(row, {
		httpStatus,
		firstTokenMs,
		url: model.url,
		modelId: final?.modelId,
		tokens: final?.tokens,
		latencyMs: clock.now() - startedAt,
		failure: result.type === 'failed' ? result.failure : undefined,
	});
	return result;
}
