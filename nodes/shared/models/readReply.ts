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
import { stopped, type OutputLimit } from './stopped';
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

function toReply({ text, toolCalls, native, stopText }: Content, sent: Sent): Reply | Diagnosis {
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
			vendorId: asString(vendorId) || undefined,
			name: scrubbed(asString(name)),
			input: input && !isDeeperThan(DEEPEST_ARGUMENTS, input) ? scrubbed(input) : undefined,
		})),
		...(toolCalls.length > 0 && { native: { origin, data: native } }),
		...(stopText && { stopText }),
	};
}

/** On its Responses route, llama.cpp calls an answer completed even if the limit cut it off. */
const hiddenCut = ({ json }: Received, { output }: Tokens, limit?: OutputLimit) =>
	asObject(json).status === 'completed' && output === limit?.tokens
		? 'length, though called completed'
		: undefined;

/** An answer that has not ended well counts only if the caller's own output limit cut it off. */
function readUnfinished(
	text: string,
	ending: string,
	sent: Sent,
	tokens: Tokens,
): Reply | Diagnosis {
	const { prompt, limit, keys } = sent;
	const failure = stopped(ending, tokens.output, { hasTools: prompt.tools.length > 0, limit });
	if (failure.reason !== 'truncated' || !limit) return failure;
	if (prompt.acceptsCut && limit.isCallers && (text !== '' || limit.tokens < SMALL_LIMIT)) {
		// A tool call may be half written, so none is kept.
		return { text: scrubAnswer(text, keys), toolCalls: [], isCut: true };
	}
	return { ...failure, isCutByThinking: text.length < limit.tokens * FEWEST_LETTERS_PER_TOKEN };
}

function readAnswer(received: Received, sent: Sent, tokens: Tokens): Reply | Diagnosis {
	const { prompt, vendor } = sent;
	const content =
		diagnose(received, vendor, prompt) ??
		sent.reader.readReply(asObject(received.json)) ??
		unreadable(received, vendor);
	if ('reason' in content) return content;

	const text = withoutControlTokens(withoutReasoning(content.text, prompt));
	const isText = content.toolCalls.length === 0;
	const ending = content.ending || (isText && hiddenCut(received, tokens, sent.limit));
	if (ending) return readUnfinished(text, ending, sent, tokens);
	if (!isText) return toReply({ ...content, text }, sent);

	// No model wrote a text for which no tokens were counted.
	const error = tokens.output === 0 ? errorInText(text) : undefined;
	const fault = error
		? diagnose({ ...received, json: { error } }, vendor, prompt)
		: toolCallInText(text, prompt);
	return fault ?? toReply({ ...content, text }, sent);
}

/** Gives a verdict on anything that a server may send. */
export function readReply(received: Received, sent: Sent): Reading {
	const { keys, prompt } = sent;
	const body = asObject(received.json);
	const modelId = clip(scrubAnswer(asString(body.model ?? body.modelVersion), keys), 200);
	const tokens = sent.reader.readUsage(body);
	const reply = readAnswer(received, sent, tokens);
	if ('reason' in reply) return { type: 'error', failure: reply, modelId, tokens };
	const failure = promptWasCut(prompt, tokens);
	if (failure) return { type: 'error', failure, modelId, tokens };
	return { type: 'finish', reply, modelId, tokens };
}
