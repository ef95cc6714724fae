import { parseJson } from '../base/json';
import { quoted } from '../base/text';
import { Field } from '../options/field';

/** Tells the writer of a field about a problem, which is worded to follow the field's name. */
export type Report = (field: Field, problem: string) => void;

const BULLET = /^(?:[-*+–—]\s+|[•·▪●◦]\s*|\d{1,3}[.)]\s+)(?=\S)/;
/** A phrase in quotes, with the separator after it. An apostrophe inside a word closes nothing. */
const QUOTED = /(?:["“„«]([^"“”«»]+)["“”»]|['‘`](.+?)['’`])\s*(?:[,;，、]\s*|$)/gy;
/** Plain words with semicolons between them, which code such as `for(;;)` or `&amp;` is not. */
const SEMICOLON_LIST = /^[\p{L}\p{M}\p{N}'’ -]+(?:[;；][\p{L}\p{M}\p{N}'’ -]+)+[;；]?$/u;
/** A separator between words. The comma of "1,000" or of "Sorry, but" belongs to a phrase. */
const SEPARATOR = /(?!(?<=\d),\d|, (?:but|and|so|because|please)\b)[,;，；、|]\s*\S/;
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

/**
 * Reads typed keywords as they were meant: bullets, quotes and semicolons make a list. A comma
 * may belong to a phrase, so its line is kept whole, with a warning. A JSON list is taken as it is.
 */
export function tidyKeywords(field: Field, warn: Report): Field {
	const { name, value } = field;
	if (typeof value !== 'string') return field;
	const lines = field.words({ commas: false }) ?? [];
	if (Array.isArray(parseJson(value.trim()))) return field;

	const unclear: string[] = [];
	const keywords = withoutListMarks(lines).flatMap((line) => {
		const phrases =
			quotedPhrases(line) ?? (SEMICOLON_LIST.test(line) ? line.split(/[;；]/) : undefined);
		if (!phrases && SEPARATOR.test(line)) unclear.push(line);
		return phrases ?? line;
	});
	if (unclear.length > 0) {
		const phrase = quoted(unclear.slice(0, 1));
		warn(
			field,
			`reads ${phrase} as one phrase. Put each keyword on its own line, or the phrase in quotes`,
		);
	}
	return new Field(name, keywords);
}
