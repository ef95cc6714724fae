import { randomUUID } from 'node:crypto';
import { asObject, asString, batchParser, hasMoreValuesThan, isDeeperThan } from '../base/json';
import { parseExactly, stringifyJson } from '../base/longNumber';
import { clip } from '../base/text';
import type { Prompt } from '../chat/conversation';
import type { FinalEvent, Reply, Tokens } from '../chat/model';
import { LIMITS } from '../options/limits';
import { scrubAnswer } from '../outbound/secrets';
import type { Content, Client } from '../protocols/protocol';
import { parseArguments } from '../protocols/toolArguments';
import { withoutControlTokens } from './text/controlTokens';
import { promptWasCut } from './cutPrompt';
import { diagnose, unreadable, type Diagnosis, type Received } from './errors/diagnose';
import { errorInText } from './errors/errorAsText';
import { stopped } from '../protocols/finishReasons';
import { isAtLimit, withCutExplained, type OutputLimit } from './outputLimit';
import { withoutReasoning } from './text/reasoning';
import { toolCallInText } from './text/toolCallAsText';

const DEEPEST_ARGUMENTS = 256;

/**
 * A caller that sets a lower limit chose it, and gets an empty cut as at OpenAI. Clients send this one
 * unasked, so if a model spends it on reasoning, the next row gets its turn.
 */
const SMALL_LIMIT = 1024;
/** Text has about four letters a token, so with fewer than this, most of the limit went into thinking. */
const FEWEST_LETTERS_PER_TOKEN = 2;

const HUGE_CALLS: Diagnosis = {
	reason: 'bad_response',
	message: `The tool calls are over the limit of ${LIMITS.values.toLocaleString('en')} values. Ask for less at a time.`,
	countsAs: 'success',
};

/** What must be known of a call to read its reply. */
export interface Sent {
	prompt: Prompt;
	reader: Pick<Client, 'readReply' | 'readUsage'>;
	/** Marks the messages that this row wrote, in this API's shape. */
	origin: string;
	limit?: OutputLimit;
	vendor: string;
	/** Hidden in the answer. */
	keys: string[];
}

/** A final event whose failure is not yet scrubbed. */
export type Reading = FinalEvent & { failure?: Diagnosis };

function toReply({ text, toolCalls, native, isCut }: Content, sent: Sent): Reply | Diagnosis {
	const { origin, keys } = sent;
	const parse = batchParser();
	const calls = toolCalls.map((call) => ({ ...call, input: parseArguments(call.input, parse) }));
	if (hasMoreValuesThan(LIMITS.values, calls)) return HUGE_CALLS;

	const scrubbed = <T>(value: T): T => parseExactly(scrubAnswer(stringifyJson(value), keys)) as T;
	return {
		text: scrubAnswer(text, keys),
		toolCalls: calls.map(({ vendorId, name, input }) => ({
			type: 'toolCall',
			id: `call_${randomUUID().replaceAll('-', '')}`,
			vendorId: vendorId || undefined,
			name: scrubbed(name),
			input: input && !isDeeperThan(DEEPEST_ARGUMENTS, input) ? scrubbed(input) : undefined,
		})),
		...(toolCalls.length > 0 && { native: { origin, data: native } }),
		...(isCut && { isCut }),
	};
}

/** Why a text that the server sent as a finished answer is none. */
function faultIn(
	text: string,
	received: Received,
	sent: Sent,
	tokens: Tokens,
): Diagnosis | undefined {
	if (isAtLimit(received, tokens, sent.limit))
		return stopped('truncated', 'completed, but at the limit');
	// No model wrote a text for which no tokens were counted.
	const error = tokens.output === 0 ? errorInText(text) : undefined;
	if (error)
		return diagnose({ ...received, json: { error } }, sent.vendor, Date.now(), sent.prompt);
	return toolCallInText(text, sent.prompt);
}

const answerIn = ({ text }: Content, { prompt }: Sent): string =>
	withoutControlTokens(withoutReasoning(text, prompt));

function readContent(received: Received, sent: Sent, tokens: Tokens): Content | Diagnosis {
	const content =
		diagnose(received, sent.vendor, Date.now(), sent.prompt) ??
		sent.reader.readReply(asObject(received.json), { hasTools: sent.prompt.tools.length > 0 }) ??
		unreadable(received, sent.vendor);
	if ('reason' in content) return withCutExplained(content, tokens, sent.limit);

	const text = answerIn(content, sent);
	const fault = content.toolCalls.length > 0 ? undefined : faultIn(text, received, sent, tokens);
	return fault ?? { ...content, text };
}

function textBeforeCut({ json }: Received, sent: Sent): string {
	const content = sent.reader.readReply(asObject(json), { hasTools: false, acceptsCut: true });
	return content && 'text' in content ? answerIn(content, sent) : '';
}

/** Whether an answer that was cut off would have had room with less thinking. */
export const isCutByThinking = (received: Received, sent: Sent): boolean =>
	textBeforeCut(received, sent).length < (sent.limit?.tokens ?? 0) * FEWEST_LETTERS_PER_TOKEN;

/** The text before the output limit, if any. A tool call may be half written, so none is kept. */
function readUpToCut(received: Received, sent: Sent): Content | undefined {
	const text = textBeforeCut(received, sent);
	const isAnswer = text.trim() !== '' || (sent.limit?.tokens ?? Infinity) < SMALL_LIMIT;
	return isAnswer ? { text, toolCalls: [], native: undefined, isCut: true } : undefined;
}

/** Gives a verdict on anything that a server may send. */
export function readReply(received: Received, sent: Sent): Reading {
	const { keys, prompt, limit } = sent;
	const body = asObject(received.json);
	const modelId = clip(scrubAnswer(asString(body.model ?? body.modelVersion), keys), 200);
	const tokens = sent.reader.readUsage(body);
	const whole = readContent(received, sent, tokens);
	const isCut = 'reason' in whole && whole.reason === 'truncated';
	const isCutAsAsked = isCut && prompt.acceptsCut && limit?.isCallers;
	const content = (isCutAsAsked && readUpToCut(received, sent)) || whole;
	const reply = 'reason' in content ? content : toReply(content, sent);
	if ('reason' in reply) return { type: 'error', failure: reply, modelId, tokens };
	const failure = promptWasCut(prompt, tokens);
	if (failure) return { type: 'error', failure, modelId, tokens };
	return { type: 'finish', reply, modelId, tokens };
}
