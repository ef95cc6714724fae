import { parseTrusted } from '../base/json';
import { JsonMeter } from '../base/jsonMeter';

/** The nesting limit. Deeper values overflow the stack when they are serialised, in n8n too. */
const DEEPEST_LEVEL = 256;
/** Only this many of the longest spans are parsed, since a failed parse is slow. */
const MOST_CANDIDATES = 16;
/** A reply with more fence lines is searched as prose, since each section has a cost. */
const MOST_FENCE_LINES = 10_000;

/** A code fence on a line of its own. It is never inside a JSON string, which has no line breaks. */
const FENCE_LINE = /^([ \t]*```+[ \t]*[\w+-]*\r?)$/m;
const JSON_FENCE_LINE = /`[ \t]*(json\w?)?\r?$/i;
/** A bracket that begins JSON, or an attempt at it, rather than a remark in prose. */
const BEGINS_JSON =
	/[{[][ \t]*(?:[\r\n#]|\/[/*]|$)|\{\s*(?:["'“}]|[\w$]+\s*:)|\[[\s\d,.+\-Eaeflnrstu]*(?:["'[\]{]|$)/;
/** Brackets that are not JSON in a sentence: the citation "[1, 2]", the checkbox "[ ]", and "{}". */
const MARK = /[{[][\s\d,]*[\]}]/;
/** Such brackets are JSON if they are announced and end their line, as in "The ids are: [7]". */
const ANNOUNCED_MARK = new RegExp(
	String.raw`(?<=(?:^|[:\n]|\bis|\bare)\s{0,8})${MARK.source}[ .\x60]{0,8}(?:\r?\n|$)`,
);
/** The start of a span. It is one pattern, so that false starts cost no call each. */
const OPENER = new RegExp(
	`(?=[{[])(?!{{)(?:(?!${MARK.source})(?:${BEGINS_JSON.source})|${ANNOUNCED_MARK.source})`,
	'g',
);

/** What stands between the values of JSON Lines, or of a list that lost its brackets. */
const SEPARATOR = /^[\s,;]*$/;

const SCALAR = String.raw`(?:"[^"\n]{0,500}"|-?\d[\d.eE+-]{0,40}|true|false|null)`;
/** More members after a value's closing bracket, which therefore came too early. */
const MORE_MEMBERS = new RegExp(
	String.raw`[\s}\]]{0,200}(?:(?:,\s{0,200})?"[^"\n]{0,200}"\s?:\s{0,200}(?:[{[]|${SCALAR}\s{0,200}[,}])|(?<=\]),\s{0,200}${SCALAR}\s{0,200}[,\]])`,
	'y',
);
const STRAY_BRACKET = /\s{0,200}[}\]]/y;
const AFTER_A_KEY = /"\s?:\s*$/;

interface Span {
	text: string;
	/** Its index in the reply. */
	start: number;
	isFenced: boolean;
	/** Whether another span stands next to it, with no words between. */
	isInSeries: boolean;
}

export interface FoundJson extends Span {
	value: unknown;
}

export interface JsonSearch {
	/** Likeliest first: those in code fences, then those in prose. */
	found: FoundJson[];
	/** The limit that stopped the search, in words. */
	overLimit?: string;
}

interface Section {
	text: string;
	start: number;
	isJsonFence: boolean;
}

const isBracketed = (text: string): boolean => /^[{[]/.test(text);

const holdsFencedJson = ({ isJsonFence, text }: Section): boolean =>
	isJsonFence && isBracketed(text);

const longestOf = (spans: Span[]): Span[] =>
	spans.sort((a, b) => b.text.length - a.text.length).slice(0, MOST_CANDIDATES);

function standsAt(pattern: RegExp, text: string, index: number): boolean {
	pattern.lastIndex = index;
	return pattern.test(text);
}

/** Whether a span is only part of a value whose brackets do not match, so that the rest would be lost. */
function isFragment(text: string, start: number, end: number, isInSeries: boolean): boolean {
	if (standsAt(MORE_MEMBERS, text, end)) return true;
	// A bracket too many loses nothing, unless something before the span belongs inside it.
	if (!standsAt(STRAY_BRACKET, text, end)) return false;
	return isInSeries || AFTER_A_KEY.test(text.slice(Math.max(0, start - 20), start));
}

/** The longest outermost bracketed spans. Undefined if one is cut off, or is a fragment. */
function spansIn(section: Section, meter: JsonMeter): Span[] | undefined {
	const { text } = section;
	const isFenced = holdsFencedJson(section);
	let spans: Span[] = [];
	let lengthToBeat = 0;
	let previous: Span | undefined;
	let previousEnd = 0;
	OPENER.lastIndex = 0;
	for (let opener = OPENER.exec(text); opener; opener = OPENER.exec(text)) {
		const { index } = opener;
		const end = meter.endOfBrackets(text, index);
		if (end === -1) return undefined;
		const start = section.start + index;
		const span = { text: text.slice(index, end), start, isFenced, isInSeries: false };
		if (previous && SEPARATOR.test(text.slice(previousEnd, index))) {
			previous.isInSeries = span.isInSeries = true;
		}
		if (isFragment(text, index, end, span.isInSeries)) return undefined;
		if (span.text.length > lengthToBeat) {
			spans = longestOf([...spans, span]);
			lengthToBeat = spans[MOST_CANDIDATES - 1]?.text.length ?? 0;
		}
		previous = span;
		OPENER.lastIndex = previousEnd = end;
	}
	return spans;
}

function parse(span: Span): FoundJson | undefined {
	const value = parseTrusted(span.text);
	return value === undefined ? undefined : { ...span, value };
}

function parseLongest(spans: Span[]): FoundJson[] {
	const found = [];
	let longestBroken = 0;
	for (const span of longestOf(spans)) {
		// A small whole value beside a large broken one is an aside, and the broken one was the answer.
		if (span.text.length < longestBroken / 2) break;
		const json = parse(span);
		if (json) found.push(json);
		else longestBroken ||= span.text.length;
	}
	return found;
}

function sectionsOf(reply: string): Section[] {
	// Text alternates with fence lines: prose, fence, code, fence, prose…
	const split = reply.split(FENCE_LINE, 2 * MOST_FENCE_LINES + 2);
	const pieces = split.length % 2 === 0 ? [reply] : split;
	let end = 0;
	return pieces.flatMap((piece, index) => {
		end += piece.length;
		const text = piece.trim();
		if (index % 2 === 1 || !text) return [];
		const start = end - piece.trimStart().length;
		const isJsonFence = index % 4 === 2 && JSON_FENCE_LINE.test(pieces[index - 1] ?? '');
		return { text, start, isJsonFence };
	});
}

/** A number or a string, which counts only if it is the whole reply or the only fenced text. */
function scalarIn(sections: Section[]): FoundJson | undefined {
	const fences = sections.filter(({ isJsonFence }) => isJsonFence);
	const [only, second] = fences.length > 0 ? fences : sections;
	if (!only || second || isBracketed(only.text)) return undefined;
	const { text, start, isJsonFence } = only;
	return parse({ text, start, isFenced: isJsonFence, isInSeries: false });
}

/**
 * The JSON values that a reply may mean. Broken JSON is never mended, and never searched for whole
 * pieces. Time is linear in the text.
 */
export function searchJson(reply: string): JsonSearch {
	const sections = sectionsOf(reply);
	const scalar = scalarIn(sections);
	if (scalar) return { found: [scalar] };

	const meter = new JsonMeter(DEEPEST_LEVEL);
	const spansBySection = sections.map((section) => spansIn(section, meter));
	if (meter.overLimit) return { found: [], overLimit: meter.overLimit };
	const nothing = { found: [], ...(meter.isTooDeep && { overLimit: `${DEEPEST_LEVEL} levels` }) };
	// A reply that ends inside a value was cut off, so the values before it were not the answer.
	if (!spansBySection.at(-1)) return nothing;

	const spans = spansBySection.flatMap((some) => some ?? []);
	const fenced = parseLongest(spans.filter(({ isFenced }) => isFenced));
	if (fenced.length === 0 && sections.some(holdsFencedJson)) return nothing;
	const found = [...fenced, ...parseLongest(spans.filter(({ isFenced }) => !isFenced))];
	return found.length > 0 ? { found } : nothing;
}

export const findJson = (reply: string): FoundJson[] => searchJson(reply).found;
