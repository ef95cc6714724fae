import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { stringifyJson } from '../shared/base/longNumber';
import type { ChainResponse } from '../shared/engine/response';
import type { Status } from '../shared/engine/result';
import { staleId, STATUS_HEADER } from '../shared/models/staleReply';
import type {
	Answer,
	ApiError,
	Heading,
	ServedRequest,
	Server,
	StreamWriter,
} from '../shared/protocols/server';
import { CHAIN } from '../shared/request/question';
import { answerOf, estimatedTokens } from './answer';

/** How long a finished reply waits for a caller that has stopped reading. */
const LONGEST_STALL_MS = 60_000;

const STREAM_HEADERS = {
	'content-type': 'text/event-stream; charset=utf-8',
	// These keep n8n's compression, and a proxy such as nginx, from holding events back.
	'cache-control': 'no-cache, no-transform',
	'x-accel-buffering': 'no',
};

/** Writes one HTTP response. Nothing is sent before the first text, so a failure keeps its status. */
export class Responder {
	readonly requestId = randomUUID();
	private readonly ending = new AbortController();
	/** Aborts when the caller leaves, or the response is interrupted. */
	readonly signal: AbortSignal = this.ending.signal;
	private heading: Heading = {
		id: this.requestId,
		created: Math.floor(Date.now() / 1000),
		model: CHAIN,
		tokens: { input: 0, output: 0 },
	};
	/** Text that waits for a slow reader. Held as one string, it takes no more room than the answer. */
	private unsent = '';
	/** Set once a stream has begun. */
	private stream?: StreamWriter;

	constructor(
		private readonly response: ServerResponse,
		readonly server: Server,
	) {
		if (response.destroyed) this.ending.abort();
		response.once('close', () => response.writableEnded || this.ending.abort());
		response.on('drain', () => this.flush());
	}

	json(status: number, body: object, headers?: Record<string, string>): void {
		this.open(status, { 'content-type': 'application/json; charset=utf-8', ...headers });
		this.end(stringifyJson(body));
	}

	/** A piece of a streamed answer. */
	text(text: string, request: ServedRequest): void {
		if (this.signal.aborted) return;
		if (!this.stream) this.heading.tokens = estimatedTokens(request);
		this.openStream('success', request);
		this.unsent += text;
		if (!this.response.writableNeedDrain) this.flush();
	}

	/** Sends what is left of the answer, and returns all of it. */
	answer(response: ChainResponse, request: ServedRequest): Answer {
		const { status } = response.result;
		const id = status === 'stale' ? staleId(this.requestId) : this.requestId;
		const answer = answerOf(response, { ...this.heading, id }, request);
		if (this.signal.aborted) return answer;
		if (!request.stream) {
			this.json(200, this.server.writeReply(answer), { [STATUS_HEADER]: status });
			return answer;
		}
		if (!this.stream) {
			this.heading = answer;
			this.unsent = answer.text;
		}
		const stream = this.openStream(status, request);
		this.flush();
		this.end(stream.close(answer));
		return answer;
	}

	fail(error: ApiError): void {
		if (this.response.writableEnded) return;
		if (!this.stream) return this.json(error.status, this.server.writeError(error), error.headers);
		this.flush();
		this.end(this.stream.fail(error));
	}

	/** Ends the response with an error, and stops the work on it. */
	interrupt(error: ApiError): void {
		this.fail(error);
		this.ending.abort();
	}

	private open(status: number, headers: Record<string, string>): void {
		this.response.writeHead(status, { 'x-request-id': this.requestId, ...headers });
	}

	private openStream(status: Status, request: ServedRequest): StreamWriter {
		if (this.stream) return this.stream;
		this.stream = this.server.newStream(this.heading, request);
		this.open(200, { ...STREAM_HEADERS, [STATUS_HEADER]: status });
		this.response.write(this.stream.open());
		return this.stream;
	}

	private flush(): void {
		if (this.stream && this.unsent) this.response.write(this.stream.text(this.unsent));
		this.unsent = '';
	}

	private end(data: string): void {
		this.response.setTimeout(LONGEST_STALL_MS, () => this.response.destroy());
		this.response.end(data);
	}
}
