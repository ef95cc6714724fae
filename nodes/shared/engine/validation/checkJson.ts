import { TIMED_OUT } from '../clock';
import { asObject } from '../json';
import { quoted } from '../text';
import { findJson } from './findJson';
import type { Rules } from './rules';
import { interruptAfter } from './timeLimit';
import { fault, type Verdict } from './verdict';

const LONGEST_CHECK_MS = 500;

function complaintsAbout(value: unknown, { requiredKeys, schemas }: Rules): string[] {
	const missing = requiredKeys.filter((key) => !Object.hasOwn(asObject(value), key));
	if (missing.length > 0) return [`it must be an object with the keys ${quoted(missing)}`];
	return schemas.flatMap((schema) => schema.complaints(value));
}

/** A reply may show an example beside its answer, so the first value that fits is taken. */
function firstFitting(values: unknown[], rules: Rules): Verdict {
	let firstComplaints: string[] | undefined;
	for (const value of values) {
		const complaints = complaintsAbout(value, rules);
		if (complaints.length === 0) return { parsed: value };
		firstComplaints ??= complaints;
	}
	return fault('schema_mismatch', `The JSON has the wrong shape: ${firstComplaints?.join('; ')}.`);
}

export function checkJson(text: string, rules: Rules): Verdict {
	const values = findJson(text).map((json) => json.value);
	if (values.length === 0) {
		return fault('invalid_json', 'The answer holds no complete, valid JSON, and JSON is required.');
	}
	if (rules.schemas.length === 0) return firstFitting(values, rules);

	const verdict = interruptAfter(LONGEST_CHECK_MS, () => firstFitting(values, rules));
	if (verdict !== TIMED_OUT) return verdict;
	return fault(
		'schema_mismatch',
		'The JSON could not be checked against the schema in time.',
		'Look for a pattern in the schema that backtracks.',
	);
}
