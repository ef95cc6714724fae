import type { IncomingHttpHeaders } from 'node:http';
import type { Prompt, ToolCallPart } from '../chat/conversation';
import type { Tokens } from '../chat/model';
import type { Field, Group } from '../options/field';

/** The JSON that a caller wants as its answer. A schema keeps its field, so that an error can name it. */
export type AnswerFormat = { type: 'object' } | { type: 'schema'; field: Field; schema: unknown };

/** What a caller asks, whichever protocol it spoke. */
export interface Question extends Pick<
	Prompt,
	'system' | 'messages' | 'tools' | 'toolChoice' | 'params'
> {
	model?: string;
	format?: AnswerFormat;
}

export interface ServedRequest extends Question {
	stream: boolean;
	/** Whether a stream reports its usage. */
	includeUsage: boolean;
	parallelToolCalls: boolean;
}

/** What is known of a response before its first text. */
export interface Heading {
	id: string;
	/** In seconds since 1970. */
	created: number;
	model: string;
}

export interface Answer extends Heading {
	text: string;
	toolCalls: Array<Pick<ToolCallPart, 'id' | 'name' | 'input'>>;
	finishReason: 'stop' | 'length' | 'toolCalls';
	tokens: Tokens;
}

export interface ApiError {
	status: 400 | 401 | 413 | 429 | 503;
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

/** The half of an API that the endpoint serves. */
export interface Server {
	/** Below `/v1`. */
	path: string;
	readKey(headers: IncomingHttpHeaders): string | undefined;
	/** Throws an InputError that names the parameter. */
	readRequest(body: Group): ServedRequest;
	writeReply(answer: Answer): object;
	newStream(heading: Heading, request: ServedRequest): StreamWriter;
	writeError(error: ApiError): object;
	writeModels(names: string[]): object;
}
