/**
 * LangChain drops some endings of a reply, so that a blocked prompt or an output limit would look
 * like a broken stream. These patches put each into a form that it does pass on.
 */

import { asObject, asObjects, asString, type JsonObject } from '../../base/json';
import { isGemini } from './gemini';
import type { ChatModel, Runnable } from './langChain';

type Method = (...args: unknown[]) => Promise<unknown>;
type Events = AsyncIterable<JsonObject>;

const patched = new WeakSet<object>();

/** Passes what a method resolves to through `mend`. A method that is not there is left alone. */
function patch(owner: JsonObject, name: string, mend: (result: JsonObject) => unknown): void {
	const original = owner[name];
	if (typeof original !== 'function' || patched.has(original)) return;
	const method: Method = async (...args) =>
		mend(asObject(await (original as Method).apply(owner, args)));
	patched.add(method);
	owner[name] = method;
}

async function* mended(events: unknown, mend: (event: JsonObject) => JsonObject): Events {
	for await (const event of events as Events) yield mend(event);
}

/** It skips a reply without a candidate, and trips over a candidate without content. */
function withContent(reply: JsonObject): JsonObject {
	const { blockReason } = asObject(reply.promptFeedback);
	const blocked = blockReason ? { finishReason: `SAFETY: ${asString(blockReason)}` } : undefined;
	const candidate: JsonObject | undefined = asObjects(reply.candidates)[0] ?? blocked;
	if (!candidate || candidate.content) return reply;
	return { ...reply, candidates: [{ ...candidate, content: { role: 'model', parts: [] } }] };
}

/** It reads only `response.completed`. The response inside still says how it ended. */
function asCompleted(event: JsonObject): JsonObject {
	const { error } = asObject(event.response);
	if (event.type === 'response.failed' && error) {
		throw Object.assign(new Error('The response failed.'), { error });
	}
	if (event.type !== 'response.incomplete' && event.type !== 'response.failed') return event;
	return { ...event, type: 'response.completed' };
}

/** `runnable` is the model with its tools, which for OpenAI is a new object. */
export function keepEndings(model: ChatModel, runnable: Runnable): void {
	if (isGemini(model)) {
		const client = asObject(model.client);
		patch(client, 'generateContent', (result) => ({
			...result,
			response: withContent(asObject(result.response)),
		}));
		patch(client, 'generateContentStream', (result) => ({
			...result,
			stream: mended(result.stream, withContent),
		}));
	}
	patch(asObject(asObject(runnable).responses), 'completionWithRetry', (result) =>
		Symbol.asyncIterator in result ? mended(result, asCompleted) : result,
	);
}
