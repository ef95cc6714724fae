import { parseJson } from '../base/json';
import { quoted } from '../base/text';
import { Field } from '../options/field';

const BULLET = /^(?:[-*+–—]\s+|[•·▪●◦]\s*|\d{1,3}[.)]\s+)(?=\S)/;
/** A phrase in quotes, with the separator after it. An apostrophe inside a word closes nothing. */
const QUOTED = /(?:["“„«]([^"“”«»]+)["“”»]|['‘`](.+?)['’`])\s*(?:[,;，、]\s*|$)/gy;
/** Stands between keywords. The comma of "1,000" or "3,5" belongs to its number. */
const SEPARATOR = /(?!(?<=(?<!\d)\d{1,3}),\d{1,3}(?!\d))[,;|\t，；、،]/;
/** A comma as sentences have it. Any other separator, as in "a,b" or "a; b", marks a list. */
const SENTENCE_COMMA = /[,،]\s|，/;
/** A clause that follows its comma, as in "Sorry, but". */
const CLAUSE = /^(?:but|and|so|because|please)\b/i;
const LAST_OF_A_LIST = /^(?:and|or) /i;
/** Words that stand beside a comma in speech and in names, and seldom in a list of keywords. */
const SPOKEN =
	/(?<![\p{L}-])(?:i|we|you|sorry|apologies|unfortunately|however|well|yes|no|oh|ok|okay|sure|certainly|hi|hello|dear|thanks|regards|inc|ltd|llc|jr|ich|leider|nein|ja|hallo|je|désolée?|non|oui|bonjour|siento|hola|desculpe|não|извините|нет)(?![\p{L}-])|我|抱歉|对不起|對不起|你好|您好|申し訳|すみません/iu;
const MOST_WORDS_IN_A_KEYWORD = 3;
/** Signs of code or markup, whose separators may be its own, as in `for(;;)`, `a || b` or `f(a, b)`. */
const CODE = /[(){}<>=]|&#?\w+;|\|\||^\|/;
const IN_QUOTES = /^["“„«'‘`](.+)["“”»'’`]$/;
const LIST_PUNCTUATION = /^(?:```\w*|\[|\])$/;

/** The phrases of a line that holds only quoted ones, perhaps in square brackets. */
function quotedPhrases(line: string): string[] | undefined {
	const list = line.replace(/^\[\s*|\s*\]$/g, '');
	const matches = [...list.matchAll(QUOTED)];
	const isWhole = list !== '' && matches.map(([text]) => text).join('') === list;
	return isWhole ? matches.map(([, double, single]) => double ?? single ?? '') : undefined;
}

/** Removes what marks the lines as a list. A mark on only some lines is part of their phrases. */
function withoutListMarks(lines: string[]): string[] {
	const isWrapped =
		lines.length > 2 && [lines[0], lines.at(-1)].every((line) => LIST_PUNCTUATION.test(line ?? ''));
	if (isWrapped) return withoutListMarks(lines.slice(1, -1));
	const hasBullets = lines.every((line) => BULLET.test(line));
	const hasCommas = lines.length > 1 && lines.slice(0, -1).every((line) => line.endsWith(','));
	return lines
		.map((line) => (hasBullets ? line.replace(BULLET, '') : line))
		.map((line) => (hasCommas ? line.replace(/,$/, '') : line));
}

const wordCount = (piece: string): number =>
	IN_QUOTES.test(piece) ? 1 : piece.split(/\s+/).length;

/** Whether pieces with a sentence's commas between them can only be meant as keywords. */
function isPlainlyAList(pieces: string[]): boolean {
	if (pieces.some((piece) => SPOKEN.test(piece))) return false;
	// With one comma, "Kind regards, Ada" looks just like "money back, refund".
	const mostWords = pieces.length > 2 ? MOST_WORDS_IN_A_KEYWORD : 1;
	return pieces.every((piece) => wordCount(piece) <= mostWords);
}

/** The keywords on one line. Fails if it may be either a list or one phrase. */
function keywordsIn(line: string, field: Field): string[] {
	const pieces = line
		.replace(/^\[(.*)\]$/, '$1')
		.split(SEPARATOR)
		.map((piece) => piece.trim())
		.filter(Boolean);
	const [, ...later] = pieces;
	if (later.every((piece) => CLAUSE.test(piece))) return [line];

	const keywords = pieces.map((piece) =>
		piece.replace(LAST_OF_A_LIST, '').replace(IN_QUOTES, '$1'),
	);
	const splitsQuotation = keywords.some((keyword) => /["“”„«»]/.test(keyword));
	const isList = !SENTENCE_COMMA.test(line) || isPlainlyAList(pieces);
	if (isList && !splitsQuotation && !CODE.test(line)) return keywords;
	return field.fail(
		`has ${quoted([line])}, which may be a list or one phrase. For a list, put each keyword on its own line. For one phrase, put the whole line in quotes`,
	);
}

/** Reads typed keywords as they were meant. An array, or the JSON text of one, is taken as it is. */
export function tidyKeywords(field: Field): Field {
	const { name, value } = field;
	if (typeof value !== 'string') return field;
	const lines = field.words({ commas: false }) ?? [];
	if (Array.isArray(parseJson(value.trim()))) return field;

	const keywords = withoutListMarks(lines).flatMap(
		(line) => quotedPhrases(line) ?? keywordsIn(line, field),
	);
	return new Field(name, keywords);
}
