import type {
	ContentBlock,
	ErrorType,
	Message,
	RawMessageStreamEvent,
	ToolUseBlock,
	Usage,
} from '@anthropic-ai/sdk/resources';
import { stringifyJson } from '../../base/longNumber';
import { namedEvent } from '../server';
import type { Answer, ApiError, Heading, Server, StreamWriter } from '../server';
import { readRequest } from './readRequest';

const STOP_REASONS = { stop: 'end_turn', length: 'max_tokens', toolCalls: 'tool_use' } as const;

const ERROR_TYPES: Record<ApiError['status'], ErrorType | 'request_too_large'> = {
	400: 'invalid_request_error',
	401: 'authentication_error',
	413: 'request_too_large',
	429: 'rate_limit_error',
	503: 'api_error',
	508: 'api_error',
};

const textBlock = (text: string): ContentBlock => ({ type: 'text', text, citations: null });

const callBlocks = ({ toolCalls }: Answer): ToolUseBlock[] =>
	toolCalls.map((call) => ({ type: 'tool_use', ...call, caller: { type: 'direct' } }));

/** Here `input_tokens` leaves out those read from or written to the cache. */
const usageOf = ({ tokens }: Heading): Usage => ({
	input_tokens: tokens.input - (tokens.cacheRead ?? 0) - (tokens.cacheWrite ?? 0),
	cache_read_input_tokens: tokens.cacheRead ?? 0,
	cache_creation_input_tokens: tokens.cacheWrite ?? 0,
	output_tokens: tokens.output,
	output_tokens_details: tokens.reasoning ? { thinking_tokens: tokens.reasoning } : null,
	cache_creation: null,
	server_tool_use: null,
	inference_geo: null,
	service_tier: null,
	speed: null,
});

const stopReasonOf = ({ stopText, finishReason }: Answer): Message['stop_reason'] =>
	stopText ? 'stop_sequence' : STOP_REASONS[finishReason];

const endingOf = (answer?: Answer) => ({
	stop_reason: answer ? stopReasonOf(answer) : null,
	stop_sequence: answer?.stopText ?? null,
	stop_details: null,
	container: null,
});

const begun = (heading: Heading): Message => ({
	id: `msg_${heading.id}`,
	type: 'message',
	role: 'assistant',
	model: heading.model,
	content: [],
	...endingOf(),
	usage: usageOf(heading),
	diagnostics: null,
});

const writeReply = (answer: Answer): Message => ({
	...begun(answer),
	...endingOf(answer),
	content: [...(answer.text ? [textBlock(answer.text)] : []), ...callBlocks(answer)],
});

/** Anthropic has no `code`. Ours is added, so that a caller can tell the causes of one status apart. */
const writeError = ({ status, code, message }: ApiError) => ({
	type: 'error',
	error: { type: ERROR_TYPES[status], message, code },
});

const write = (...events: RawMessageStreamEvent[]): string => events.map(namedEvent).join('');

function writeCall(block: ToolUseBlock, index: number): string {
	const partial_json = stringifyJson(block.input);
	return write(
		{ type: 'content_block_start', index, content_block: { ...block, input: {} } },
		{ type: 'content_block_delta', index, delta: { type: 'input_json_delta', partial_json } },
		{ type: 'content_block_stop', index },
	);
}

class MessageWriter implements StreamWriter {
	private hasText = false;

	constructor(private readonly heading: Heading) {}

	/** LangChain reads the input tokens here alone, and adds the output tokens to those at the end. */
	open(): string {
		const tokens = { ...this.heading.tokens, output: 0, reasoning: 0 };
		return write({ type: 'message_start', message: begun({ ...this.heading, tokens }) });
	}

	text(text: string): string {
		const start = this.hasText
			? ''
			: write({ type: 'content_block_start', index: 0, content_block: textBlock('') });
		this.hasText = true;
		return (
			start + write({ type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text } })
		);
	}

	close(answer: Answer): string {
		const firstCall = this.hasText ? 1 : 0;
		return [
			this.hasText ? write({ type: 'content_block_stop', index: 0 }) : '',
			...callBlocks(answer).map((block, index) => writeCall(block, firstCall + index)),
			write({ type: 'message_delta', delta: endingOf(answer), usage: usageOf(answer) }),
			write({ type: 'message_stop' }),
		].join('');
	}

	fail(error: ApiError): string {
		return namedEvent(writeError(error));
	}
}

/** https://platform.claude.com/docs/en/api/messages */
export const server: Server = {
	path: 'messages',
	readRequest,
	writeReply,
	newStream: (heading) => new MessageWriter(heading),
	writeError,
};
