import { StringDecoder } from 'node:string_decoder';
import { asObjects, parseJson } from '../../base/json';
import { yieldIfLong } from '../../base/yieldIfBusy';
import type { OnEvent } from '../../chat/model';
import { LARGEST_REPLY_BYTES, ReplyTooLargeError, type HttpResponse } from '../../outbound/http';
import type { StreamAccumulator } from '../../protocols/streamAccumulator';
import { EventStream, parseReply, type Body } from './eventStream';

/** Each token comes in some 300 bytes of framing, so a long answer outgrows the limit on the wire. */
const LARGEST_STREAM_BYTES = 16 * LARGEST_REPLY_BYTES;

const FIRST_FIELD = /^(data|event|id|retry|error)?:/;
const LONGEST_FIELD = 'event:'.length;

/**
 * Reads a reply by what arrives, since servers ignore `stream` and content types lie. A whole reply
 * has no events. If `onEvent` throws, the socket is closed.
 */
export async function readBody(
	{ status, body }: HttpResponse,
	newAccumulator: () => StreamAccumulator,
	onEvent: OnEvent,
): Promise<Body> {
	const isAccepted = status < 300;
	const decoder = new StringDecoder();
	let bytes = 0;
	let text = '';
	let events: EventStream | undefined;
	let hangUp: NodeJS.Timeout | undefined;
	// If our own process was blocked, data may be waiting. The immediate lets it be read first.
	const hangUpIfStillAt = (seen: number) => setImmediate(() => bytes === seen && body.destroy());
	try {
		for await (const chunk of body as AsyncIterable<Buffer>) {
			clearTimeout(hangUp);
			bytes += chunk.length;
			if (bytes > (events ? LARGEST_STREAM_BYTES : LARGEST_REPLY_BYTES)) {
				throw new ReplyTooLargeError();
			}
			const isStart = !events && text.length < LONGEST_FIELD;
			text += decoder.write(chunk);
			if (isStart) {
				// Blank lines keep a socket alive.
				text = text.trimStart();
				if (isAccepted && FIRST_FIELD.test(text))
					events = new EventStream(newAccumulator(), onEvent);
			}
			if (!events) continue;

			await events.feed(text, bytes);
			text = '';
			const waitMs = events.lingersUntil - performance.now();
			if (waitMs <= 0) break;
			if (waitMs < Infinity) hangUp = setTimeout(hangUpIfStillAt, waitMs, bytes);
		}
	} catch (error) {
		// A connection that breaks after the answer costs nothing.
		if (!events || events.state === 'open' || error instanceof ReplyTooLargeError) throw error;
	} finally {
		clearTimeout(hangUp);
	}
	if (events) return events.finish(bytes);

	text += decoder.end();
	// An error over the limits for JSON is still known by its status.
	const json = await yieldIfLong(text.length, () => (isAccepted ? parseReply : parseJson)(text));
	const whole = { text, json, size: text.length, isCutOff: false };
	if (!isAccepted || !Array.isArray(json)) return whole;

	// Gemini sends its chunks as one array when a proxy drops `alt=sse`.
	events = new EventStream(newAccumulator(), onEvent);
	for (const event of asObjects(json)) events.add(event);
	const folded = events.finish(bytes);
	return folded.json === undefined ? whole : { ...folded, text, size: whole.size };
}
