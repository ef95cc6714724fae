import { isObject, type JsonObject } from '../shared/base/json';
import { quoted } from '../shared/base/text';
import type { Result } from '../shared/engine/result';

/** Where an input's own `llm` column goes, since the item needs that name. */
const DISPLACED = 'input_llm';

function columnsOf({ status, parsed, output }: Result): JsonObject {
	if (status === 'degraded' || status === 'invalid') return {};
	return isObject(parsed) ? parsed : { output: parsed ?? output };
}

/** The item of an earlier chain node is not data to keep. */
const hasOwnLlm = ({ llm }: JsonObject): boolean =>
	llm !== undefined && !(isObject(llm) && 'request_id' in llm);

/**
 * The input, then the answer's columns, then the whole item as `llm`. A model may invent a key such
 * as `id` or `email`, so only one of `namedKeys` replaces a column of the input.
 */
export function merge(input: JsonObject, result: Result, namedKeys: string[]): JsonObject {
	const isFree = (key: string) =>
		key !== 'llm' && (!Object.hasOwn(input, key) || namedKeys.includes(key));
	const columns = columnsOf(result);
	const added = Object.entries(columns).filter(([key]) => isFree(key));
	const withheld = Object.keys(columns).filter(
		(key) => !isFree(key) && columns[key] !== input[key],
	);

	const warnings = [...result.warnings];
	if (withheld.length > 0) {
		warnings.push(
			isObject(result.parsed)
				? `The answer's ${quoted(withheld.slice(0, 10))} did not replace the input's, and is in "llm.parsed". To replace a column, name it in a JSON rule.`
				: 'The input has an "output" of its own, which was kept. The answer is in "llm.output".',
		);
	}
	if (hasOwnLlm(input)) warnings.push(`The input's "llm" was moved to "${DISPLACED}".`);

	return {
		...input,
		...(hasOwnLlm(input) && { [DISPLACED]: input.llm }),
		...Object.fromEntries(added),
		llm: { ...result, warnings },
	};
}
