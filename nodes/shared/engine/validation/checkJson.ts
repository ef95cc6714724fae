import { isDeepStrictEqual } from 'node:util';
import { TIMED_OUT } from '../../base/clock';
import { asObject } from '../../base/json';
import { quoted } from '../../base/text';
import { findJson } from './findJson';
import type { Rules } from './rules';
import { interruptAfter, LONGEST_CHECK_MS } from './timeLimit';
import { fault, type Verdict } from './verdict';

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

const isEcho = (value: unknown, schema: unknown): boolean =>
	Object.keys(asObject(value)).length > 0 && isDeepStrictEqual(value, schema);

export function checkJson(text: string, rules: Rules): Verdict {
	// A schema's own text often fits it, and a model may repeat it before answering.
	const values = findJson(text)
		.map((json) => json.value)
		.filter((value) => !rules.schemas.some(({ document }) => isEcho(value, document)));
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
