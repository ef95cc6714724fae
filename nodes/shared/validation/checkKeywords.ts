import { TIMED_OUT } from '../base/clock';
import { inTurn } from '../base/inTurn';
import { asString, parseJson } from '../base/json';
import { clip, quoted } from '../base/text';
import { fold, indexOfKeyword } from './keywords';
import type { Rules } from './rules';
import { LONGEST_CHECK_MS, withinCpuTime } from './timeLimit';
import { fault, type Verdict } from './verdict';

/** Characters times keywords. A smaller search takes milliseconds, so it needs no turn or time limit. */
const LARGEST_QUICK_SEARCH = 50_000;
/** A slice of a long answer. It ends inside no JSON escape, and keeps a letter's marks with it. */
const SLICE = /(?:\\u[\da-fA-F]{4}|\\?[^]){1,8192}[\p{M}\u1160-\u11ff]{0,30}/gu;

/** JSON escapes are decoded, so that "Hello.\nRefund" holds the word "Refund" and not "nRefund". */
const unescaped = (json: string): string =>
	json.replace(/(?:\\(?:u[\da-fA-F]{4}|["\\/bfnrt]))+/g, (run) => asString(parseJson(`"${run}"`)));

const searchable = (text: string, { requireJson }: Rules): string =>
	fold(requireJson ? unescaped(text) : text);

/** Folds a slice at a time, since megabytes take seconds. */
async function searchableInTurns(text: string, rules: Rules): Promise<string> {
	const slices: string[] = [];
	for (const [slice] of text.matchAll(SLICE)) {
		const folded = await inTurn(() => searchable(slice, rules));
		const rest = slices.at(-1)?.endsWith(' ') ? folded.trimStart() : folded;
		if (rest) slices.push(rest);
	}
	return slices.join('');
}

function search(folded: string, rules: Rules): Verdict | undefined {
	const appears = (keyword: string) => indexOfKeyword(folded, fold(keyword)) !== -1;
	const missing = rules.requiredKeywords.filter((keyword) => !appears(keyword));
	const forbidden = rules.forbiddenKeywords.filter(appears);
	const causes = [
		...(missing.length > 0 ? [`must contain ${quoted(missing)}`] : []),
		...(forbidden.length > 0 ? [`must not contain ${quoted(forbidden)}`] : []),
	];
	if (causes.length === 0) return undefined;
	return fault('keyword_mismatch', clip(`The answer ${causes.join(' and ')}.`, 2000));
}

export async function checkKeywords(text: string, rules: Rules): Promise<Verdict | undefined> {
	const count = rules.requiredKeywords.length + rules.forbiddenKeywords.length;
	if (count === 0) return undefined;
	if (text.length * count <= LARGEST_QUICK_SEARCH) return search(searchable(text, rules), rules);

	const folded = await searchableInTurns(text, rules);
	const verdict = await inTurn(() => withinCpuTime(LONGEST_CHECK_MS, () => search(folded, rules)));
	if (verdict !== TIMED_OUT) return verdict;
	return fault('keyword_mismatch', 'The answer is too long to check for so many keywords.');
}
