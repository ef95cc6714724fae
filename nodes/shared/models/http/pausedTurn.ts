/** While Anthropic runs tools of its own, such as web search, it may pause a turn and want it sent back. */

import { asArray, asObject, isObject, type JsonObject } from '../../base/json';
import type { OnEvent } from '../../chat/model';
import { client as anthropic } from '../../protocols/anthropic/client';
import { blocksToSendBack } from '../../protocols/anthropic/reply';
import type { Client } from '../../protocols/protocol';
import type { Sending } from '../call';

/** Each pause comes after several of the vendor's own tool calls, so a turn with more has lost its way. */
const MOST_PAUSES = 5;

/** Adds up the counts in two records of usage, at any depth. */
function sumOf<T>(earlier: T, later: T): T {
	if (typeof earlier === 'number' && typeof later === 'number') return (earlier + later) as T;
	if (!isObject(earlier) || !isObject(later)) return later ?? earlier;
	const keys = Object.keys({ ...earlier, ...later });
	return Object.fromEntries(keys.map((key) => [key, sumOf(earlier[key], later[key])])) as T;
}

/** Sends a request, and again after each pause. The outcome is the whole turn as one reply. */
export async function throughPauses(
	client: Client,
	request: JsonObject,
	onEvent: OnEvent,
	post: (body: JsonObject, onEvent: OnEvent) => Sending,
): Sending {
	let outcome = await post(request, onEvent);
	for (let left = MOST_PAUSES; client === anthropic && left > 0; left--) {
		if ('reason' in outcome || outcome.brokeOff) break;
		const paused = asObject(outcome.json);
		if (paused.stop_reason !== 'pause_turn') break;

		const before = client.readUsage(paused);
		onEvent({ type: 'usage', tokens: before });
		const soFar = { role: 'assistant', content: blocksToSendBack(paused) };
		const next = await post(
			{ ...request, messages: [...asArray(request.messages), soFar] },
			(event) =>
				onEvent(event.type === 'usage' ? { ...event, tokens: sumOf(before, event.tokens) } : event),
		);
		if ('reason' in next) return next;
		const rest = asObject(next.json);
		// A reply without content is an error, and stays one.
		const content = Array.isArray(rest.content) && asArray(paused.content).concat(rest.content);
		outcome = { ...next, json: { ...rest, content, usage: sumOf(paused.usage, rest.usage) } };
	}
	return outcome;
}
