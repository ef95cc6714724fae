import type { ChatCompletion, CompletionUsage } from 'openai/resources';
import { stringifyJson } from '../../base/longNumber';
import type { Group } from '../../options/field';
import { ConversationReader } from '../inbound/conversation';
import { writeError } from '../openai/writeError';
import type { Answer, Heading, ServedRequest, Server, StreamWriter } from '../server';
import { readQuestion } from './readRequest';
import { PARAM_NAMES } from './request';

const FINISH_REASONS = { stop: 'stop', length: 'length', toolCalls: 'tool_calls' } as const;

function readRequest(body: Group): ServedRequest {
	const field = (name: string) => body.fieldInAnyCase(name);
	if (field('messages').isBlank) field('messages').fail('is missing');
	return {
		...readQuestion(body, PARAM_NAMES, new ConversationReader()),
		stream: field('stream').boolean() ?? false,
		includeUsage: field('stream_options').group().field('include_usage').boolean() ?? false,
	};
}

const headingOf = ({ id, created, model }: Heading) => ({ id: `chatcmpl-${id}`, created, model });

const toolCallsOf = ({ toolCalls }: Answer) =>
	toolCalls.map(({ id, name, input }) => ({
		id,
		type: 'function' as const,
		function: { name, arguments: stringifyJson(input) },
	}));

const usageOf = ({ tokens }: Answer): CompletionUsage => ({
	prompt_tokens: tokens.input,
	completion_tokens: tokens.output,
	completion_tokens_details: { reasoning_tokens: tokens.reasoning ?? 0 },
	total_tokens: tokens.input + tokens.output,
	prompt_tokens_details: {
		cached_tokens: tokens.cacheRead ?? 0,
		cache_write_tokens: tokens.cacheWrite ?? 0,
	},
});

function writeReply(answer: Answer): ChatCompletion {
	const calls = toolCallsOf(answer);
	const message = {
		role: 'assistant' as const,
		content: calls.length > 0 ? answer.text || null : answer.text,
		refusal: null,
		...(calls.length > 0 && { tool_calls: calls }),
	};
	const finish_reason = FINISH_REASONS[answer.finishReason];
	return {
		...headingOf(answer),
		object: 'chat.completion',
		choices: [{ index: 0, message, logprobs: null, finish_reason }],
		usage: usageOf(answer),
	};
}

const event = (data: object) => `data: ${JSON.stringify(data)}\n\n`;

const chunk = (heading: Heading, delta: object, finish_reason: string | null = null) => ({
	...headingOf(heading),
	object: 'chat.completion.chunk',
	choices: [{ index: 0, delta, logprobs: null, finish_reason }],
});

const newStream = (heading: Heading, { includeUsage }: ServedRequest): StreamWriter => ({
	open: () => event(chunk(heading, { role: 'assistant', content: '' })),
	text: (content) => event(chunk(heading, { content })),
	close(answer) {
		const chunks = [
			...toolCallsOf(answer).map((call, index) =>
				chunk(answer, { tool_calls: [{ index, ...call }] }),
			),
			chunk(answer, {}, FINISH_REASONS[answer.finishReason]),
			...(includeUsage ? [{ ...chunk(answer, {}), choices: [], usage: usageOf(answer) }] : []),
		];
		return `${chunks.map(event).join('')}data: [DONE]\n\n`;
	},
	fail: (error) => event(writeError(error)),
});

/** https://platform.openai.com/docs/api-reference/chat */
export const server: Server = {
	path: 'chat/completions',
	readRequest,
	writeReply,
	newStream,
	writeError,
};
