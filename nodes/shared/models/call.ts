/** One call of a row, whether it speaks HTTP or is a connected model. */

import { yieldIfLong } from '../base/yieldIfBusy';
import { stopTextsOf, type Prompt } from '../chat/conversation';
import type { Failure } from '../chat/failures';
import type { CallOptions, FinalEvent, Listener, ModelEvent, Reply, Tokens } from '../chat/model';
import { scrubMessage } from '../outbound/secrets';
import { historyFor, withSystemInFirstMessage } from '../protocols/history';
import type { UnlessRefused } from '../protocols/protocol';
import { PROGRESS, textDelta } from '../protocols/streamAccumulator';
import { withEarlierLoops } from '../protocols/tools/earlierLoops';
import { fitTools } from '../protocols/tools/fitTools';
import { forModel, type ToolRules } from '../protocols/tools/toolRules';
import type { Received } from './errors/diagnose';
import type { OptionalParams } from './optionalParams';
import { readReply, type Sent } from './readReply';
import { cutAtStop } from './text/stopTexts';
import { VisibleText } from './text/visibleText';
import { brokenToolChoice, toolChoiceOf, withToolChoiceInWords } from './toolChoice';

/** What came back. `size` tells a usual reply from one that is slow to read. */
export type Outcome = Received & { size?: number; brokeOff?: Failure };

/** A failure if there is no reply to read. */
export type Sending = Promise<Outcome | Failure>;

/** How one prompt will be sent, and how its reply is to be read. It is all that differs between kinds of row. */
export interface Exchange extends Omit<Sent, 'prompt'> {
	model: string;
	optional: OptionalParams;
	toolRules: ToolRules;
	/** Hidden in error messages. */
	secrets: string[];
	send(prompt: Prompt, listener: Listener): Sending;
}

/** Says in the conversation what the model refuses as a parameter or a role. */
function reworded(original: Prompt, unlessRefused: UnlessRefused): Prompt {
	const toolChoice = toolChoiceOf(original);
	let prompt: Prompt = { ...original, toolChoice };
	if (toolChoice && !unlessRefused('toolChoice', toolChoice)) {
		prompt = withToolChoiceInWords(prompt, toolChoice);
	}
	const lacksSystemRole = prompt.system && !unlessRefused('systemRole', true);
	return lacksSystemRole ? withSystemInFirstMessage(prompt) : prompt;
}

/** A message that has lost a call cannot go back with its signatures. */
function withOneCall({ params }: Prompt, reply: Reply): Reply {
	if (params?.parallelToolCalls !== false || reply.toolCalls.length < 2) return reply;
	return { ...reply, toolCalls: reply.toolCalls.slice(0, 1), native: undefined };
}

/** Rewords the prompt, sends it, hides what may not be shown, reads the reply and scrubs a failure. */
export async function call(
	exchange: Exchange,
	prompt: Prompt,
	{ signal, isWatched, onEvent }: CallOptions,
): Promise<FinalEvent> {
	const { keys, secrets, optional } = exchange;
	const { unlessRefused } = optional;
	const toolRules = forModel(exchange.model, exchange.toolRules);
	// The provider's cache holds a conversation only while the model's earlier reasoning stays in it.
	const keepsEarlierReasoning = prompt.reuse === 'all' && !optional.omits('nativeMessages');
	const history = withEarlierLoops(
		prompt,
		keepsEarlierReasoning && toolRules.takesEarlierReasoning === true,
	);
	const messages = historyFor(exchange.origin, history.messages, unlessRefused);
	const fitted = fitTools({ ...prompt, messages }, toolRules, unlessRefused);
	const shown = isWatched ? new VisibleText(keys, prompt) : undefined;
	let tokens: Tokens = { input: 0, output: 0 };
	let ownError: Error | undefined;

	function report(latest = tokens): void {
		const { input, output, costUsd } = tokens;
		tokens = latest;
		if (input === latest.input && output === latest.output && costUsd === latest.costUsd) return;
		onEvent({ type: 'usage', tokens });
	}

	function passOn(event: ModelEvent): void {
		try {
			if (event.type === 'usage') report(event.tokens);
			else if (event.type === 'text-delta' && shown)
				onEvent(textDelta(shown.push(event.text)) ?? PROGRESS);
			else onEvent(event);
		} catch (error) {
			throw (ownError = error as Error);
		}
	}

	function failed(failure: Failure, modelId?: string): FinalEvent {
		const message = scrubMessage(failure.message, secrets);
		return { type: 'error', failure: { ...failure, message }, modelId, tokens };
	}

	const outcome = await exchange.send(reworded(fitted.prompt, unlessRefused), {
		signal,
		onEvent: passOn,
	});
	// `send` has taken it for a broken connection, but it is not the row's fault.
	if (ownError) throw ownError;
	if ('reason' in outcome) return failed(outcome);

	const sent = { ...exchange, prompt: { ...prompt, tools: fitted.prompt.tools } };
	const reading = await yieldIfLong(outcome.size ?? 0, () => readReply(outcome, sent));
	report(reading.tokens);
	const { modelId } = reading;
	if (outcome.brokeOff) return failed(outcome.brokeOff, modelId);
	if (reading.type === 'error') {
		const failure = optional.withRemedy(reading.failure, outcome.status, exchange.limit?.tokens);
		return failed(failure, modelId);
	}
	optional.rememberRefusals();

	// Servers may ignore stop texts and what is asked about tools, so the reply is held to them too.
	const reply = withOneCall(prompt, cutAtStop(reading.reply, stopTextsOf(prompt)));
	const failure = brokenToolChoice(fitted.prompt, reply);
	if (failure) return failed(failure, modelId);
	const toolCalls = reply.toolCalls.map(fitted.restore);
	// Only a reply that calls tools is ever sent back with its signatures.
	const follows = toolCalls.length > 0 ? history.digest?.() : undefined;
	const native = reply.native && { ...reply.native, follows };
	return { ...reading, reply: { ...reply, toolCalls, ...(native && { native }) } };
}
