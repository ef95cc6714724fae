import { FAILURES, type FailReason, type Failure } from '../../chat/failures';
import type { Policy } from '../policy';

/** `down` is an error or a full timeout. A row that is only `slow` or `poor` may still answer. */
export type Severity = 'down' | 'slow' | 'empty' | 'poor';

export interface Failed {
	type: 'failure';
	cause: FailReason;
	severity: Severity;
}

/** What one call tells a circuit about its row. */
export type Evidence =
	{ type: 'success' | 'ignored' } | Failed | { type: 'rateLimited'; waitMs: number };

/** What a failure says about the row, if the request was not at fault. */
export function evidenceOf(failure: Failure, policy: Policy): Evidence {
	const { reason: cause, waitMs = policy.rateLimitCooldownMs, isEarlyCut } = failure;
	if (FAILURES[cause].retry === 'repair') {
		return { type: 'failure', cause, severity: cause === 'empty' ? 'empty' : 'poor' };
	}
	const type = failure.countsAs ?? FAILURES[cause].countsAs;
	if (type === 'rateLimited') return { type, waitMs };
	return type === 'failure' ? { type, cause, severity: isEarlyCut ? 'slow' : 'down' } : { type };
}
