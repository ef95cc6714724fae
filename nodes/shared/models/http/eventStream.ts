import { createParser, type ParseError } from 'eventsource-parser';
import { asObject, isObject, parseJson, type JsonObject } from '../../base/json';
import { JsonMeter } from '../../base/jsonMeter';
import { yieldIfLong } from '../../base/yieldIfBusy';
import type { OnEvent } from '../../chat/model';
import { LARGEST_REPLY_BYTES, ReplyTooLargeError } from '../../outbound/http';
import { THINKING } from '../../protocols/streamAccumulator';
import type { Delta, StreamAccumulator, StreamState } from '../../protocols/streamAccumulator';

/** What a stream has added up to is measured at this size on the wire, then each time that size doubles. */
const FIRST_MEASURING_BYTES = 100_000;
/** The longest gap between measurements, so that a body cannot grow far past its limit. */
const MEASURING_STEP_BYTES = LARGEST_REPLY_BYTES / 4;

/**
 * How long a server may linger: after a complete answer for the sake of its usage, and after the
 * final event so that the connection can be used again.
 */
const LINGER_MS = { open: Infinity, complete: 1000, ended: 50 };

export interface Body {
	/** Of a stream, only the last event. */
	text: string;
	/** Of a stream, the body that a whole reply would have had. Undefined if there is no JSON. */
	json: unknown;
	/** Tells a usual reply from one that is slow to read. Of a stream, it is the last measurement. */
	size: number;
	/** A stream stopped without its proper ending, so its body is no answer. */
	isCutOff: boolean;
}

/** Parses a reply, or an event of one. */
export function parseReply(text: string): unknown {
	const meter = new JsonMeter();
	const json = parseJson(text, meter);
	if (meter.overLimit) throw new ReplyTooLargeError(meter.overLimit);
	return json;
}

const isError = ({ type, object, error }: JsonObject): boolean =>
	type === 'error' ||
	object === 'error' ||
	(isObject(error) ? Object.values(error).some(Boolean) : Boolean(error));

/** Server-sent events on their way into an accumulator. Errors look alike in every protocol. */
export class EventStream {
	/** When to stop waiting for more, by `performance.now`. */
	lingersUntil = Infinity;
	/** How much has been fed since the last event. */
	private pendingLength = 0;
	private size = 0;
	private measureAt = FIRST_MEASURING_BYTES;
	private error?: JsonObject;
	private isDone = false;
	private isBroken = false;
	private lastData = '';
	/** Lines outside any event: Gemini reports a failure as bare JSON. */
	private bareJson = '';
	private text = '';
	private lastDelta?: Delta;
	private readonly parser = createParser({
		maxBufferSize: LARGEST_REPLY_BYTES,
		onEvent: ({ event, data }) => this.addData(data, event === 'error'),
		onError: (error) => this.addOddLine(error),
	});

	constructor(
		private readonly accumulator: StreamAccumulator,
		private readonly onEvent: OnEvent,
	) {}

	get state(): StreamState {
		return this.error || this.isDone || this.isBroken ? 'ended' : this.accumulator.state;
	}

	/** `bytes` is the size of the stream on the wire so far. */
	async feed(text: string, bytes: number): Promise<void> {
		const before = this.state;
		const toParse = this.size + this.pendingLength;
		this.pendingLength += text.length;
		if (before !== 'ended') await yieldIfLong(toParse, () => this.parser.feed(text));
		if (bytes > this.measureAt) {
			await yieldIfLong(toParse, () => this.measure());
			this.measureAt = bytes + Math.min(bytes, MEASURING_STEP_BYTES);
		}
		if (before !== 'ended' && this.accumulator.isInThinkingBlock) this.lastDelta = THINKING;
		if (this.lastDelta || this.state !== before) {
			this.lingersUntil = performance.now() + LINGER_MS[this.state];
		}
		// Usage goes first, since whoever reads the text may leave on seeing it.
		this.onEvent({ type: 'usage', tokens: this.accumulator.usage() });
		this.passOnDeltas();
	}

	add(event: JsonObject, isNamedError = false): void {
		if (this.state === 'ended') return;
		const delta = this.accumulator.add(event);
		if (delta?.type === 'text-delta') this.text += delta.text;
		this.lastDelta = delta ?? this.lastDelta;
		if (isNamedError || isError(event)) {
			this.error = isObject(event.error) ? event.error : { message: event.error, ...event };
		}
	}

	finish(bytes: number): Body {
		// The last event may lack its blank line.
		this.parser.feed('\n\n');
		const bare = asObject(parseJson(this.bareJson));
		if (isError(bare)) this.add(bare);
		if (bytes > LARGEST_REPLY_BYTES) this.measure();
		this.passOnDeltas();

		const { accumulator, error, lastData: text } = this;
		const size = Math.max(this.size, text.length);
		const json = accumulator.body();
		if (error) return { text, size, json: { ...json, type: 'error', error }, isCutOff: false };
		const isWhole = accumulator.state !== 'open' || (this.isDone && accumulator.endsWithDone);
		return { text, size, json, isCutOff: !isWhole };
	}

	/** What has come since the last time, merged: the text, then any progress that followed it. */
	private passOnDeltas(): void {
		const { text, lastDelta } = this;
		this.text = '';
		this.lastDelta = undefined;
		if (text) this.onEvent({ type: 'text-delta', text });
		if (lastDelta?.type === 'progress') this.onEvent(lastDelta);
	}

	private measure(): void {
		this.size = Buffer.byteLength(JSON.stringify(this.accumulator.body() ?? null));
		if (this.size > LARGEST_REPLY_BYTES) throw new ReplyTooLargeError();
	}

	private addData(data: string, isNamedError: boolean): void {
		this.pendingLength = 0;
		if (this.state === 'ended') return;
		if (data.startsWith('[DONE]')) {
			this.isDone = true;
		} else if (data || isNamedError) {
			this.lastData = data;
			const event = parseReply(data);
			if (isObject(event)) this.add(event, isNamedError);
			else if (isNamedError) this.add({ message: data }, true);
			// An event that does not parse may have held text, and an answer with a hole is no answer.
			else if (data.startsWith('{')) this.isBroken = true;
		}
	}

	private addOddLine({ type, field, value = '', line = '' }: ParseError): void {
		if (this.state === 'ended') return;
		if (type === 'max-buffer-size-exceeded') throw new ReplyTooLargeError();
		// llama.cpp names the field "error" in place of "data".
		if (field === 'error') this.addData(value, true);
		else this.bareJson = line.startsWith('{') ? line : this.bareJson + line;
		if (this.bareJson.length > LARGEST_REPLY_BYTES) throw new ReplyTooLargeError();
	}
}
