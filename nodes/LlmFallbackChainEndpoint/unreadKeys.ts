/** What becomes of the keys of a request that its API's reader has no use for. */

import { isDeepStrictEqual } from 'node:util';
import { clip, quoted } from '../shared/base/text';
import type { Group } from '../shared/options/field';

/** These are for a vendor's own records, routing and speed, and have no bearing on an answer. */
const BOOKKEEPING = new Set([
	'user',
	'user_profile_id',
	'metadata',
	'store',
	'include',
	'truncation',
	'stream_options',
	'service_tier',
	'speed',
	'prediction',
	'safety_identifier',
	'prompt_cache_key',
	'prompt_cache_options',
	'prompt_cache_retention',
]);

/** Ignoring these would change the answer without the caller knowing. They are grouped by the reason that the caller is given. */
const REFUSED: Array<[reason: string, keys: string[]]> = [
	[
		'the endpoint stores no conversations or prompts. Send all the messages each time',
		['previous_response_id', 'conversation', 'prompt', 'container'],
	],
	[
		'a vendor\'s built-in tool cannot fail over. Send a function in "tools"',
		['web_search_options', 'search_parameters', 'mcp_servers'],
	],
	['it is obsolete. Send "tools" and "tool_choice"', ['functions', 'function_call']],
	[
		'not every row could honour it. Leave it out',
		['n', 'audio', 'background', 'logprobs', 'top_logprobs', 'moderation', 'inference_geo'],
	],
	[
		'not every row could honour it. Ask for a JSON Schema instead',
		[
			'grammar',
			'json_schema',
			'structured_outputs',
			'guided_json',
			'guided_choice',
			'guided_regex',
		],
	],
	[
		"it belongs to another API. Use this route's own name for it",
		[
			...['messages', 'input', 'system', 'instructions', 'stop', 'stop_sequences'],
			...['response_format', 'text', 'output_config', 'output_format'],
			...['max_tokens', 'max_completion_tokens', 'max_output_tokens'],
		],
	],
];

/** Clients send these for what is not set. */
const NOTHING = [false, 0, '', []];
const DEFAULTS: Record<string, unknown> = { n: 1, inference_geo: 'global' };
const MOST_NAMED = 10;

const asksForNothing = (key: string, value: unknown): boolean =>
	[...NOTHING, DEFAULTS[key]].some((neutral) => isDeepStrictEqual(value, neutral));

/** Throws for a key that must not be ignored. Returns a warning about the others, for the owner. */
export function checkUnreadKeys(body: Group): string[] {
	const ignored = body
		.unreadKeys()
		.filter((key) => !BOOKKEEPING.has(key) && !asksForNothing(key, body.field(key).value));
	for (const key of ignored) {
		const [reason] = REFUSED.find(([, keys]) => keys.includes(key)) ?? [];
		if (reason) body.field(key).fail(`is not supported, since ${reason}`);
	}
	const names = quoted(ignored.slice(0, MOST_NAMED).map((key) => clip(key, 80)));
	return names ? [`The caller sent ${names}, which no row was given.`] : [];
}
