const WORD_CHARACTER = /[\p{L}\p{N}\p{M}_]/u;
/** Scripts with no space between words, and Korean, which joins particles to them. */
const UNSPACED =
	/[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}]/u;

/** Removes the differences that a reader would not call a different word. */
export const fold = (text: string): string =>
	text
		.normalize('NFC')
		.toLowerCase()
		.replace(/[‘’ʼ´′＇]/g, "'")
		.replace(/ς/g, 'σ')
		.replace(/\s{2,}|[^\S ]/g, ' ');

const joins = (character = ''): boolean =>
	WORD_CHARACTER.test(character) && !UNSPACED.test(character);

const isInsideWord = (text: string, at: number): boolean => joins(text[at - 1]) && joins(text[at]);

/** Where `wanted` first stands as whole words, or -1. Both are folded. */
export function indexOfKeyword(folded: string, wanted: string): number {
	for (let at = folded.indexOf(wanted); at !== -1; at = folded.indexOf(wanted, at + 1)) {
		if (!isInsideWord(folded, at) && !isInsideWord(folded, at + wanted.length)) return at;
	}
	return -1;
}
