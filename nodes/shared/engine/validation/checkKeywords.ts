import { TIMED_OUT } from '../../base/clock';
import { asString, parseJson } from '../../base/json';
import { clip, quoted } from '../../base/text';
import { fold, indexOfKeyword } from './keywords';
import type { Rules } from './rules';
import { interruptAfter, LONGEST_CHECK_MS } from './timeLimit';
import { fault, type Verdict } from './verdict';

/** In JSON, "Hello.\nRefund" holds the word "Refund", and not "nRefund". */
const unescaped = (json: string): string =>
	json.replace(/(?:\\(?:u[\da-fA-F]{4}|["\\/bfnrt]))+/g, (run) => asString(parseJson(`"${run}"`)));

export function checkKeywords(text: string, rules: Rules): Verdict | undefined {
	const { requiredKeywords, forbiddenKeywords, requireJson } = rules;
	if (requiredKeywords.length + forbiddenKeywords.length === 0) return undefined;

	const folded = fold(requireJson ? unescaped(text) : text);
	const appears = (keyword: string) => indexOfKeyword(folded, fold(keyword)) !== -1;
	const causes = interruptAfter(LONGEST_CHECK_MS, () => {
		const missing = requiredKeywords.filter((keyword) => !appears(keyword));
		const forbidden = forbiddenKeywords.filter(appears);
		return [
			...(missing.length > 0 ? [`must contain ${quoted(missing)}`] : []),
			...(forbidden.length > 0 ? [`must not contain ${quoted(forbidden)}`] : []),
		];
	});
	if (causes === TIMED_OUT) {
		return fault('keyword_mismatch', 'The answer is too long to check for so many keywords.');
	}
	if (causes.length === 0) return undefined;
	return fault('keyword_mismatch', clip(`The answer ${causes.join(' and ')}.`, 2000));
}
