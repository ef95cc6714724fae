import { FAILURES } from '../../chat/failures';
import type { Denial } from '../denial';
import { isOnlyFlaky, statusOf, type Circuit, type CircuitStatus } from './circuit';

/** While an outage is this young, a request with no other row waits a round for the next probe. */
const YOUNG_OUTAGE_MS = 30_000;

export const rateLimited = (waitMs: number, now: number): Denial => ({
	reason: 'circuit_open',
	message: 'The row is waiting out a rate limit.',
	retryAt: now + waitMs,
	setback: { type: 'rateLimited', waitMs },
});

function whyOpen({ lastCause, openedBy }: Circuit, { type, until }: CircuitStatus): string {
	const probe = type === 'halfOpen' && until ? ' Another request is probing it.' : '';
	if (openedBy === 'slow') return `The circuit is open: the row is far slower than usual.${probe}`;
	const share = openedBy === 'failure_rate' ? 'a high share of failures, the last of them ' : '';
	const cause = lastCause ? ` after ${share}${lastCause}: ${FAILURES[lastCause].meaning}` : '';
	return `The circuit is open${cause}.${probe}`;
}

/** Why a circuit bars a call, and when the request should ask again. */
export function denial(circuit: Circuit, now: number): Denial {
	const status = statusOf(circuit, now);
	if (status.type === 'rateLimited') return rateLimited(status.until - now, now);
	const isYoung = now - (circuit.openedAt ?? -Infinity) < YOUNG_OUTAGE_MS;
	const isBeingProbed = status.type === 'halfOpen';
	const mayPass = FAILURES[circuit.lastCause ?? 'timeout'].retry === 'later';
	const isWorthARound = mayPass && (isYoung || isBeingProbed);
	const type = isOnlyFlaky(circuit) ? 'defer' : isWorthARound ? 'retry' : 'drop';
	const message = whyOpen(circuit, status);
	return { reason: 'circuit_open', message, retryAt: status.until, setback: { type } };
}
