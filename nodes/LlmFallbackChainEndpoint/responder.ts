import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import type { ChainResponse } from '../shared/engine/chain';
import type { Status } from '../shared/engine/result';
import { chunk, completion, contentOf, lastChunks, type Heading } from './completion';
import { errorBody, type ApiError } from './errors';
import { CHAIN, type CompletionRequest } from './request';

/** How long a finished reply waits for a caller that has stopped reading. */
const LONGEST_STALL_MS = 60_000;

const STREAM_HEADERS = {
	'content-type': 'text/event-stream; charset=utf-8',
	// These keep n8n's compression, and a proxy such as nginx, from holding events back.
	'cache-control': 'no-cache, no-transform',
	'x-accel-buffering': 'no',
};

const event = (data: object) => `data: ${JSON.stringify(data)}\n\n`;

/** Writes one HTTP response. Nothing is sent before the first text, so a failure keeps its status. */
export class Responder {
	readonly requestId = randomUUID();
	/** Aborts when the caller leaves. */
	readonly signal: AbortSignal;
	private readonly heading: Heading = {
		id: `chatcmpl-${this.requestId}`,
		created: Math.floor(Date.now() / 1000),
		model: CHAIN,
	};
	/** Text that waits for a slow reader. Held as one string, it takes no more room than the answer. */
	private unsent = '';

	constructor(private readonly response: ServerResponse) {
		const left = new AbortController();
		this.signal = left.signal;
		if (response.destroyed) left.abort();
		response.once('close', () => response.writableEnded || left.abort());
		response.on('drain', () => this.flush());
	}

	json(status: number, body: object, headers?: Record<string, string>): void {
		this.open(status, { 'content-type': 'application/json; charset=utf-8', ...headers });
		this.end(JSON.stringify(body));
	}

	/** A piece of a streamed answer. */
	text(text: string): void {
		this.openStream('success');
		this.unsent += text;
		if (!this.response.writableNeedDrain) this.flush();
	}

	answer(answer: ChainResponse, { stream, includeUsage }: CompletionRequest): void {
		const { result } = answer;
		const heading = { ...this.heading, model: result.model ?? CHAIN };
		if (!stream) {
			return this.json(200, completion(heading, answer), { 'x-llm-chain-status': result.status });
		}
		if (!this.response.headersSent) this.unsent = contentOf(result);
		this.openStream(result.status);
		this.flush();
		this.end(`${lastChunks(heading, answer, includeUsage).map(event).join('')}data: [DONE]\n\n`);
	}

	fail(error: ApiError): void {
		if (!this.response.headersSent) return this.json(error.status, errorBody(error), error.headers);
		this.flush();
		this.end(event(errorBody(error)));
	}

	private open(status: number, headers: Record<string, string>): void {
		this.response.writeHead(status, { 'x-request-id': this.requestId, ...headers });
	}

	private openStream(status: Status): void {
		if (this.response.headersSent) return;
		this.open(200, { ...STREAM_HEADERS, 'x-llm-chain-status': status });
		this.response.write(event(chunk(this.heading, { role: 'assistant', content: '' })));
	}

	private flush(): void {
		const content = this.unsent;
		this.unsent = '';
		if (content) this.response.write(event(chunk(this.heading, { content })));
	}

	private end(data: string): void {
		this.response.setTimeout(LONGEST_STALL_MS, () => this.response.destroy());
		this.response.end(data);
	}
}
