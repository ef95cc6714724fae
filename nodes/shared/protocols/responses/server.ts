import type {
	Response,
	ResponseFunctionToolCall,
	ResponseOutputMessage,
	ResponseOutputText,
	ResponseStreamEvent,
	ResponseUsage,
} from 'openai/resources/responses/responses';
import { stringifyJson } from '../../base/longNumber';
import { writeError } from '../openai/writeError';
import { namedEvent } from '../server';
import type { Answer, ApiError, Heading, Server, StreamWriter } from '../server';
import { MESSAGE_PREFIX, readRequest } from './readRequest';

/** OpenAI's client adds `output_text` itself. */
type Body = Omit<Response, 'output_text'>;
type CallItem = ResponseFunctionToolCall & { id: string };
type Unnumbered<Event> = Event extends { response: Response }
	? Omit<Event, 'sequence_number' | 'response'> & { response: Body }
	: Omit<Event, 'sequence_number'>;
type Event = Unnumbered<ResponseStreamEvent>;

const textPart = (text: string): ResponseOutputText => ({
	type: 'output_text',
	text,
	annotations: [],
});

const messageItem = ({ id }: Heading): ResponseOutputMessage => ({
	type: 'message',
	id: MESSAGE_PREFIX + id,
	role: 'assistant',
	status: 'in_progress',
	content: [],
});

const statusOf = ({ finishReason }: Answer) =>
	finishReason === 'length' ? 'incomplete' : 'completed';

const finishedMessage = (answer: Answer): ResponseOutputMessage => ({
	...messageItem(answer),
	status: statusOf(answer),
	content: [textPart(answer.text)],
});

const callItems = ({ toolCalls }: Answer): CallItem[] =>
	toolCalls.map(({ id, name, input }) => ({
		type: 'function_call',
		id: `fc_${id}`,
		call_id: id,
		name,
		arguments: stringifyJson(input),
		status: 'completed',
	}));

const usageOf = ({ tokens }: Answer): ResponseUsage => ({
	input_tokens: tokens.input,
	input_tokens_details: {
		cached_tokens: tokens.cacheRead ?? 0,
		cache_write_tokens: tokens.cacheWrite ?? 0,
	},
	output_tokens: tokens.output,
	output_tokens_details: { reasoning_tokens: tokens.reasoning ?? 0 },
	total_tokens: tokens.input + tokens.output,
});

/** OpenAI repeats the request's settings here. Typed clients need the keys, so they are left blank. */
const begun = ({ id, created, model }: Heading): Body => ({
	id: `resp_${id}`,
	object: 'response',
	created_at: created,
	model,
	status: 'in_progress',
	output: [],
	error: null,
	incomplete_details: null,
	instructions: null,
	metadata: null,
	temperature: null,
	top_p: null,
	tools: [],
	tool_choice: 'auto',
	parallel_tool_calls: true,
});

const hasMessage = ({ text, toolCalls }: Answer) => text !== '' || toolCalls.length === 0;

const writeReply = (answer: Answer): Body => ({
	...begun(answer),
	status: statusOf(answer),
	incomplete_details: answer.finishReason === 'length' ? { reason: 'max_output_tokens' } : null,
	output: [...(hasMessage(answer) ? [finishedMessage(answer)] : []), ...callItems(answer)],
	usage: usageOf(answer),
});

function callEvents(item: CallItem, output_index: number): Event[] {
	const { id: item_id, name, arguments: text } = item;
	const blank: CallItem = { ...item, arguments: '', status: 'in_progress' };
	return [
		{ type: 'response.output_item.added', output_index, item: blank },
		{ type: 'response.function_call_arguments.delta', output_index, item_id, delta: text },
		{ type: 'response.function_call_arguments.done', output_index, item_id, name, arguments: text },
		{ type: 'response.output_item.done', output_index, item },
	];
}

class ResponseWriter implements StreamWriter {
	private sequence = 0;
	private isInMessage = false;
	/** Where the text stands: it is the one part of the first item. */
	private readonly place;

	constructor(private readonly heading: Heading) {
		this.place = { item_id: messageItem(heading).id, output_index: 0, content_index: 0 };
	}

	open(): string {
		const response = begun(this.heading);
		return this.write([
			{ type: 'response.created', response },
			{ type: 'response.in_progress', response },
		]);
	}

	text(delta: string): string {
		return this.write([
			...this.startMessage(),
			{ type: 'response.output_text.delta', ...this.place, delta, logprobs: [] },
		]);
	}

	close(answer: Answer): string {
		const firstCall = hasMessage(answer) ? 1 : 0;
		return this.write([
			...(hasMessage(answer) ? this.endMessage(answer) : []),
			...callItems(answer).flatMap((item, index) => callEvents(item, firstCall + index)),
			{ type: `response.${statusOf(answer)}`, response: writeReply(answer) },
		]);
	}

	/** Clients throw only if the error is nested. The flat form in OpenAI's types passes for a success. */
	fail(error: ApiError): string {
		const { code, message, param = null } = error;
		return this.write([{ type: 'error', code, message, param, ...writeError(error) }]);
	}

	private startMessage(): Event[] {
		if (this.isInMessage) return [];
		this.isInMessage = true;
		return [
			{ type: 'response.output_item.added', output_index: 0, item: messageItem(this.heading) },
			{ type: 'response.content_part.added', ...this.place, part: textPart('') },
		];
	}

	private endMessage(answer: Answer): Event[] {
		const { text } = answer;
		return [
			...this.startMessage(),
			{ type: 'response.output_text.done', ...this.place, text, logprobs: [] },
			{ type: 'response.content_part.done', ...this.place, part: textPart(text) },
			{ type: 'response.output_item.done', output_index: 0, item: finishedMessage(answer) },
		];
	}

	private write(events: Event[]): string {
		const numbered = events.map((event) => ({ ...event, sequence_number: this.sequence++ }));
		return numbered.map(namedEvent).join('');
	}
}

/** https://platform.openai.com/docs/api-reference/responses */
export const server: Server = {
	path: 'responses',
	readRequest,
	writeReply,
	newStream: (heading) => new ResponseWriter(heading),
	writeError,
};
