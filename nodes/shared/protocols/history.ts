import { hash } from 'node:crypto';
import { getOrMake } from '../base/collections';
import { callsIn, hasCalls, partsOf, resultsIn, textMessage } from '../chat/conversation';
import type { Message, Part, Prompt, ToolResultPart } from '../chat/conversation';
import type { UnlessRefused } from './protocol';

/** Google's stand-in for the signature on a call that another model made. */
export const FOREIGN_SIGNATURE = 'skip_thought_signature_validator';

/** Nine letters and digits: the one form of call id that every vendor accepts. */
const portableId = (id: string): string => hash('sha256', id).slice(0, 9);

/** A memory's window may begin with a tool call, which Gemini takes only after a user's message. */
function withOpeningMessage(messages: Message[]): Message[] {
	const first = messages.find((message) => message.role === 'user' || hasCalls(message));
	if (first?.role !== 'assistant') return messages;
	return [textMessage('user', '(The start of this conversation is left out.)'), ...messages];
}

/** Gemini matches results to calls by their order, and a caller may send them in any. */
function inOrderOfCalls(parts: Part[], before?: Message): Part[] {
	const calls = parts.length > 1 ? partsOf('toolCall', before?.parts ?? []) : [];
	if (calls.length < 2) return parts;
	const places = new Map(calls.map(({ id }, place) => [id, place]));
	const placeOf = ({ callId }: ToolResultPart) => places.get(callId) ?? calls.length;
	return resultsIn(parts)
		.toSorted((a, b) => placeOf(a.result) - placeOf(b.result))
		.flatMap(({ result, files }) => [result, ...files]);
}

/**
 * A conversation as one row may see it. The messages that this row wrote go back as it wrote them;
 * the others lose their vendor's data and get portable call ids.
 */
export function historyFor(
	origin: string,
	messages: Message[],
	unlessRefused: UnlessRefused,
): Message[] {
	const isOwn = (message: Message) => message.native?.origin === origin;
	const replays = messages.some(isOwn) && unlessRefused('nativeMessages', true);
	const replayed = callsIn(replays ? messages.filter(isOwn) : []);
	const wireIds = new Map(replayed.map(({ id, vendorId }) => [id, vendorId ?? portableId(id)]));
	const wireId = (id: string) => getOrMake(wireIds, id, () => portableId(id));

	const withWireId = (part: Part): Part => {
		if (part.type === 'toolCall') return { ...part, id: wireId(part.id) };
		return part.type === 'toolResult' ? { ...part, callId: wireId(part.callId) } : part;
	};
	return withOpeningMessage(messages).map((message, at, all) => ({
		role: message.role,
		parts: inOrderOfCalls(message.parts, all[at - 1]).map(withWireId),
		native: replays && isOwn(message) ? message.native : undefined,
	}));
}

/** For a model without a system role. The text joins the first message, since such a model wants the roles to alternate. */
export function withSystemInFirstMessage(prompt: Prompt): Prompt {
	const [first, ...rest] = prompt.messages;
	const opening = textMessage('user', prompt.system);
	const messages =
		first?.role === 'user'
			? [{ ...first, parts: [...opening.parts, ...first.parts] }, ...rest]
			: [opening, ...prompt.messages];
	return { ...prompt, system: '', messages };
}

/** Joins neighbours of one role, for the protocols that want the roles to alternate. */
export function alternating<T>(
	messages: Message[],
	convert: (message: Message) => T[],
): Array<{ role: Message['role']; content: T[] }> {
	const joined: Array<{ role: Message['role']; content: T[] }> = [];
	for (const message of messages) {
		const last = joined.at(-1);
		if (last?.role === message.role) last.content.push(...convert(message));
		else joined.push({ role: message.role, content: [...convert(message)] });
	}
	return joined;
}
