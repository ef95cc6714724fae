import { hash } from 'node:crypto';
import { partsOf, textMessage } from '../chat/conversation';
import type { FilePart, Message, Part, Prompt } from '../chat/conversation';
import type { UnlessRefused } from '../models/optionalParams';

/** Google's stand-in for the signature on a call that another model made. */
export const FOREIGN_SIGNATURE = 'skip_thought_signature_validator';

/** Nine letters and digits: the one form of call id that every vendor accepts. */
const portableId = (id: string): string => hash('sha256', id).slice(0, 9);

/** A memory's window may begin with a tool call, which Gemini takes only after a user's turn. */
function withOpeningTurn(messages: Message[]): Message[] {
	const first = messages.find(
		({ role, parts }) => role === 'user' || partsOf('toolCall', parts).length > 0,
	);
	if (first?.role !== 'assistant') return messages;
	return [textMessage('user', '(The start of this conversation is left out.)'), ...messages];
}

/**
 * A conversation as one row may see it. The turns that this row wrote go back as it wrote them;
 * the others lose their vendor's data and get portable call ids.
 */
export function historyFor(
	origin: string,
	messages: Message[],
	unlessRefused: UnlessRefused,
): Message[] {
	const isOwn = (message: Message) => message.native?.origin === origin;
	const replayed =
		messages.some(isOwn) && unlessRefused('nativeTurns', true) ? messages.filter(isOwn) : [];
	const vendorIds = new Map(
		replayed.flatMap(({ parts }) =>
			partsOf('toolCall', parts).map((call) => [call.id, call.vendorId]),
		),
	);
	const wireId = (id: string) => vendorIds.get(id) ?? portableId(id);

	const withWireId = (part: Part): Part => {
		if (part.type === 'toolCall') return { ...part, id: wireId(part.id) };
		return part.type === 'toolResult' ? { ...part, callId: wireId(part.callId) } : part;
	};
	return withOpeningTurn(messages).map((message) => ({
		role: message.role,
		parts: message.parts.map(withWireId),
		native: replayed.includes(message) ? message.native : undefined,
	}));
}

/** For a model without a system role. It is one turn, since such a model wants the roles to alternate. */
export function withSystemInFirstTurn(prompt: Prompt): Prompt {
	const [first, ...rest] = prompt.messages;
	const opening = textMessage('user', prompt.system);
	const messages =
		first?.role === 'user'
			? [{ ...first, parts: [...opening.parts, ...first.parts] }, ...rest]
			: [opening, ...prompt.messages];
	return { ...prompt, system: '', messages };
}

/** Joins neighbours of one role, for the protocols that want the roles to take turns. */
export function alternating<T>(
	messages: Message[],
	convert: (message: Message) => T[],
): Array<{ role: Message['role']; content: T[] }> {
	const turns: Array<{ role: Message['role']; content: T[] }> = [];
	for (const message of messages) {
		const last = turns.at(-1);
		if (last?.role === message.role) last.content.push(...convert(message));
		else turns.push({ role: message.role, content: [...convert(message)] });
	}
	return turns;
}

export const isImage = (file: FilePart): boolean => file.mediaType.startsWith('image/');

export const dataUrl = (file: FilePart): string => `data:${file.mediaType};base64,${file.base64}`;
