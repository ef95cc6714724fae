import { randomUUID } from 'node:crypto';
import { asObject, asString, hasMoreValuesThan, isDeeperThan } from '../base/json';
import { clip } from '../base/text';
import type { FinalEvent, Reply, Tokens } from '../chat/model';
import { LIMITS } from '../options/limits';
import { scrubAnswer } from '../outbound/secrets';
import type { Content, ApiFormat } from '../protocols/protocol';
import type { ProviderConfig } from './http/config';
import { withoutControlTokens } from './text/controlTokens';
import { diagnose, unreadable, type Diagnosis, type Received } from './errors/diagnose';
import { errorInText } from './errors/errorAsText';
import { stopped } from '../protocols/finishReasons';
import { isAtLimit, withCutExplained } from './outputLimit';
import { withoutReasoning } from './text/reasoning';
import { toolCallInText } from './text/toolCallAsText';

const DEEPEST_ARGUMENTS = 256;

const HUGE_CALLS: Diagnosis = {
	reason: 'bad_response',
	message: `The tool calls are over the limit of ${LIMITS.values.toLocaleString('en')} values. Ask for less at a time.`,
	outcome: 'success',
};

interface Sent {
	format: Pick<ApiFormat, 'read' | 'spent'>;
	config: Pick<ProviderConfig, 'vendor' | 'keys'>;
	origin: string;
	toolsOffered: boolean;
	acceptsCut?: boolean;
}

/** A final event whose failure is not yet scrubbed. */
export type Reading = FinalEvent & { failure?: Diagnosis };

function toReply(
	{ text, toolCalls, native, isCut }: Content,
	origin: string,
	keys: string[],
): Reply {
	const scrubbed = <T>(value: T): T => JSON.parse(scrubAnswer(JSON.stringify(value), keys)) as T;
	return {
		text: scrubAnswer(text, keys),
		toolCalls: toolCalls.map(({ vendorId, name, input }) => ({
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
	if (isAtLimit(received, tokens)) return stopped('truncated', 'completed, but at the limit');
	// No model wrote a text for which no tokens were counted.
	const error = tokens.output === 0 ? errorInText(text) : undefined;
	if (error) return diagnose({ ...received, json: { error } }, sent.config.vendor, Date.now());
	return toolCallInText(text, received.asked ?? '', sent.toolsOffered);
}

const answerIn = ({ text }: Content): string => withoutControlTokens(withoutReasoning(text));

function readContent(received: Received, sent: Sent, tokens: Tokens): Content | Diagnosis {
	const content =
		diagnose(received, sent.config.vendor, Date.now()) ??
		sent.format.read(asObject(received.json), { toolsOffered: sent.toolsOffered }) ??
		unreadable(received, sent.config.vendor);
	if ('reason' in content) return withCutExplained(content, received, tokens);
	if (hasMoreValuesThan(LIMITS.values, content.toolCalls)) return HUGE_CALLS;

	const text = answerIn(content);
	const fault = content.toolCalls.length > 0 ? undefined : faultIn(text, received, sent, tokens);
	return fault ?? { ...content, text };
}

/** The text before the output limit, if any. A tool call may be half written, so none is kept. */
function readUpToCut({ json }: Received, sent: Sent): Content | undefined {
	const content = sent.format.read(asObject(json), sent);
	const text = content && 'text' in content ? answerIn(content) : '';
	return text.trim() ? { text, toolCalls: [], native: undefined, isCut: true } : undefined;
}

/** Gives a verdict on anything that a server may send. */
export function readReply(received: Received, sent: Sent): Reading {
	const { keys } = sent.config;
	const body = asObject(received.json);
	const modelId = clip(scrubAnswer(asString(body.model ?? body.modelVersion), keys), 200);
	const tokens = sent.format.spent(body);
	const whole = readContent(received, sent, tokens);
	const isCutAsAsked = sent.acceptsCut && 'reason' in whole && whole.reason === 'truncated';
	const content = (isCutAsAsked && readUpToCut(received, sent)) || whole;
	if ('reason' in content) return { type: 'error', failure: content, modelId, tokens };
	return { type: 'finish', reply: toReply(content, sent.origin, keys), modelId, tokens };
}
