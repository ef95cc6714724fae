import { searchableText, type Prompt } from '../../chat/conversation';
import type { Failure } from '../../chat/failures';

/** A number in JSON with as many digits as JavaScript keeps, or more. */
const LONG_NUMBER = /[:,[]\s*-?(\d{16,}|\d\.\d{14,}e\+\d+)(?=\s*[,\]}])/g;

/** Rounding leaves some 16 digits before the zeros. With far fewer, it was a round number already. */
const looksRounded = (digits: string): boolean =>
	Number(digits) > Number.MAX_SAFE_INTEGER &&
	/^[\d.]{12,}[1-9]/.test(digits) &&
	String(Number(digits)) === digits;

/**
 * Some of n8n's models parse a tool's arguments before we see them, which rounds a long id. A tool
 * would then act on the wrong record. A number that stands so in the prompt was not rounded.
 */
export function lostDigits(toolArguments: unknown[], prompt: Prompt): Failure | undefined {
	const isLost = toolArguments
		.map((sent) => (typeof sent === 'string' ? sent : JSON.stringify(sent ?? {})))
		.flatMap((json) => [...json.matchAll(LONG_NUMBER)])
		.some(([, digits = '']) => looksRounded(digits) && !searchableText(prompt).includes(digits));
	if (!isLost) return undefined;
	return {
		reason: 'bad_response',
		message:
			"The connected node rounded a long number in a tool call. Make that argument a string in the tool's schema.",
		countsAs: 'success',
	};
}
