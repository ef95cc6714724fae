import { Readable } from 'node:stream';
import { yieldIfLong } from '../../base/yieldIfBusy';
import { asObjects, parseJson } from '../../base/json';
import type { UsageEvent } from '../../chat/model';
import { LARGEST_REPLY_BYTES, ReplyTooLargeError, type HttpResponse } from '../../outbound/http';
import { EventStream, parseReply, type Body } from './eventStream';
import type { Delta, StreamAccumulator } from '../../protocols/streamAccumulator';

/** Each token comes in some 300 bytes of framing, so a long answer outgrows the limit on the wire. */
const LARGEST_STREAM_BYTES = 16 * LARGEST_REPLY_BYTES;
/** What a stream has added up to is measured at this size on the wire, then each time that size doubles. */
const FIRST_MEASURING_BYTES = 100_000;
/** The longest gap between measurements, so that a body cannot grow far past its limit. */
const MEASURING_STEP_BYTES = LARGEST_REPLY_BYTES / 4;

/**
 * How long a server may linger: after a complete answer for the sake of its usage, and after the
 * final event so that the connection can be used again.
 */
const LINGER_MS = { complete: 1000, ended: 50 };

const FIRST_FIELD = /^(data|event|id|retry|error)?:/;
const LONGEST_FIELD = 'event:'.length;

/** `size` tells a usual reply from one that is slow to read. Of a stream, it is the last measurement. */
type SizedBody = Body & { size: number };

/** A response's body as text, chunk by chunk. */
class Chunks {
	bytes = 0;
	private isOver = false;
	private readonly decoder = new TextDecoder();
	private readonly iterator: AsyncIterator<Uint8Array> | Iterator<Uint8Array>;

	constructor(private readonly body: HttpResponse['body']) {
		this.iterator =
			Symbol.asyncIterator in body ? body[Symbol.asyncIterator]() : body[Symbol.iterator]();
	}

	/** Undefined at the end. */
	async next(mostBytes: number): Promise<string | undefined> {
		if (this.isOver) return undefined;
		const chunk = await this.iterator.next();
		if (chunk.done) {
			this.isOver = true;
			return this.decoder.decode() || undefined;
		}
		this.bytes += chunk.value.length;
		if (this.bytes > mostBytes) throw new ReplyTooLargeError();
		return this.decoder.decode(chunk.value, { stream: true });
	}

	/** Undefined also at the deadline, and when the connection breaks. */
	async nextBefore(deadline: number): Promise<string | undefined> {
		const waitMs = deadline - performance.now();
		if (waitMs <= 0) return undefined;
		let timer: NodeJS.Timeout | undefined;
		// If our own process was blocked, data may be waiting. The immediate lets it be read first.
		const late = new Promise<undefined>((resolve) => {
			timer = setTimeout(() => setImmediate(resolve, undefined), waitMs);
		});
		const text = await Promise.race([this.next(LARGEST_STREAM_BYTES).catch(() => undefined), late]);
		clearTimeout(timer);
		return text;
	}

	/** An iterator's `return` waits behind a pending read, so a socket is destroyed directly. */
	close(): void {
		if (this.isOver) return;
		if (this.body instanceof Readable) this.body.destroy();
		Promise.resolve(this.iterator.return?.()).catch(() => undefined);
	}
}

/** Enough to tell a stream from a whole reply, without the blank lines that keep a socket alive. */
async function readHead(chunks: Chunks): Promise<string> {
	let head = '';
	while (head.length < LONGEST_FIELD) {
		const text = await chunks.next(LARGEST_REPLY_BYTES);
		if (text === undefined) break;
		head = (head + text).trimStart();
	}
	return head;
}

async function readWhole(head: string, chunks: Chunks, parse = parseReply): Promise<SizedBody> {
	let text = head;
	for (;;) {
		const more = await chunks.next(LARGEST_REPLY_BYTES);
		if (more === undefined) break;
		text += more;
	}
	const size = text.length;
	return { text, size, json: await yieldIfLong(size, () => parse(text)), isCutOff: false };
}

function measure({ json = null }: Body): number {
	const bytes = Buffer.byteLength(JSON.stringify(json));
	if (bytes > LARGEST_REPLY_BYTES) throw new ReplyTooLargeError();
	return bytes;
}

async function* readEvents(
	head: string,
	chunks: Chunks,
	events: EventStream,
): AsyncGenerator<Delta | UsageEvent, SizedBody> {
	let size = 0;
	let measureAt = FIRST_MEASURING_BYTES;
	let deadline = 0;
	let text: string | undefined = head;
	while (text !== undefined) {
		const before = events.state;
		const chunk = text;
		const toParse = size + events.pendingLength;
		if (before !== 'ended') await yieldIfLong(toParse, () => events.feed(chunk));
		if (chunks.bytes > measureAt) {
			size = await yieldIfLong(toParse, () => measure(events.body()));
			measureAt = chunks.bytes + Math.min(chunks.bytes, MEASURING_STEP_BYTES);
		}
		// Usage goes first, since whoever reads the text may leave on seeing it.
		yield events.usage();
		const deltas = events.takeDeltas();
		for (const delta of deltas) yield delta;

		const { state } = events;
		if (state === 'open') {
			text = await chunks.next(LARGEST_STREAM_BYTES);
		} else {
			if (state !== before || deltas.length > 0) deadline = performance.now() + LINGER_MS[state];
			text = await chunks.nextBefore(deadline);
		}
	}
	events.flush();
	const body = events.body();
	if (chunks.bytes > LARGEST_REPLY_BYTES) measure(body);
	yield* events.takeDeltas();
	return { ...body, size: Math.max(size, body.text.length) };
}

/**
 * Reads a reply by what arrives, since servers ignore `stream` and content types lie. A whole reply
 * yields nothing. Leaving early closes the socket.
 */
export async function* readBody(
	response: HttpResponse,
	newAccumulator: () => StreamAccumulator,
): AsyncGenerator<Delta | UsageEvent, SizedBody> {
	const chunks = new Chunks(response.body);
	try {
		// An error over the limits for JSON is still known by its status.
		if (response.status >= 300) return await readWhole('', chunks, parseJson);
		const head = await readHead(chunks);
		if (FIRST_FIELD.test(head)) {
			return yield* readEvents(head, chunks, new EventStream(newAccumulator()));
		}
		const whole = await readWhole(head, chunks);
		if (!Array.isArray(whole.json)) return whole;

		// Gemini sends its chunks as one array when a proxy drops `alt=sse`.
		const events = new EventStream(newAccumulator());
		for (const event of asObjects(whole.json)) events.add(event);
		const folded = events.body();
		if (folded.json === undefined) return whole;
		yield* events.takeDeltas();
		return { ...folded, text: whole.text, size: whole.size };
	} finally {
		chunks.close();
	}
}
