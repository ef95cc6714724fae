import { readBackoff, THRESHOLD, TIMEOUT_MS, WAIT_SECONDS, WINDOW_HOURS } from './durations';
import type { Field } from '../options/field';

/** A policy that several workflows can share. Whatever it sets beats the node's own options. */
export function readPolicyJson(field: Field) {
	const document = field.group();
	const breaker = document.field('circuit_breaker').group();
	const policy = {
		order: document.field('provider_order'),
		models: document.field('models').group(),
		timeoutMs: document.field('timeout_ms').number(TIMEOUT_MS),
		retryBackoffMs: readBackoff(document.field('retry_backoff_ms')),
		failureThreshold: breaker.field('failure_threshold').number(THRESHOLD),
		cooldownSeconds: breaker.field('cooldown_seconds').number(WAIT_SECONDS),
		cacheWindowHours: document.field('cache_window_hours').number(WINDOW_HOURS),
		minChars: document.field('min_output_chars').number({ min: 0, whole: true }),
		refusals: document.field('refusal_keywords').words({ commas: false }),
		degradedMessage: document.field('degraded_message').text(),
		slackChannel: document.field('slack_channel').label(),
	};
	document.refuseUnknown();
	breaker.refuseUnknown();
	return policy;
}

export type SharedPolicy = ReturnType<typeof readPolicyJson>;
