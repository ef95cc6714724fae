import { isDeeperThan, parseJson } from '../json';

/** Deeper values overflow the stack of whoever serialises them next, n8n included. */
const DEEPEST_LEVEL = 256;
/** A failed parse is slow, and the answer is not the seventeenth longest thing in a reply. */
const MOST_CANDIDATES = 16;

/** A JSON string cannot hold a line break, so a fence on a line of its own is never inside one. */
const FENCE_LINE = /^[ \t]*```+[ \t]*([\w+-]*)\r?$/m;
/** A bracket that begins JSON, or an attempt at it, rather than a remark in prose. */
const OPENER = /\{\s*(?:["'“}]|[\w$]+\s*:|\/[/*])|\[[\s\d,.+\-Eaeflnrstu]*(?:["[\]{]|$)/g;
/** In prose, "[1]", "[ ]" and "[]" are a citation, a checkbox and a type… */
const PROSE_MARK = /^\[\s*\d{0,3}\]$/;
/** …unless they are announced, as in "The ids are: [7]". */
const ANNOUNCEMENT = /:\s*$/;

export interface FoundJson {
	text: string;
	value: unknown;
}

/** Just past the bracket that closes the one at `start`, or -1. */
function endOfBrackets(text: string, start: number): number {
	let depth = 0;
	let inString = false;
	for (let at = start; at < text.length; at++) {
		const character = text[at];
		if (inString) {
			if (character === '\\') at++;
			else if (character === '"') inString = false;
		} else if (character === '"') inString = true;
		else if (character === '{' || character === '[') depth++;
		else if ((character === '}' || character === ']') && --depth === 0) return at + 1;
	}
	return -1;
}

/** The outermost bracketed spans. None if one is cut off: what else is there is not the answer. */
function spansIn(text: string): string[] {
	const spans = [];
	OPENER.lastIndex = 0;
	for (let opener = OPENER.exec(text); opener; opener = OPENER.exec(text)) {
		const end = endOfBrackets(text, opener.index);
		if (end === -1) return [];
		const span = text.slice(opener.index, end);
		const lead = text.slice(Math.max(0, opener.index - 4), opener.index);
		if (!PROSE_MARK.test(span) || ANNOUNCEMENT.test(lead)) spans.push(span);
		OPENER.lastIndex = end;
	}
	return spans;
}

function parse(text: string): FoundJson | undefined {
	const value = parseJson(text);
	return value === undefined || isDeeperThan(DEEPEST_LEVEL, value) ? undefined : { text, value };
}

function parseLongest(spans: string[]): FoundJson[] {
	const found = [];
	let longestBroken = 0;
	for (const span of spans.sort((a, b) => b.length - a.length).slice(0, MOST_CANDIDATES)) {
		// Beside a large broken value, a small whole one is an aside.
		if (span.length < longestBroken / 2) break;
		const json = parse(span);
		if (json) found.push(json);
		else longestBroken ||= span.length;
	}
	return found;
}

/** Spares the parser a long walk through text that cannot be one value. */
function parseWhole(text: string): FoundJson | undefined {
	const closer = { '{': '}', '[': ']' }[text.charAt(0)];
	return closer === undefined || text.endsWith(closer) ? parse(text) : undefined;
}

function findIn(sections: string[]): FoundJson[] {
	return parseLongest(sections.flatMap(spansIn));
}

/**
 * The JSON values that a reply may mean, likeliest first: all of it, its code fences, its prose.
 * Broken JSON is never mended, and never searched for whole pieces. Time is linear in the text.
 */
export function findJson(reply: string): FoundJson[] {
	const whole = parseWhole(reply.trim());
	if (whole) return [whole];

	// Alternates between text and a fence's language: prose, tag, code, tag, prose…
	const pieces = reply.split(FENCE_LINE);
	const fenced = pieces
		.filter((_, index) => index % 4 === 2 && /^(json\w?)?$/i.test(pieces[index - 1] ?? ''))
		.map((code) => code.trim());

	const [first] = fenced;
	const lone = fenced.length === 1 && first !== undefined && parseWhole(first);
	if (lone) return [lone];
	const attempts = fenced.filter((code) => /^[{[]/.test(code));
	return findIn(attempts.length > 0 ? attempts : pieces.filter((_, index) => index % 2 === 0));
}
