import { asString, parseJson } from '../base/json';
import { clip, quoted } from '../base/text';
import { fold, indexOfKeyword } from './keywords';
import type { Rules } from './rules';
import { fault, type Verdict } from './verdict';

/** JSON escapes are decoded, so that "Hello.\nRefund" holds the word "Refund" and not "nRefund". */
const unescaped = (json: string): string =>
	json.replace(/(?:\\(?:u[\da-fA-F]{4}|["\\/bfnrt]))+/g, (run) => asString(parseJson(`"${run}"`)));

/** The answer in the form that `checkKeywords` takes. */
export const searchable = (text: string, { requireJson }: Rules): string =>
	fold(requireJson ? unescaped(text) : text);

export function checkKeywords(folded: string, rules: Rules): Verdict | undefined {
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
