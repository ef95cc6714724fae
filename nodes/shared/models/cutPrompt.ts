/**
 * Some servers, Ollama among them, drop what does not fit their context window and answer from the
 * rest. Their count of input tokens shows it.
 */

import type { Part, Prompt } from '../chat/conversation';
import type { Failure } from '../chat/failures';
import type { Tokens } from '../chat/model';

/** A window is a multiple of one of these. So is its half, to which Ollama cuts. */
const WINDOW_STEPS = [1000, 1024];
/** How far the count may be from that, for the few tokens that a server keeps or adds. */
const SLACK = 8;

/** Usual tokenizers give each word a token or more. This leaves room for those that join words. */
const FEWEST_TOKENS_PER_WORD = 0.75;

/** Scripts without spaces, and the most letters that a token of theirs holds on average. */
const IDEOGRAPH = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]`;
const THAI = String.raw`\p{sc=Thai}`;
const WORD = new RegExp(
	String.raw`(?:(${IDEOGRAPH})\1{0,99}){1,2}|${THAI}{1,6}|(?:(?!${IDEOGRAPH})[\p{L}\p{M}'’_]){1,99}|\d{1,99}`,
	'gu',
);

function textIn(part: Part): string {
	if (part.type === 'toolResult') return part.output;
	return part.type === 'text' ? part.text : '';
}

/** Files, tools, signs and white space count for nothing, so this errs on the low side. */
function hasMoreWordsThan(most: number, { system, messages }: Prompt): boolean {
	let words = 0;
	for (const text of [system, ...messages.flatMap(({ parts }) => parts.map(textIn))]) {
		const matches = text.matchAll(WORD);
		while (!matches.next().done) if (++words > most) return true;
	}
	return false;
}

/** A low count alone proves nothing, since some servers leave out what their prompt cache held. */
const fillsAWindow = (count: number): boolean =>
	WINDOW_STEPS.some((step) => count + SLACK >= step && (count + SLACK) % step <= 2 * SLACK);

/** The failure of a row that answered without reading the whole prompt. */
export function promptWasCut(prompt: Prompt, tokens: Tokens): Failure | undefined {
	if (tokens.cacheRead || tokens.cacheWrite || !fillsAWindow(tokens.input)) return;
	if (!hasMoreWordsThan(tokens.input / FEWEST_TOKENS_PER_WORD, prompt)) return;
	return {
		reason: 'context_too_long',
		message: `The server read only ${tokens.input.toLocaleString('en')} tokens of a longer prompt, and answered without the rest. Raise its context length (in Ollama, OLLAMA_CONTEXT_LENGTH), or send less.`,
	};
}
