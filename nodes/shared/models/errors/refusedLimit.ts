/** Reads from a provider's error how high an output limit it would take. */

import type { Diagnosis } from './diagnose';
import { LONGEST_READ } from './providerError';

/** What nearly every model may write. It is tried when the error names no number. */
const SAFE_LIMIT = 4096;
/** With less room than this, the answer would likely be cut off, and the long prompt paid for in vain. */
const LEAST_ROOM = 1000;
/** A lower number in an error is something else. */
const LOWEST_CEILING = 256;

const NAMES_THE_LIMIT =
	/max(imum)?[ _-]?(new|completion|output)?[ _-]?tokens|maxTokens|(completion|output) tokens|num_predict/i;
const TOO_HIGH =
	/too (large|high|big|many)|exceed|above|at most|range|between|less than|greater than|larger than|lower than|maximum|up to|[<>≤]|范围|超过|不能大于/i;
const TOO_LOW = /must be (greater|larger|at least)|minimum|too (small|low)/i;
/** How far from the limit's name an error speaks of it. The rest may be a copy of our request. */
const NEARBY = { before: 80, after: 200 };
/** Not the digits in a model's name, a version, a request's id or a status. */
const NUMBER = /(?<![\w./-]|(?:code|status|http|error|id)\W{1,3})\d{3,9}(?![\w-]|\.\d|>)/gi;

const WINDOW =
	/(?:context (?:length|window|size|limit)(?: is| of)?(?: only)?|\bLimit|must be <=|\d >|max_model_len ?=)\W{0,2}(\d{3,9})\b(?! \+)/;
const REQUESTED = /requested (?:about |a total of )?(\d+)/i;
const INPUT = /(\d+) (?:input|`inputs`) tokens|(\d+) \+ \d+ >/i;
const AFFORDABLE = /can only afford (\d+)/i;

function numberIn(pattern: RegExp, words: string): number | undefined {
	const digits = pattern.exec(words)?.slice(1).find(Boolean);
	return digits === undefined ? undefined : Number(digits);
}

/** What this prompt leaves of a context, an allowance or a balance that the limit counts against. */
function roomLeft(words: string, sent: number): number | undefined {
	const affordable = numberIn(AFFORDABLE, words);
	if (affordable !== undefined) return affordable;
	const window = numberIn(WINDOW, words);
	const requested = numberIn(REQUESTED, words) ?? 0;
	const input = numberIn(INPUT, words) ?? (requested > sent ? requested - sent : undefined);
	if (window === undefined || input === undefined) return undefined;
	// OpenRouter only estimates the prompt.
	return window - Math.ceil(input * (words.includes('requested about') ? 1.05 : 1));
}

/** The highest number below ours that the error names. */
function statedCeiling(words: string, sent: number): number | undefined {
	const numbers = [...words.matchAll(NUMBER)].map(({ 0: digits, index }) => {
		const isExclusive = words.startsWith(' (exclusive)', index + digits.length);
		return Number(digits) - (isExclusive ? 1 : 0);
	});
	const lower = numbers.filter((number) => number >= LOWEST_CEILING && number < sent);
	return lower.length > 0 ? Math.max(...lower) : undefined;
}

/** Some gateways pass a vendor's 400 on as a 500. */
const MAY_BE_THE_LIMIT = ['bad_request', 'context_too_long', 'server_error'];

/** The limit to try in place of the one that was `sent`. A lasting one is the model's own, and so holds for every prompt. */
export function findCeiling(
	{ reason, message, objection }: Diagnosis,
	sent: number,
): { ceiling: number; isLasting?: boolean } | undefined {
	if (!MAY_BE_THE_LIMIT.includes(reason)) return undefined;
	const said = objection ?? message.split('It said: ')[1] ?? '';
	const words = said.slice(0, LONGEST_READ).replace(/(?<=\d),(?=\d{3}\b)/g, '');
	const room = roomLeft(words, sent);
	if (room !== undefined) return room < LEAST_ROOM ? undefined : { ceiling: room };

	const at = words.search(NAMES_THE_LIMIT);
	const nearby = words.slice(Math.max(0, at - NEARBY.before), at + NEARBY.after);
	if (at < 0 || !TOO_HIGH.test(nearby) || TOO_LOW.test(nearby)) return undefined;
	// Its numbers are then the prompt's and the context's.
	if (reason === 'context_too_long') {
		return words.includes(String(sent)) ? { ceiling: SAFE_LIMIT } : undefined;
	}
	const stated = statedCeiling(nearby, sent);
	return { ceiling: stated ?? SAFE_LIMIT, isLasting: stated !== undefined };
}
