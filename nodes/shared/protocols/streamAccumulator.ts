import { asObject, asString, type JsonObject } from '../base/json';
import type { Delta, Tokens } from '../chat/model';

export type { Delta };

/** A stream is `complete` once it may properly stop, though usage or an error can still follow. */
export type StreamState = 'open' | 'complete' | 'ended';

/**
 * Folds one stream's events into the body of a whole reply, so that one reader serves both. Its
 * text deltas add up to the text in that body, and no JSON makes it throw.
 */
export interface StreamAccumulator {
	state: StreamState;
	/** Keep-alives count as progress inside a thinking block, and nowhere else. */
	isInThinkingBlock?: boolean;
	/** Whether `data: [DONE]` is a proper ending by itself. */
	readonly endsWithDone?: boolean;
	add(event: JsonObject): Delta | undefined;
	/** What the stream has reported so far. */
	usage(): Tokens;
	/** All that it holds so far. Undefined until an event of its protocol has come. */
	body(): JsonObject | undefined;
}

export const PROGRESS: Delta = { type: 'progress' };
export const THINKING: Delta = { type: 'progress', isThinking: true };

export const textDelta = (text: string): Delta | undefined =>
	text ? { type: 'text-delta', text } : undefined;

/** Streams pad their events with null and '', which must not erase what came before. */
export function overwrite(target: JsonObject, source: unknown): void {
	for (const [key, value] of Object.entries(asObject(source))) {
		if (key !== '__proto__' && (value ?? '') !== '') target[key] = value;
	}
}

/** Returns the text that it appended. */
export function append(target: JsonObject, key: string, fragment: unknown): string {
	const text = asString(fragment);
	if (text) target[key] = asString(target[key]) + text;
	return text;
}
