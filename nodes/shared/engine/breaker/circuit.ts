import { hasHappened } from '../../base/clock';
import type { FailReason } from '../../chat/failures';
import type { Policy } from '../policy';
import type { Evidence, Failed } from './evidence';
import { countsToCloseWith, reasonToOpen, withCall } from './trip';
import type { Counts, OpenedBy } from './trip';

const FIRST_PROBE_MS = 2000;
/** The wait is this share of the outage so far, so a recovery is noticed late by no more than that. */
const SHARE_OF_OUTAGE = 0.25;
/** A probe that writes a whole useless answer costs money and a caller's time, so those are spaced out. */
const PAID_PROBES_APART = 3;

type BreakerPolicy = Pick<Policy, 'failureThreshold' | 'cooldownMs'>;

/** The right to probe, held by one request until it records its evidence or the time is up. */
interface Lease {
	holder: string;
	until: number;
	early: boolean;
}

/** Stored as JSON, so a later release must still read every shape here. Times are epoch ms. */
export type Circuit = Counts & {
	lastCause: FailReason | null;
	/** Grows with each opening, so that the evidence of an older call can be ignored. */
	generation: number;
	/** When the trouble began. It outlasts a closing as long as `recent` does. */
	openedAt?: number;
	openedBy?: OpenedBy;
} & (
		| { state: 'closed' }
		/** Rate-limited. */
		| { state: 'resting'; until: number; triedAt?: number }
		| { state: 'open'; until: number; triedAt: number; lease: Lease | null }
	);

export const NEW_CIRCUIT: Circuit = {
	state: 'closed',
	failures: 0,
	lastCause: null,
	generation: 0,
};

/** A circuit at one moment. A half-open one has an `until` while its probe is in flight. */
export type CircuitStatus =
	| { type: 'closed'; until?: undefined }
	| { type: 'open' | 'rateLimited'; until: number }
	| { type: 'halfOpen'; until?: number };

export function statusOf(circuit: Circuit, now: number): CircuitStatus {
	if (circuit.state === 'closed') return { type: 'closed' };
	const { until, triedAt = now } = circuit;
	// If the clock was set back, nobody knows how long the wait has lasted, so it counts as over.
	const isBefore = (end: number) => now < end && hasHappened(triedAt, now);
	if (circuit.state === 'resting') {
		return isBefore(until) ? { type: 'rateLimited', until } : { type: 'closed' };
	}
	if (circuit.lease && isBefore(circuit.lease.until)) {
		return { type: 'halfOpen', until: Math.max(until, circuit.lease.until) };
	}
	return isBefore(until) ? { type: 'open', until } : { type: 'halfOpen' };
}

/** Whether the request with this ID is the one that probes the circuit. */
export const isHeldBy = (
	circuit: Circuit,
	holder: string,
): circuit is Circuit & { state: 'open'; lease: Lease } =>
	circuit.state === 'open' && circuit.lease?.holder === holder;

/** A pure transition. It returns the very same object when nothing changes. */
export type CircuitUpdate = (circuit: Circuit, now: number) => Circuit;

export const renewLease =
	(holder: string, leaseMs: number): CircuitUpdate =>
	(circuit, now) =>
		isHeldBy(circuit, holder)
			? { ...circuit, lease: { ...circuit.lease, until: now + leaseMs } }
			: circuit;

/** A probe whose answer needs a repair still holds its lease, and renews it for that call. */
export const takeLease =
	(holder: string, leaseMs: number, early: boolean): CircuitUpdate =>
	(circuit, now) => {
		if (isHeldBy(circuit, holder)) return renewLease(holder, leaseMs)(circuit, now);
		const { type, until } = statusOf(circuit, now);
		const isDue = type === 'halfOpen' && until === undefined;
		if (circuit.state !== 'open' || !(isDue || (early && type === 'open'))) return circuit;
		return { ...circuit, lease: { holder, until: now + leaseMs, early: !isDue }, triedAt: now };
	};

/** Whether an open circuit's row is only slow or flaky, and so is still worth asking when all else fails. */
export const isOnlyFlaky = (circuit: Circuit): boolean =>
	circuit.state === 'open' && (circuit.openedBy ?? 'consecutive') !== 'consecutive';

/** The wait until the next probe. `paidMs` is the length of a probe that wrote a useless answer. */
function cooldownAfter(openForMs: number, paidMs: number, { cooldownMs }: BreakerPolicy): number {
	const wantedMs = Math.max(
		FIRST_PROBE_MS,
		openForMs * SHARE_OF_OUTAGE,
		paidMs * PAID_PROBES_APART,
	);
	return Math.min(cooldownMs, wantedMs);
}

function afterSuccess(circuit: Circuit, now: number): Circuit {
	const { lastCause, generation, openedAt } = circuit;
	if (circuit.state === 'closed' && circuit.failures === 0 && !circuit.recent) return circuit;
	const counted = withCall(circuit);
	const counts = circuit.state === 'open' ? countsToCloseWith(counted) : counted;
	if (counts)
		return {
			state: 'closed',
			...counts,
			lastCause,
			generation,
			...(counts.recent && { openedAt }),
		};
	// The next probe is due at once, and the row is at worst flaky.
	const nextProbe = { until: now, triedAt: now, lease: null, openedBy: 'failure_rate' } as const;
	return { ...circuit, ...counted, ...nextProbe, state: 'open' };
}

function afterFailure(
	circuit: Circuit,
	evidence: Failed,
	policy: BreakerPolicy,
	now: number,
): Circuit {
	const counts = withCall(circuit, evidence.severity);
	const counted = { ...circuit, ...counts, lastCause: evidence.cause };
	const tripped = reasonToOpen(counts, policy.failureThreshold);
	if (circuit.state !== 'open' && !tripped) return counted;

	const { openedAt = now, generation } = circuit;
	// A failed early probe leaves the cooldown as it was.
	const isEarly = circuit.state === 'open' && circuit.lease?.early;
	const wasPaid = circuit.state === 'open' && ['empty', 'poor'].includes(evidence.severity);
	const paidMs = wasPaid ? now - circuit.triedAt : 0;
	return {
		...counted,
		state: 'open',
		until: isEarly ? circuit.until : now + cooldownAfter(now - openedAt, paidMs, policy),
		triedAt: now,
		lease: null,
		generation: generation + 1,
		openedAt,
		openedBy: tripped ?? circuit.openedBy,
	};
}

export const recordEvidence =
	(
		evidence: Evidence,
		call: { holder: string; generation: number },
		policy: BreakerPolicy,
	): CircuitUpdate =>
	(circuit, now) => {
		const { failures, recent, generation } = circuit;
		if (call.generation !== generation) return circuit;
		if (circuit.state === 'open' && !isHeldBy(circuit, call.holder)) return circuit;

		switch (evidence.type) {
			case 'success':
				return afterSuccess(circuit, now);
			case 'failure':
				return afterFailure(circuit, evidence, policy, now);
			case 'ignored':
				return circuit.state === 'open' ? { ...circuit, lease: null } : circuit;
			case 'rateLimited': {
				const wait = { state: 'resting', until: now + evidence.waitMs, triedAt: now } as const;
				return { ...wait, failures, recent, lastCause: 'rate_limited', generation: generation + 1 };
			}
		}
	};
