import { clip } from '../base/text';
import type { FailReason, Failure } from '../chat/failures';

/** The vendor gave up after long and costly work, which another try would only repeat. */
const GIVEN_UP = ['pause_turn', 'too_many_tool_calls', 'reasoning_deadline_exceeded'];

/**
 * The finish reasons that mean no answer, from the vendors' API references. One table serves all
 * protocols, since gateways pass the upstream's word on.
 */
const UNFINISHED: Array<[FailReason, finishReasons: string]> = [
	['truncated', 'length max_tokens max_output_tokens max_length token_limit continuation'],
	['truncated', 'model_length model_context_window_exceeded context_length_exceeded error_limit'],
	['refusal', 'content_filter content_filtered refusal sensitive guardrail_intervened error_toxic'],
	// Gemini's filters
	[
		'refusal',
		'safety recitation blocklist prohibited_content spii escalation model_armor language',
	],
	['refusal', 'image_safety image_prohibited_content image_recitation'],
	['server_error', 'error failed abort aborted timeout time_limit network_error'],
	['server_error', 'insufficient_system_resource engine_overloaded'],
	['bad_response', 'repetition cancelled canceled malformed_function_call malformed_response'],
	['bad_response', 'malformed_model_output malformed_tool_use unexpected_tool_call'],
	['bad_response', GIVEN_UP.join(' ')],
	['schema_mismatch', 'schema_enforcement_failed'],
	['bad_request', 'missing_thought_signature'],
	['auth_failed', 'pup_limited_disabled'],
];

const REASONS = new Map(
	UNFINISHED.flatMap(([reason, words]) => words.split(' ').map((word) => [word, reason] as const)),
);

const LONGEST_REASON = 100;

/** "content_filter: PROHIBITED_CONTENT" and "Content-Filter" are both "content_filter". */
const wordOf = (finishReason: string): string =>
	clip(finishReason, LONGEST_REASON)
		.toLowerCase()
		.replace(/[:,].*/s, '')
		.replace(/[ -]/g, '_');

/** Undefined for a finish reason that is good or unknown. */
export const unfinished = (finishReason: string): FailReason | undefined =>
	REASONS.get(wordOf(finishReason));

export const isCut = (finishReason: string): boolean => unfinished(finishReason) === 'truncated';

export const AT_OUTPUT_LIMIT =
	'The answer was cut off at the output limit, which reasoning spends too. Raise Maximum Number of Tokens or ask for less.';

const REMEDIES: Partial<Record<FailReason, string>> = {
	truncated: AT_OUTPUT_LIMIT,
	refusal: 'The model or its content filter refused. Rephrase the prompt.',
	schema_mismatch: 'The model did not manage to follow the JSON Schema.',
	invalid_json: 'The model wrote a tool call that does not parse.',
	server_error: 'The provider failed while it was answering. This usually passes.',
	auth_failed: 'The provider has restricted this account. Look in its console.',
};

/** Finish reasons that the remedy for their `fail_reason` would not help. */
const OWN_REMEDIES: Array<[RegExp, remedy: string]> = [
	[
		/^continuation$/,
		'Gemini paused the answer at its own limit for one reply, and the chain does not ask it to go on. Ask for less at a time.',
	],
	[
		/^model_length$|context/,
		"The answer was cut off because the model's context is full. Shorten the prompt, or use a model with more context.",
	],
	[
		/^pause_turn$|^too_many_tool/,
		"The model kept calling the provider's own tools, and came to no answer. Ask for less at a time.",
	],
	[/^reasoning_deadline/, 'The model ran out of time to reason. Ask for less at a time.'],
	[/^repetition$/, 'The server stopped the model because it was repeating itself.'],
];

/** A 200 whose finish reason says that it holds no answer. The vendor's own word is kept. */
export function stopped(reason: FailReason, finishReason: string): Failure {
	const remedy =
		OWN_REMEDIES.find(([pattern]) => pattern.test(wordOf(finishReason)))?.[1] ??
		REMEDIES[reason] ??
		'The model stopped without finishing its answer.';
	const message = `${remedy} (Finish reason: ${finishReason}.)`;
	if (reason !== 'bad_response') return { reason, message };
	const isGivenUp = GIVEN_UP.includes(wordOf(finishReason));
	// An odd ending is about this one prompt, and three such prompts must not open the circuit.
	return { reason, message, countsAs: 'success', ...(isGivenUp && { retry: 'never' }) };
}
