import { findJson } from './findJson';
import { fold, indexOfKeyword } from './keywords';
import type { Rules } from './rules';

const OPENING_CHARACTERS = 100;
/** Holds the opening and the longest keyword that may start in it. */
const OPENING_SLICE = 4000;

/** Narrow on purpose: "I cannot see your logs, but try this" is an answer. */
export const DEFAULT_REFUSALS = [
	'I cannot help with',
	"I can't help with",
	'I cannot help you with',
	"I can't help you with",
	'I cannot assist',
	"I can't assist",
	'I am unable to assist',
	"I'm unable to assist",
	"I'm not able to assist",
	'I am unable to help with',
	"I'm unable to help with",
	"I'm not able to help with",
	"I won't help with",
	'I cannot comply',
	"I can't comply",
	'I cannot fulfill',
	"I can't fulfill",
	'I must decline',
	'我无法协助',
	'我不能协助',
	'我無法協助',
	'お手伝いできません',
	'No puedo ayudar con',
	'No puedo ayudarte con',
	'Je ne peux pas vous aider',
	'Dabei kann ich nicht helfen',
];

function keywordInOpening(text: string, keywords: string[]): string | undefined {
	const opening = fold(text.slice(0, OPENING_SLICE));
	return keywords.find((keyword) => {
		const at = indexOfKeyword(
			opening.slice(0, OPENING_CHARACTERS * 2 + keyword.length * 2),
			keyword,
		);
		return at !== -1 && [...opening.slice(0, at)].length < OPENING_CHARACTERS;
	});
}

/** The refusal keyword that the reply opens with. Inside JSON such words are data. */
export function findRefusal(text: string, rules: Rules): string | undefined {
	const keywords = [...rules.refusalKeywords, ...(rules.defaultRefusals ? DEFAULT_REFUSALS : [])];
	const keyword = keywordInOpening(text, keywords);
	const [json] = keyword === undefined ? [] : findJson(text);
	return json ? keywordInOpening(text.slice(0, text.indexOf(json.text)), keywords) : keyword;
}
