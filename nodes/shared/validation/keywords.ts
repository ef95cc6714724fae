const WORD_CHARACTER = /[\p{L}\p{N}\p{M}_]/u;
/** Scripts with no space between words, and Korean, which joins particles to them. */
const UNSPACED =
	/[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}]/u;
/** Marks after the 30th on one letter are dropped, since NFC sorts them in quadratic time (UAX #15, section 13). */
const EXCESS_MARKS = /(?<!\p{M})(\p{M}{30})\p{M}+/gu;
const BEYOND_LATIN_1 = /[\u0100-\uffff]/;
const ASCII_WORD = /\w*/y;

/** Removes differences of case, Unicode form, apostrophe and spacing, so that texts compare as read. */
export const fold = (text: string): string =>
	(BEYOND_LATIN_1.test(text) ? text.replace(EXCESS_MARKS, '$1').normalize('NFC') : text)
		.toLowerCase()
		.replace(/[‘’ʼ´′＇]/g, "'")
		.replace(/ς/g, 'σ')
		.replace(/\s{2,}|[^\S ]/g, ' ');

const joins = (character = ''): boolean =>
	WORD_CHARACTER.test(character) && !UNSPACED.test(character);

const isInsideWord = (text: string, at: number): boolean => joins(text[at - 1]) && joins(text[at]);

/** Where `wanted` first stands as whole words, at `from` or later, or -1. Both are folded. */
export function indexOfKeyword(folded: string, wanted: string, from = 0): number {
	let at = folded.indexOf(wanted, from);
	while (at !== -1 && (isInsideWord(folded, at) || isInsideWord(folded, at + wanted.length))) {
		// The rest of this word is skipped, since no keyword can start inside it.
		ASCII_WORD.lastIndex = at;
		ASCII_WORD.test(folded);
		at = folded.indexOf(wanted, Math.max(at + 1, ASCII_WORD.lastIndex));
	}
	return at;
}
