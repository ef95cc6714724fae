/** One call of a row, whether it speaks HTTP or is a connected model. */

import { yieldIfLong } from '../base/yieldIfBusy';
import { stopTextsOf, type Prompt } from '../chat/conversation';
import { FAILURES, type Failure } from '../chat/failures';
import type { CallOptions, FinalEvent, ModelEvent, Tokens } from '../chat/model';
import { scrubMessage } from '../outbound/secrets';
import { historyFor, withSystemInFirstMessage } from '../protocols/history';
import type { UnlessRefused } from '../protocols/protocol';
import { PROGRESS, textDelta } from '../protocols/streamAccumulator';
import type { Diagnosis, Received } from './errors/diagnose';
import { OptionalParams } from './optionalParams';
import { readReply, type Sent } from './readReply';
import { cutAtStop, TextBeforeStop } from './text/stopTexts';
import { VisibleText } from './text/visibleText';
import { brokenToolChoice, toolChoiceOf, withToolChoiceInWords } from './toolChoice';

/** What came back. `size` tells a usual reply from one that is slow to read. */
export type Outcome = Received & { size?: number; brokeOff?: Failure };

/** Yields what happens during a call. It returns a failure if there is no reply to read. */
export type Sending = AsyncGenerator<Exclude<ModelEvent, FinalEvent>, Outcome | Failure>;

/** How one prompt will be sent, and how its reply is to be read. */
export interface Exchange extends Pick<Sent, 'reader' | 'origin' | 'limit'> {
	send(prompt: Prompt, signal: AbortSignal): Sending;
}

/** All that differs between kinds of row. */
export interface Transport extends Pick<Sent, 'vendor' | 'keys'> {
	/** The key under which refused parameters are remembered. */
	id: string;
	/** Hidden in error messages. */
	secrets: string[];
	prepare(prompt: Prompt, unlessRefused: UnlessRefused): Exchange;
}

/** Says in the conversation what the model refuses as a parameter or a role. */
function reworded(original: Prompt, origin: string, unlessRefused: UnlessRefused): Prompt {
	const messages = historyFor(origin, original.messages, unlessRefused);
	const toolChoice = toolChoiceOf(original);
	let prompt: Prompt = { ...original, messages, toolChoice };
	if (toolChoice && !unlessRefused('toolChoice', toolChoice)) {
		prompt = withToolChoiceInWords(prompt, toolChoice);
	}
	const lacksSystemRole = prompt.system && !unlessRefused('systemRole', true);
	return lacksSystemRole ? withSystemInFirstMessage(prompt) : prompt;
}

/** Returns a function that gives, for each piece of raw text, what may be shown now. */
function textFilter(prompt: Prompt, keys: string[]): (text: string) => string {
	const visible = new VisibleText(keys, prompt);
	const beforeStop = new TextBeforeStop(stopTextsOf(prompt));
	return (text) => beforeStop.push(visible.push(text));
}

/** Servers may ignore both, so they are applied to the reply as well. */
function enforceStopAndToolChoice(
	prompt: Prompt,
	finish: Extract<FinalEvent, { type: 'finish' }>,
): FinalEvent {
	const { reply: whole, ...usage } = finish;
	const reply = cutAtStop(whole, stopTextsOf(prompt));
	const failure = brokenToolChoice(prompt, reply);
	return failure ? { ...usage, type: 'error', failure } : { ...usage, reply };
}

/** Adds the parameter to go without, if the failure is about one. That is no fault of the row. */
function withRefusedParam(diagnosis: Diagnosis, status: number, optional: OptionalParams): Failure {
	const { objection, ...failure } = diagnosis;
	if (FAILURES[failure.reason].outcome === 'success') {
		if (status < 300) optional.rememberRefusals();
		return failure;
	}
	const { message } = failure;
	const unsupported = optional.unsupportedIn({ status, message, objection });
	return unsupported ? { reason: 'bad_request', message, unsupported } : failure;
}

const isSameUsage = (a: Tokens, b: Tokens): boolean =>
	a.input === b.input && a.output === b.output && a.costUsd === b.costUsd;

/** Rewords the prompt, sends it, hides what may not be shown, reads the reply and scrubs a failure. */
export async function* call(
	transport: Transport,
	prompt: Prompt,
	{ signal, omit, isWatched }: CallOptions,
): AsyncGenerator<ModelEvent, void, void> {
	const { id, vendor, keys, secrets } = transport;
	const optional = new OptionalParams(id, omit);
	const exchange = transport.prepare(prompt, optional.unlessRefused);
	const sending = exchange.send(reworded(prompt, exchange.origin, optional.unlessRefused), signal);
	const shown = isWatched ? textFilter(prompt, keys) : undefined;
	let tokens: Tokens = { input: 0, output: 0 };

	function* report(latest = tokens): Generator<ModelEvent> {
		if (isSameUsage(latest, tokens)) return;
		tokens = latest;
		yield { type: 'usage', tokens };
	}

	function failed(failure: Failure, modelId?: string): FinalEvent {
		const message = scrubMessage(failure.message, secrets);
		return { type: 'error', failure: { ...failure, message }, modelId, tokens };
	}

	let step;
	try {
		while (!(step = await sending.next()).done) {
			const event = step.value;
			if (event.type === 'usage') yield* report(event.tokens);
			else if (event.type === 'text-delta' && shown) yield textDelta(shown(event.text)) ?? PROGRESS;
			else yield event;
		}
	} finally {
		// If our reader leaves early, this closes the socket.
		await (sending as AsyncIterator<unknown>).return?.();
	}
	const outcome = step.value;
	if ('reason' in outcome) return yield failed(outcome);

	const sent = { ...exchange, prompt, vendor, keys };
	const reading = await yieldIfLong(outcome.size ?? 0, () => readReply(outcome, sent));
	yield* report(reading.tokens);
	if (outcome.brokeOff) {
		yield failed(outcome.brokeOff, reading.modelId);
	} else if (reading.type === 'error') {
		yield failed(withRefusedParam(reading.failure, outcome.status, optional), reading.modelId);
	} else {
		optional.rememberRefusals();
		yield enforceStopAndToolChoice(prompt, reading);
	}
}
