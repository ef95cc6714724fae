import { TIMED_OUT, within } from '../../base/clock';
import { messageOf } from '../../base/text';
import { FAILURES, type Failure, type UnsupportedParam } from '../../chat/failures';
import type { FinalEvent, ModelEvent, Reply, Tokens } from '../../chat/model';
import { Meter } from '../budgets/estimates';
import type { Run } from '../run';
import type { Ending } from '../speed/speedWatch';
import type { Slot } from '../limits/limiter';
import type { PlannedCall } from './admit';
import { CallTimer } from '../timeouts/callTimer';
import { needsWhole } from '../../validation/rules';
import { validateReply } from '../../validation/validate';

export type AttemptResult =
	| { type: 'ok'; reply: Reply; parsed: unknown; modelId: string }
	/** `text` is what the model wrote, to quote in a repair. */
	| { type: 'failed'; failure: Failure; text: string };

const failed = (failure: Failure, text = ''): AttemptResult => ({ type: 'failed', failure, text });

const SLOW_VALIDATE: Failure = {
	reason: 'timeout',
	message: 'The model answered, but the validate function did not finish within the timeout.',
	countsAs: 'success',
};

const STOPPED: Failure = {
	reason: 'stopped',
	message: 'The request was stopped during this call.',
};

const unforeseen = (error: unknown): Failure => ({
	reason: 'internal_error',
	message: `Something unforeseen went wrong: ${messageOf(error)}. Please report it.`,
});

/** One call and its validation, under one timer. It throws only if the request was stopped before it. */
export async function attempt(
	run: Run,
	call: PlannedCall,
	slot: Slot,
	omit: readonly UnsupportedParam[],
): Promise<AttemptResult> {
	const { request, deps, failures, output, log, budgets } = run;
	const { row, model } = call;
	const timer = await CallTimer.start(run, call);
	deps.signal?.throwIfAborted();
	const { clock } = deps;
	const { rules } = request;
	const prompt = output.begin(call.prompt, timer.holdsBack);
	const startedAt = clock.now();
	const takesAnyText = !needsWhole(rules);
	let httpStatus: number | null = null;
	let firstTokenMs: number | null = null;
	const meter = new Meter(prompt);
	let final: FinalEvent | undefined;

	function handle(event: ModelEvent): void {
		if (event.type === 'response') {
			httpStatus = event.status;
			call.memory.limiter.observe(slot, event.status, event.rateLimits);
		} else if (event.type === 'usage') {
			meter.report(event.tokens);
		} else {
			if (firstTokenMs === null) failures.confirmErrors();
			firstTokenMs ??= Math.round(clock.now() - startedAt);
			timer.progress(event);
			meter.see(event);
			if (event.type !== 'text-delta') return;
			if (takesAnyText) failures.confirmEmpties(model.circuitKey);
			output.push(event.text);
		}
	}

	async function callAndValidate(signal: AbortSignal): Promise<AttemptResult> {
		const onEvent = (event: ModelEvent) => {
			// An abandoned call may go on for a moment, and must not write into the next one's text.
			signal.throwIfAborted();
			handle(event);
		};
		const ending = await model.call(prompt, { signal, omit, onEvent, isWatched: output.isWatched });
		signal.throwIfAborted();
		final = ending;
		meter.report(final.tokens);
		if (final.type === 'error') return failed(final.failure);
		timer.end('answered');
		const { modelId } = final;
		const reply = output.complete(final.reply);
		if ('reason' in reply) return failed(reply);
		const verdict = await validateReply(reply, rules, prompt.tools);
		if ('failure' in verdict) return failed(verdict.failure, reply.text);
		// Signed thinking is bound to the messages before it. The next step of a tool loop will lack
		// the messages of a repair or a continuation, so the thinking that followed them is dropped.
		const native = prompt.messages === request.prompt.messages ? reply.native : undefined;
		return {
			type: 'ok',
			reply: { ...reply, native, tokens: meter.atEnd(reply) },
			parsed: verdict.parsed,
			modelId: modelId || row.model,
		};
	}

	/** A call that was cut short is billed if the model had begun, whatever its provider had reported by then. */
	function tokensUsed(ending: Ending): Tokens {
		if (final?.type === 'finish') return meter.atEnd(final.reply);
		const isAccepted = httpStatus !== null && httpStatus < 300;
		if (final) {
			const { reason } = final.failure;
			const hasBrokenOff =
				reason === 'network_error' || (meter.hasOutput && FAILURES[reason].countsAs !== 'success');
			return isAccepted && hasBrokenOff ? meter.atCut() : meter.atEnd();
		}
		// Silence is an outage on a stream, but usual where the whole reply comes at once.
		const mayBeAtWork = httpStatus === null && (ending === 'stopped' || row.stream === false);
		return isAccepted || mayBeAtWork ? meter.atCut() : meter.atEnd();
	}

	function end(ending: Ending, result: AttemptResult): AttemptResult {
		timer.end(ending);
		const failure = result.type === 'failed' && result.failure;
		log.attempts.push({
			attempt: {
				provider: row.name,
				model: final?.modelId || row.model,
				http_status: httpStatus,
				valid: !failure,
				...(failure && { fail_reason: failure.reason, message: failure.message }),
				latency_ms: Math.round(clock.now() - startedAt),
				first_token_ms: firstTokenMs,
			},
			usage: budgets.usageOf(call, tokensUsed(ending), final?.modelId),
		});
		return result;
	}

	const result = await within(
		() => timer.check(),
		deps,
		({ signal }) => callAndValidate(signal).catch((error: unknown) => failed(unforeseen(error))),
	).catch(() => undefined);
	if (!result) return end('stopped', failed(timer.end('stopped') ?? STOPPED));
	if (result === TIMED_OUT) return end('timedOut', failed(final ? SLOW_VALIDATE : timer.failure));
	return end(result.type === 'ok' ? 'answered' : 'failed', result);
}
