import { clip } from '../base/text';
import type { FailReason } from '../chat/failures';

/** The vendor gave up after long and costly work, which another try would only repeat. */
export const GIVEN_UP = ['pause_turn', 'too_many_tool_calls', 'reasoning_deadline_exceeded'];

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
	['refusal', 'prompt_blocked image_safety image_prohibited_content image_recitation'],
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
export const wordOf = (finishReason: string): string =>
	clip(finishReason, LONGEST_REASON)
		.toLowerCase()
		.replace(/[:,].*/s, '')
		.replace(/[ -]/g, '_');

/** Undefined for a finish reason that is good or unknown. */
export const unfinished = (finishReason: string): FailReason | undefined =>
	REASONS.get(wordOf(finishReason));

/** The one that counts, of the endings that a reply names. A cut hides no other, since its text may be used. */
export function endingOf(reasons: string[], isRefusal: boolean): string | undefined {
	const all = isRefusal ? [...reasons, 'refusal'] : reasons;
	return all.find((one) => one && unfinished(one) !== 'truncated') ?? all[0];
}
