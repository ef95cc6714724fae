import { FAILURES } from '../../chat/failures';
import { isOnlyFlaky, statusOf, type Circuit, type CircuitStatus } from './circuit';
import type { Setback } from '../rows/nextStep';

/** While an outage is this young, a request with no other row waits a round for the next probe. */
const YOUNG_OUTAGE_MS = 30_000;

export const RATE_LIMITED = 'The row is waiting out a rate limit.';

/** Why a circuit bars a call, and when the request should ask again. */
export interface Denial {
	type: 'denied';
	message: string;
	retryAt?: number;
	setback: Setback;
}

function whyOpen({ lastCause, openedBy }: Circuit, { type, until }: CircuitStatus): string {
	const probe = type === 'halfOpen' && until ? ' Another request is probing it.' : '';
	if (openedBy === 'slow') return `The circuit is open: the row is far slower than usual.${probe}`;
	const share = openedBy === 'failure_rate' ? 'a high share of failures, the last of them ' : '';
	const cause = lastCause ? ` after ${share}${lastCause}: ${FAILURES[lastCause].meaning}` : '';
	return `The circuit is open${cause}.${probe}`;
}

export function denial(circuit: Circuit, now: number): Denial {
	const status = statusOf(circuit, now);
	const denied = { type: 'denied', retryAt: status.until } as const;
	if (status.type === 'rateLimited') {
		const setback = { type: 'rateLimited', waitMs: status.until - now } as const;
		return { ...denied, message: RATE_LIMITED, setback };
	}
	const isYoung = now - (circuit.openedAt ?? -Infinity) < YOUNG_OUTAGE_MS;
	const isBeingProbed = status.type === 'halfOpen';
	const mayPass = FAILURES[circuit.lastCause ?? 'timeout'].retry === 'later';
	const isWorthARound = mayPass && (isYoung || isBeingProbed);
	const type = isOnlyFlaky(circuit) ? 'defer' : isWorthARound ? 'retry' : 'drop';
	return { ...denied, message: whyOpen(circuit, status), setback: { type } };
}
