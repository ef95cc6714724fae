import { anyOf } from '../base/text';
import { DEFAULT_REFUSALS } from '../options/rules';
import { findJson } from './findJson';
import { fold, indexOfKeyword } from './keywords';
import { BUILT_IN_REFUSALS, DRAFT_MARKS, QUALIFIERS } from './refusalPhrases';
import type { Rules } from './rules';

/** A phrase counts only if it starts within this many characters. */
const OPENING_CHARACTERS = 100;
/** Room for a built-in phrase and its qualifier. */
const LONGEST_BUILT_IN = 130;
const ANY_BUILT_IN = new RegExp(anyOf(BUILT_IN_REFUSALS));
const QUOTATION_MARK = /["“”„«»「」『』`]/g;
const SINGLE_QUOTE_OR_BLOCKQUOTE = /(?:^| )(?:'|> )$/;

/** One list of phrases, and the start of a reply to search for them. */
interface Search {
	phrases: string[];
	/** Folded, like the phrases. */
	text: string;
	/** Whether more of the reply would leave `text` as it is. */
	isComplete: boolean;
	qualifiers: RegExp[];
}

/** The UTF-16 units to read: a character takes up to two, and folding can shorten a text. */
const reach = (phraseLength: number): number => (OPENING_CHARACTERS + phraseLength) * 2;

function ownSearch(reply: string, keywords: string[]): Search {
	const phrases = keywords.map(fold);
	const end = reach(Math.max(...phrases.map(({ length }) => length)));
	const isComplete = reply.length >= end;
	return { phrases, text: fold(reply.slice(0, end)), isComplete, qualifiers: [] };
}

/** The built-in phrases were not chosen by the owner, so drafts and qualified statements pass. */
function builtInSearch(reply: string): Search {
	const start = reply.slice(0, reach(LONGEST_BUILT_IN));
	const marks = DRAFT_MARKS.map((mark) => mark.exec(start));
	const draftStarts = marks.flatMap((mark) => (mark ? mark.index + mark[0].length : []));
	const end = Math.min(reach(LONGEST_BUILT_IN), ...draftStarts);
	const text = fold(start.slice(0, end));
	return {
		phrases: BUILT_IN_REFUSALS,
		text,
		isComplete: reply.length >= end,
		qualifiers: QUALIFIERS,
	};
}

function searchesOf(reply: string, rules: Rules): Search[] {
	const { refusalKeywords, defaultRefusals, prefilledRefusals } = rules;
	const own = refusalKeywords.filter(
		(one) => !(prefilledRefusals && DEFAULT_REFUSALS.includes(one)),
	);
	return [
		...(own.length > 0 ? [ownSearch(reply, own)] : []),
		...(defaultRefusals || prefilledRefusals ? [builtInSearch(reply)] : []),
	];
}

const openingLength = (text: string): number =>
	[...text.slice(0, reach(0))].slice(0, OPENING_CHARACTERS).join('').length;

const opensQuotation = (before: string): boolean =>
	(before.match(QUOTATION_MARK)?.length ?? 0) % 2 === 1 || SINGLE_QUOTE_OR_BLOCKQUOTE.test(before);

function phraseIn({ phrases, text, qualifiers }: Search): string | undefined {
	// One pass clears nearly every answer.
	if (phrases === BUILT_IN_REFUSALS && !ANY_BUILT_IN.test(text)) return undefined;
	const candidates = phrases.filter((phrase) => text.includes(phrase));
	const opening = candidates.length > 0 ? openingLength(text) : 0;
	return candidates.find((phrase) => {
		const near = text.slice(0, opening + phrase.length + 1);
		const next = (from: number) => indexOfKeyword(near, phrase, from);
		for (let at = next(0); at !== -1 && at < opening; at = next(at + 1)) {
			const after = text.slice(at + phrase.length);
			const isQualified = qualifiers.some((qualifier) => qualifier.test(after));
			if (!isQualified && !opensQuotation(text.slice(0, at))) return true;
		}
		return false;
	});
}

const firstPhrase = (reply: string, rules: Rules): string | undefined =>
	searchesOf(reply, rules)
		.map(phraseIn)
		.find((phrase) => phrase !== undefined);

/** The refusal phrase that the reply opens with. Inside or after JSON such words are data. */
export function findRefusal(text: string, rules: Rules): string | undefined {
	const phrase = firstPhrase(text, rules);
	const [json] = phrase === undefined ? [] : findJson(text);
	return json ? firstPhrase(text.slice(0, json.start), rules) : phrase;
}

/** Whether more text could still complete a phrase that starts in the opening. */
function isUndecided({ phrases, text, isComplete }: Search): boolean {
	if (isComplete) return false;
	// The last letter is left out, since an accent may still be joined to it.
	const settled = text.replace(/[^\p{M}]?\p{M}*$/u, '');
	if ([...settled].length < OPENING_CHARACTERS) return true;
	const endings = Array.from({ length: openingLength(settled) }, (_, at) => settled.slice(at));
	return endings.some((ending) => phrases.some((phrase) => phrase.startsWith(ending)));
}

/**
 * Whether an answer that begins with `start` is a refusal so far, or may yet become one, so that
 * its text must be held back. After a false, no further text makes it a refusal.
 */
export const mayBeRefusal = (start: string, rules: Rules): boolean =>
	searchesOf(start.trimStart(), rules).some(
		(search) => isUndecided(search) || phraseIn(search) !== undefined,
	);
