/** Where a prompt is marked for the provider's cache. */

import { isQuestion, partsIn, textParts, wordsIn } from './conversation';
import type { CacheMark, Message, Part, Prompt, TextPart, Tool } from './conversation';

/** No model caches fewer than 512 tokens, and a shorter text cannot hold that many. */
const FEWEST_BYTES = 1500;

/** How much of this prompt the next request will begin with. A tool that is forced starts no loop. */
export function reuseOf({ messages, tools, toolChoice }: Prompt): Prompt['reuse'] {
	const mayLoop = tools.length > 0 && (!toolChoice || toolChoice === 'required');
	return mayLoop || messages.some(({ role }) => role === 'assistant') ? 'all' : undefined;
}

export const marksOf = ({ toolsMark, markedSystem = [], messages }: Prompt): CacheMark[] =>
	[toolsMark, ...[...markedSystem, ...partsIn(messages)].map((part) => part.cacheMark)].filter(
		(mark) => mark !== undefined,
	);

export const lastMarkOn = (pieces: Array<Part | Tool>): CacheMark | undefined =>
	pieces.findLast(({ cacheMark }) => cacheMark)?.cacheMark;

export const withoutMark = ({ cacheMark: _mark, ...part }: Part): Part => part;

export const withoutMarks = (prompt: Prompt): Prompt => ({
	...prompt,
	toolsMark: undefined,
	markedSystem: undefined,
	messages: prompt.messages.map((one) =>
		lastMarkOn(one.parts) ? { ...one, parts: one.parts.map(withoutMark) } : one,
	),
});

const bytesOf = (part: Part): number =>
	part.type === 'file' || part.type === 'imageUrl' ? Infinity : Buffer.byteLength(wordsIn(part));

function isTooShort({ system, tools, messages, reuse }: Prompt): boolean {
	let bytes = Buffer.byteLength(system);
	const isEnough = (more: number) => (bytes += more) >= FEWEST_BYTES;
	return !(
		isEnough(0) ||
		tools.some((tool) => isEnough(JSON.stringify(tool).length)) ||
		(reuse === 'all' && messages.some(({ parts }) => parts.some((part) => isEnough(bytesOf(part)))))
	);
}

/**
 * A provider finds a beginning only where an earlier request had a mark, and looks back only a few
 * blocks for one. With the system text these make four marks, which is all that Anthropic takes.
 */
function placesToMark(messages: Message[]): number[] {
	const last = messages.length - 1;
	const endOfPreviousRequest = messages.findLastIndex(
		({ role }, at) => role === 'user' && at < last,
	);
	// Examples before a question are sent again, while the question changes.
	const beforeQuestion = messages.findLastIndex(isQuestion) - 1;
	return [beforeQuestion, endOfPreviousRequest, last];
}

function withMarkAtEnd(message: Message): Message {
	const last = message.parts.at(-1);
	return last ? { ...message, parts: message.parts.with(-1, { ...last, cacheMark: {} }) } : message;
}

/** Marks what will be sent again, unless the caller has marked the prompt itself. */
export function withOwnMarks(prompt: Prompt): Prompt {
	const { system, messages, tools, reuse } = prompt;
	if (!reuse || marksOf(prompt).length > 0 || isTooShort(prompt)) return prompt;
	const places = reuse === 'all' ? placesToMark(messages) : [];
	return {
		...prompt,
		// Tools come before the system text, so its mark covers them.
		toolsMark: !system && tools.length > 0 ? {} : undefined,
		markedSystem: textParts(system).map((part) => ({ ...part, cacheMark: {} })),
		messages: messages.map((one, at) => (places.includes(at) ? withMarkAtEnd(one) : one)),
	};
}

/** The system text, cut after each of its marks. */
export function systemParts({ system, markedSystem = [] }: Prompt): TextPart[] {
	const parts: TextPart[] = [];
	let from = 0;
	for (const { text, cacheMark } of markedSystem) {
		const start = system.indexOf(text, from);
		if (start < 0) continue;
		parts.push({ type: 'text', text: system.slice(from, start + text.length), cacheMark });
		from = start + text.length;
	}
	return [...parts, ...textParts(system.slice(from))];
}
