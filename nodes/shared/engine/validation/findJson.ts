import { parseJson } from '../../base/json';

/** Deeper values overflow the stack of whoever serialises them next, n8n included. */
const DEEPEST_LEVEL = 256;
/** A failed parse is slow, and the answer is not the seventeenth longest thing in a reply. */
const MOST_CANDIDATES = 16;

/** A JSON string cannot hold a line break, so a fence on a line of its own is never inside one. */
const FENCE_LINE = /^[ \t]*```+[ \t]*([\w+-]*)\r?$/m;
/** A bracket that begins JSON, or an attempt at it, rather than a remark in prose. */
const BEGINS_JSON =
	/[{[][ \t]*(?:[\r\n#]|\/[/*]|$)|\{\s*(?:["'“}]|[\w$]+\s*:)|\[[\s\d,.+\-Eaeflnrstu]*(?:["'[\]{]|$)/;
/** In a sentence, "[1, 2]", "[ ]" and "{}" are a citation, a checkbox and a figure of speech… */
const MARK = /[{[][\s\d,]*[\]}]/;
/** …unless they are announced and end their line, as in "The ids are: [7]". */
const ANNOUNCED_MARK = new RegExp(
	String.raw`(?<=(?:^|[:\n]|\bis|\bare)\s{0,8})${MARK.source}[ .\x60]{0,8}(?:\r?\n|$)`,
);
/** One pattern, so that a megabyte of false starts is passed over without a call for each. */
const OPENER = new RegExp(
	`(?=[{[])(?!{{)(?:(?!${MARK.source})(?:${BEGINS_JSON.source})|${ANNOUNCED_MARK.source})`,
	'g',
);

export interface FoundJson {
	text: string;
	value: unknown;
}

interface Section {
	text: string;
	isJsonFence: boolean;
}

/** Just past the bracket that closes the one at `start`, or -1 if none does or they nest too deep. */
function endOfBrackets(text: string, start: number): number {
	let depth = 0;
	let inString = false;
	for (let at = start; at < text.length && depth <= DEEPEST_LEVEL; at++) {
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

const longestOf = (spans: string[]): string[] =>
	spans.sort((a, b) => b.length - a.length).slice(0, MOST_CANDIDATES);

/** The longest outermost bracketed spans. Undefined if one is cut off. */
function spansIn(text: string): string[] | undefined {
	let spans: string[] = [];
	let lengthToBeat = 0;
	OPENER.lastIndex = 0;
	for (let opener = OPENER.exec(text); opener; opener = OPENER.exec(text)) {
		const end = endOfBrackets(text, opener.index);
		if (end === -1) return undefined;
		if (end - opener.index > lengthToBeat) {
			spans = longestOf([...spans, text.slice(opener.index, end)]);
			lengthToBeat = spans[MOST_CANDIDATES - 1]?.length ?? 0;
		}
		OPENER.lastIndex = end;
	}
	return spans;
}

function parse(text: string): FoundJson | undefined {
	const value = parseJson(text);
	return value === undefined ? undefined : { text, value };
}

function parseLongest(spans: string[]): FoundJson[] {
	const found = [];
	let longestBroken = 0;
	for (const span of longestOf(spans)) {
		// Beside a large broken value, a small whole one is an aside.
		if (span.length < longestBroken / 2) break;
		const json = parse(span);
		if (json) found.push(json);
		else longestBroken ||= span.length;
	}
	return found;
}

const isBracketed = (text: string): boolean => /^[{[]/.test(text);

function sectionsOf(reply: string): Section[] {
	// Text alternates with a fence's language: prose, tag, code, tag, prose…
	const pieces = reply.split(FENCE_LINE);
	return pieces.flatMap((piece, index) => {
		const isJsonFence = index % 4 === 2 && /^(json\w?)?$/i.test(pieces[index - 1] ?? '');
		const text = piece.trim();
		return index % 2 === 0 && text ? { text, isJsonFence } : [];
	});
}

/**
 * The JSON values that a reply may mean, likeliest first: those in code fences, then those in prose.
 * Broken JSON is never mended, and never searched for whole pieces. Time is linear in the text.
 */
export function findJson(reply: string): FoundJson[] {
	const sections = sectionsOf(reply).map((section) => ({
		...section,
		spans: spansIn(section.text),
	}));
	const fences = sections.filter(({ isJsonFence }) => isJsonFence);

	// A number or a string counts only where it is all that was said, or all that was fenced.
	const [only, ...others] = fences.length > 0 ? fences : sections;
	const scalar = only && others.length === 0 && !isBracketed(only.text) && parse(only.text);
	if (scalar) return [scalar];

	// When a reply ends inside a value, whatever came before was not the answer.
	if (!sections.at(-1)?.spans) return [];

	const attempts = fences.filter(({ text }) => isBracketed(text));
	const fenced = parseLongest(attempts.flatMap(({ spans }) => spans ?? []));
	if (attempts.length > 0 && fenced.length === 0) return [];
	const rest = sections.filter(({ isJsonFence, text }) => !(isJsonFence && isBracketed(text)));
	return [...fenced, ...parseLongest(rest.flatMap(({ spans }) => spans ?? []))];
}
