/**
 * The guard against stalls while an answer is checked. The checks themselves are plain functions.
 * Here a large one yields to the event loop first, and runs under a limit on processor time.
 */

import { TIMED_OUT } from '../base/clock';
import type { JsonObject } from '../base/json';
import { stringifyJson } from '../base/longNumber';
import { yieldIfBusy } from '../base/yieldIfBusy';
import { checkJson } from './checkJson';
import { checkKeywords, searchable } from './checkKeywords';
import { searchJson } from './findJson';
import type { Rules } from './rules';
import { compileSchema } from './schema';
import { standardSchema } from './standardSchema';
import { withinCpuTime } from './timeLimit';
import { fault, type Verdict } from './verdict';

/** The processor time for one check of one answer, since a caller may have written the rules. */
const LONGEST_CHECK_MS = 500;
/** Reading up to this many characters takes milliseconds, and needs no guard. */
const MOST_UNGUARDED_CHARACTERS = 50_000;
/** A slice of a long answer. It ends inside no JSON escape, and keeps a letter's marks with it. */
const SLICE = /(?:\\u[\da-fA-F]{4}|\\?[^]){1,8192}[\p{M}\u1160-\u11ff]{0,30}/gu;

const KEYWORDS_TOO_SLOW = fault(
	'keyword_mismatch',
	'The answer is too long to check for so many keywords.',
);
const SCHEMA_TOO_SLOW = fault(
	'schema_mismatch',
	'The JSON could not be checked in time.',
	'Look in the schema for a pattern with lookaround or a backreference.',
);

/** What `check` returns, or `tooSlow` if it had to be stopped. */
export async function guarded<T>(check: () => T, tooSlow: T): Promise<T> {
	const outcome = await yieldIfBusy(() => withinCpuTime(LONGEST_CHECK_MS, check));
	return outcome === TIMED_OUT ? tooSlow : outcome;
}

/** Works a slice at a time, since megabytes take seconds. */
async function searchableInSlices(text: string, rules: Rules): Promise<string> {
	const slices: string[] = [];
	for (const [slice] of text.matchAll(SLICE)) {
		const folded = await yieldIfBusy(() => searchable(slice, rules));
		const rest = slices.at(-1)?.endsWith(' ') ? folded.trimStart() : folded;
		if (rest) slices.push(rest);
	}
	return slices.join('');
}

export async function keywordVerdict(text: string, rules: Rules): Promise<Verdict | undefined> {
	const count = rules.requiredKeywords.length + rules.forbiddenKeywords.length;
	if (count === 0) return undefined;
	const isQuick = text.length * count <= MOST_UNGUARDED_CHARACTERS;
	if (isQuick) return checkKeywords(searchable(text, rules), rules);

	const folded = await searchableInSlices(text, rules);
	return guarded(() => checkKeywords(folded, rules), KEYWORDS_TOO_SLOW);
}

export async function jsonVerdict(text: string, rules: Rules): Promise<Verdict> {
	const isQuick = rules.schemas.length === 0 && text.length <= MOST_UNGUARDED_CHARACTERS;
	if (isQuick) return checkJson(searchJson(text), rules);

	// The search has no time limit: it is linear, and refuses JSON that would be slow to parse.
	const search = await yieldIfBusy(() => searchJson(text));
	return guarded(() => checkJson(search, rules), SCHEMA_TOO_SLOW);
}

/** Checks a tool's arguments against its schema as the model was sent it, with its slips mended. */
export async function complaintsAboutArguments(
	input: unknown,
	parameters: JsonObject,
): Promise<string[] | { problem: string }> {
	const schema = await yieldIfBusy(() => compileSchema(stringifyJson(standardSchema(parameters))));
	if ('problem' in schema) return schema;
	return guarded(() => schema.complaints(input), ['they could not be checked in time']);
}
