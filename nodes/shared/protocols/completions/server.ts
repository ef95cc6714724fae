import { stringifyJson } from '../../base/longNumber';
import type { Group } from '../../options/field';
import { refuseWrongEnding } from '../inbound/conversation';
import type { Answer, ApiError, Heading, ServedRequest, Server, StreamWriter } from '../server';
import { readQuestion } from './readRequest';

/** These are for OpenAI's own records and routing, and have no bearing on an answer. */
const BOOKKEEPING = [
	'user',
	'metadata',
	'store',
	'service_tier',
	'safety_identifier',
	'prompt_cache_key',
	'prompt_cache_retention',
];

const FINISH_REASONS = { stop: 'stop', length: 'length', toolCalls: 'tool_calls' };

const ERROR_TYPES = {
	400: 'invalid_request_error',
	401: 'invalid_request_error',
	413: 'invalid_request_error',
	429: 'rate_limit_error',
	503: 'server_error',
};

function readRequest(body: Group): ServedRequest {
	const field = (name: string) => body.fieldInAnyCase(name);
	if (field('messages').isBlank) field('messages').fail('is missing');
	const request = {
		...readQuestion(body),
		stream: field('stream').boolean() ?? false,
		includeUsage: field('stream_options').group().field('include_usage').boolean() ?? false,
		parallelToolCalls: field('parallel_tool_calls').boolean() ?? true,
	};
	refuseWrongEnding(request);
	for (const name of BOOKKEEPING) field(name);
	body.unknownFields()[0]?.fail('is not supported. Leave it out');
	return request;
}

const headingOf = ({ id, created, model }: Heading) => ({ id: `chatcmpl-${id}`, created, model });

const toolCallsOf = ({ toolCalls }: Answer) =>
	toolCalls.map(({ id, name, input }) => ({
		id,
		type: 'function',
		function: { name, arguments: stringifyJson(input) },
	}));

const usageOf = ({ tokens }: Answer) => ({
	prompt_tokens: tokens.input,
	completion_tokens: tokens.output,
	total_tokens: tokens.input + tokens.output,
});

function writeReply(answer: Answer): object {
	const calls = toolCallsOf(answer);
	const message = {
		role: 'assistant',
		content: answer.text || null,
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

const writeError = ({ status, code, message, param }: ApiError) => ({
	error: { message, type: ERROR_TYPES[status], param: param ?? null, code },
});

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
	path: '/chat/completions',
	readKey: ({ authorization = '' }) => /^bearer\s+(\S+)$/i.exec(authorization)?.[1],
	readRequest,
	writeReply,
	newStream,
	writeError,
	writeModels: (names) => ({
		object: 'list',
		data: names.map((id) => ({ id, object: 'model', created: 0, owned_by: 'llm-fallback-chain' })),
	}),
};
