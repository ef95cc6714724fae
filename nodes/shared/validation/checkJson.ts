import { isDeepStrictEqual } from 'node:util';
import { asObject } from '../base/json';
import { quoted } from '../base/text';
import type { FoundJson, JsonSearch } from './findJson';
import type { Rules } from './rules';
import { isSchemaEcho } from './schemaEcho';
import { fault, type Verdict } from './verdict';

const NO_JSON = 'The answer holds no complete, valid JSON, and JSON is required.';
const ECHO = 'The answer repeats the JSON Schema, and must be a value that satisfies it.';
const SEVERAL = 'The answer holds several different JSON values, and must be exactly one.';

function complaintsAbout(value: unknown, { requiredKeys, schemas }: Rules): string[] {
	const missing = requiredKeys.filter((key) => !Object.hasOwn(asObject(value), key));
	if (missing.length > 0) return [`it must be an object with the keys ${quoted(missing)}`];
	return schemas.flatMap((schema) => schema.complaints(value));
}

const keysOf = ({ value }: FoundJson): string[] => Object.keys(asObject(value)).sort();

/** Whether `other` is a second answer or a further record, so that keeping only `answer` would lose it. */
function isRival(other: FoundJson, answer: FoundJson, rules: Rules): boolean {
	if (other.isFenced !== answer.isFenced || other.text === answer.text) return false;
	if (isDeepStrictEqual(other.value, answer.value)) return false;
	const fits = complaintsAbout(other.value, rules).length === 0;
	// Values with prose between them are often an input and its result, so they must be more alike.
	return other.isInSeries && answer.isInSeries
		? fits || keysOf(other).some((key) => Object.hasOwn(asObject(answer.value), key))
		: fits && isDeepStrictEqual(keysOf(other), keysOf(answer));
}

/** Takes the first value that fits, since a reply may show an example beside its answer. */
export function checkJson({ found, overLimit }: JsonSearch, rules: Rules): Verdict {
	if (overLimit)
		return fault('invalid_json', `The JSON is over the limit of ${overLimit}.`, 'Ask for less.');
	const candidates = found.filter(({ value }) => !isSchemaEcho(value, rules));
	if (candidates.length === 0) return fault('invalid_json', found.length > 0 ? ECHO : NO_JSON);

	let firstComplaints: string[] | undefined;
	for (const answer of candidates) {
		const complaints = complaintsAbout(answer.value, rules);
		firstComplaints ??= complaints;
		if (complaints.length > 0) continue;
		return candidates.some((other) => isRival(other, answer, rules))
			? fault(
					'invalid_json',
					SEVERAL,
					'If a list is wanted, ask for one in the prompt or the schema.',
				)
			: { parsed: answer.value };
	}
	return fault('schema_mismatch', `The JSON has the wrong shape: ${firstComplaints?.join('; ')}.`);
}
