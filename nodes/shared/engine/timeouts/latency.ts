import type { Prompt } from '../../chat/conversation';
import { LearnedLimit } from './learnedLimit';

/** Under this many characters, a prompt's size hardly delays the first token. */
const SMALL_PROMPT = 16_000;
const SIZE_SMOOTHING = 0.05;

function sizeOf({ system, messages }: Prompt): number {
	let size = system.length;
	for (const part of messages.flatMap(({ parts }) => parts)) {
		if (part.type === 'text') size += part.text.length;
		else if (part.type === 'toolResult') size += part.output.length;
		else if (part.type === 'file') size += SMALL_PROMPT + part.base64.length / 10;
		else if (part.type === 'imageUrl') size += 2 * SMALL_PROMPT;
	}
	return size;
}

/** What this process has learned of one row's speed. */
export class Latency {
	readonly firstToken = new LearnedLimit();
	/** The longest pause within each answer. */
	readonly pause = new LearnedLimit();
	private usualSize = 0;

	/** How many times longer than usual this prompt may take to its first token. */
	scaleFor(prompt: Prompt): number {
		const size = sizeOf(prompt);
		const usual = Math.max(SMALL_PROMPT, this.usualSize);
		// Capped, so that one giant prompt does not become the usual one.
		this.usualSize += SIZE_SMOOTHING * (Math.min(size, 4 * usual) - this.usualSize);
		return Math.max(1, size / usual);
	}
}
