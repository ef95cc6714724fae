/** A JSON request may be a webhook's whole body, so only keys that were clearly meant for us are refused. */

import { CHAIN_OPTIONS } from '../options/chain';
import { plainKey, type Field, type Group } from '../options/field';
import { LIMITS } from '../options/limits';
import { RULES } from '../options/rules';
import { PARAM_NAMES } from '../protocols/completions/request';

const VENDORS_KEYS = [
	...['web_search_options', 'stream_options'],
	...['functions', 'function_call', 'previous_response_id'],
	...['top_k', 'generation_config', 'output_config'],
];

/** An owner may read the cache scope from the same body. A single word, such as `concurrency`, may be anyone's. */
const OWNERS_KEYS = Object.keys(CHAIN_OPTIONS).filter(
	(key) => /[A-Z]/.test(key) && key !== 'cacheScope',
);

const STRAY_KEYS: Array<[keys: string[], problem: string]> = [
	[VENDORS_KEYS, 'is not supported. Leave it out'],
	[[...OWNERS_KEYS, 'extraBody'], "is for the chain's owner to set. Leave it out"],
	[Object.keys(RULES), 'is a rule. Put it inside "validation"'],
	[['system_instruction', 'system_instructions'], 'is not known. Write "system"'],
	[['preferred_model'], 'is not known. Write "preferred_provider"'],
];

const READ_KEYS = Object.values(PARAM_NAMES).flat().map(plainKey);

const PROBLEMS = new Map(
	STRAY_KEYS.flatMap(([keys, problem]) =>
		keys.map((key) => [plainKey(key), problem] as const),
	).filter(([key]) => !READ_KEYS.includes(key)),
);

/** Keys that we read. Not `messages` or `tools`: with a letter less, those are everyday keys. */
const CHECKED_FOR_TYPOS = [
	...['validation', 'preferred_provider', 'system_prompt'],
	...['response_format', 'max_tokens', 'tool_choice', 'reasoning_effort'],
].map((key) => ({ key, plain: plainKey(key) }));

/** The same, except that one letter may be added, dropped or changed, or two swapped. */
function isCloseTo(meant: string, typed: string): boolean {
	if (Math.abs(meant.length - typed.length) > 1) return false;
	let at = 0;
	while (at < meant.length && meant[at] === typed[at]) at++;
	const [a, b] = [meant.slice(at), typed.slice(at)];
	const isSwapped = a === b.charAt(1) + b.charAt(0) + b.slice(2);
	return a === b.slice(1) || a.slice(1) === b || a.slice(1) === b.slice(1) || isSwapped;
}

function problemWith(key: string): string | undefined {
	const meant = CHECKED_FOR_TYPOS.find(({ plain }) => isCloseTo(plain, key));
	if (meant?.plain === key) return undefined;
	return PROBLEMS.get(key) ?? (meant && `is not known. Write "${meant.key}"`);
}

/** Clients send an empty list for what they do not use. */
const isEmpty = ({ isBlank, value }: Field): boolean =>
	isBlank || (Array.isArray(value) && value.length === 0);

export function refuseStrayKeys(request: Group): void {
	for (const key of request.keys().slice(0, LIMITS.listEntries)) {
		if (key.length > LIMITS.nameLength) continue;
		const field = request.field(key);
		const problem = problemWith(plainKey(key));
		if (problem && !isEmpty(field)) field.fail(problem);
	}
}
