import { DEFAULT_REFUSALS } from '../../options/rules';
import { findJson } from './findJson';
import { fold, indexOfKeyword } from './keywords';
import type { Rules } from './rules';

const OPENING_CHARACTERS = 100;

const FOLDED_DEFAULTS = DEFAULT_REFUSALS.map(fold);

function keywordInOpening(text: string, keywords: string[]): string | undefined {
	// A character takes up to two units, and folding can shorten a text.
	const reach = (length: number) => (OPENING_CHARACTERS + length) * 2;
	const opening = fold(text.slice(0, reach(Math.max(0, ...keywords.map(({ length }) => length)))));
	return keywords.find((keyword) => {
		if (!opening.includes(keyword)) return false;
		const at = indexOfKeyword(opening.slice(0, reach(keyword.length)), keyword);
		return at !== -1 && [...opening.slice(0, at)].length < OPENING_CHARACTERS;
	});
}

/** The refusal keyword that the reply opens with. Inside JSON such words are data. */
export function findRefusal(text: string, rules: Rules): string | undefined {
	const keywords = [
		...rules.refusalKeywords.map(fold),
		...(rules.defaultRefusals ? FOLDED_DEFAULTS : []),
	];
	const keyword = keywordInOpening(text, keywords);
	const [json] = keyword === undefined ? [] : findJson(text);
	return json ? keywordInOpening(text.slice(0, text.indexOf(json.text)), keywords) : keyword;
}
