import type { Conversation, Prompt, ToolCallPart } from '../chat/conversation';
import type { Tokens } from '../chat/model';
import type { Field, Group } from '../options/field';

/** The JSON that a caller wants as its answer. A schema keeps its field, so that an error can name it. */
export type AnswerFormat = { type: 'object' } | { type: 'schema'; field: Field; schema: unknown };

/** What a caller asks, whichever protocol it spoke. */
export interface Question extends Conversation, Pick<Prompt, 'tools' | 'toolChoice' | 'params'> {
	model?: string;
	format?: AnswerFormat;
}

export interface ServedRequest extends Question {
	stream: boolean;
	/** Whether a stream reports its usage. */
	includeUsage?: boolean;
	/** Whether the caller may refer to this answer by its id, in a later request. */
	isStored?: boolean;
}

/** What is known of a response before its first text. */
export interface Heading {
	id: string;
	/** In seconds since 1970. */
	created: number;
	model: string;
	/** While text is being written, the input is an estimate. */
	tokens: Tokens;
}

export interface Answer extends Heading {
	text: string;
	toolCalls: Array<Pick<ToolCallPart, 'id' | 'name' | 'input'>>;
	finishReason: 'stop' | 'length' | 'toolCalls';
	/** The caller's stop text that ended it, where that is known. */
	stopText?: string;
}

export interface ApiError {
	status: 400 | 401 | 413 | 429 | 503 | 508;
	code: string;
	message: string;
	param?: string;
	headers?: Record<string, string>;
}

/** Writes one stream. Each method returns the server-sent events to send next. */
export interface StreamWriter {
	open(): string;
	text(delta: string): string;
	/** All of the answer's text has been sent by then. */
	close(answer: Answer): string;
	fail(error: ApiError): string;
}

/** The text of one of the caller's earlier answers, by the id in its `Heading`. */
export type Recall = (id: string) => string | undefined;

/** The half of an API that the endpoint serves. */
export interface Server {
	/** After `/v1/`. */
	path: string;
	/** Throws an InputError that names the parameter. */
	readRequest(body: Group, recall: Recall): ServedRequest;
	writeReply(answer: Answer): object;
	newStream(heading: Heading, request: ServedRequest): StreamWriter;
	writeError(error: ApiError): object;
}

/** A server-sent event that is named after its data's `type`. */
export const namedEvent = (data: { type: string }): string =>
	`event: ${data.type}\ndata: ${JSON.stringify(data)}\n\n`;
