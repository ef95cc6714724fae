import { isDeepStrictEqual } from 'node:util';
import { isObject, type JsonObject } from '../../shared/base/json';
import { quoted } from '../../shared/base/text';
import type { Result } from '../../shared/engine/result';

function columnsOf({ status, parsed, output }: Result | JsonObject): JsonObject {
	if (status === 'degraded' || status === 'invalid') return {};
	return isObject(parsed) ? parsed : { output: parsed ?? output };
}

/** The columns that an earlier chain node wrote, if the input comes from one. */
function earlierColumns({ llm }: JsonObject): JsonObject | undefined {
	return isObject(llm) && 'request_id' in llm ? columnsOf(llm) : undefined;
}

/** Where an input's column goes when the item needs its name: `input_llm`, then `input_llm_2`. */
function spareName(input: JsonObject, key: string): string {
	let name = `input_${key}`;
	for (let count = 2; Object.hasOwn(input, name); count++) name = `input_${key}_${count}`;
	return name;
}

/** The input, with these columns under their spare names. */
export const movedAside = (input: JsonObject, keys: string[]): JsonObject =>
	Object.fromEntries(
		Object.entries(input).map(([key, value]) => [
			keys.includes(key) ? spareName(input, key) : key,
			value,
		]),
	);

/**
 * The input, then the answer's columns, then the whole item as `llm`. A model may invent a key such
 * as `id` or `email`, so only one of `namedKeys` replaces a column of the owner's. A clash is
 * added to the result's warnings.
 */
export function merge(input: JsonObject, result: Result, namedKeys: string[]): JsonObject {
	const columns = columnsOf(result);
	const earlier = earlierColumns(input);
	const isTaken = (key: string) => Object.hasOwn(input, key);
	const isEarlierAnswer = (key: string) =>
		earlier !== undefined &&
		Object.hasOwn(earlier, key) &&
		isDeepStrictEqual(earlier[key], input[key]);
	const mayWrite = (key: string) =>
		key !== 'llm' &&
		(key === 'output' || !isTaken(key) || namedKeys.includes(key) || isEarlierAnswer(key));

	const added = Object.entries(columns).filter(([key]) => mayWrite(key));
	const withheld = Object.keys(columns).filter(
		(key) => !mayWrite(key) && !isDeepStrictEqual(columns[key], input[key]),
	);
	const moved = (Object.hasOwn(columns, 'output') ? ['output', 'llm'] : ['llm']).filter(isTaken);

	// Chain nodes in a row are usual, and need no warning.
	for (const key of moved.filter((key) => (key === 'llm' ? !earlier : !isEarlierAnswer(key)))) {
		result.warnings.push(`The input's "${key}" was moved to "${spareName(input, key)}".`);
	}
	if (withheld.length > 0) {
		result.warnings.push(
			`The answer's ${quoted(withheld.slice(0, 10))} did not replace the input's, and is in "llm.parsed". To replace a column, name it in a JSON rule.`,
		);
	}

	return {
		...input,
		...Object.fromEntries(moved.map((key) => [spareName(input, key), input[key]])),
		...Object.fromEntries(added),
		llm: result,
	};
}
