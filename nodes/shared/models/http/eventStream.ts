import { createParser, type ParseError } from 'eventsource-parser';
import { asObject, isObject, parseJson, type JsonObject } from '../../base/json';
import { JsonMeter } from '../../base/jsonMeter';
import type { UsageEvent } from '../../chat/model';
import { LARGEST_REPLY_BYTES, ReplyTooLargeError } from '../../outbound/http';
import { textDelta, THINKING } from '../../protocols/streamAccumulator';
import type { Delta, StreamAccumulator, StreamState } from '../../protocols/streamAccumulator';

export interface Body {
	/** Of a stream, only the last event. */
	text: string;
	/** Of a stream, the body that a whole reply would have had. Undefined if there is no JSON. */
	json: unknown;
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
	/** How much has been fed since the last event. */
	pendingLength = 0;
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

	constructor(private readonly accumulator: StreamAccumulator) {}

	get state(): StreamState {
		return this.error || this.isDone || this.isBroken ? 'ended' : this.accumulator.state;
	}

	feed(text: string): void {
		this.pendingLength += text.length;
		this.parser.feed(text);
		if (this.accumulator.isInThinkingBlock) this.lastDelta = THINKING;
	}

	/** The last event may lack its blank line. */
	flush(): void {
		this.parser.feed('\n\n');
		const bare = asObject(parseJson(this.bareJson));
		if (isError(bare)) this.add(bare);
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

	usage(): UsageEvent {
		return { type: 'usage', tokens: this.accumulator.usage() };
	}

	/** What has come since the last call, merged: the text, then any progress that followed it. */
	takeDeltas(): Delta[] {
		const text = textDelta(this.text);
		const deltas = text ? [text] : [];
		if (this.lastDelta?.type === 'progress') deltas.push(this.lastDelta);
		this.text = '';
		this.lastDelta = undefined;
		return deltas;
	}

	body(): Body {
		const { accumulator, error, lastData: text } = this;
		const json = accumulator.body();
		if (error) return { text, json: { ...json, type: 'error', error }, isCutOff: false };
		const isWhole = accumulator.state !== 'open' || (this.isDone && accumulator.endsWithDone);
		return { text, json, isCutOff: !isWhole };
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
