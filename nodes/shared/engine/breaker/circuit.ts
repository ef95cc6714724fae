import type { FailReason } from '../../chat/failures';
import type { BreakerPolicy } from './policy';
import type { Counts, OpenedBy, Outcome } from './trip';

/** The right to probe, held by one request until it records an outcome or the time is up. */
interface Lease {
	holder: string;
	until: number;
	early: boolean;
}

/** Stored as JSON, so a later release must still read every shape here. Times are epoch ms. */
export type Circuit = Counts & {
	lastCause: FailReason | null;
	/** Grows with each opening, so that the outcome of an older call can be ignored. */
	generation: number;
	/** When the trouble began. It outlasts a closing as long as `recent` does. */
	openedAt?: number;
	openedBy?: OpenedBy;
} & (
		| { state: 'closed' }
		| { state: 'resting'; until: number }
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
	const { until } = circuit;
	if (circuit.state === 'resting') {
		return now < until ? { type: 'rateLimited', until } : { type: 'closed' };
	}
	if (circuit.lease && now < circuit.lease.until) {
		return { type: 'halfOpen', until: Math.max(until, circuit.lease.until) };
	}
	return now < until ? { type: 'open', until } : { type: 'halfOpen' };
}

/** A pure transition. It returns the very same object when nothing changes. */
export type CircuitUpdate = (circuit: Circuit, now: number) => Circuit;

export const takeLease =
	(holder: string, leaseMs: number, early: boolean): CircuitUpdate =>
	(circuit, now) => {
		const { type, until } = statusOf(circuit, now);
		const isDue = type === 'halfOpen' && until === undefined;
		if (circuit.state !== 'open' || !(isDue || (early && type === 'open'))) return circuit;
		return { ...circuit, lease: { holder, until: now + leaseMs, early: !isDue }, triedAt: now };
	};

export const renewLease =
	(holder: string, leaseMs: number): CircuitUpdate =>
	(circuit, now) =>
		circuit.state === 'open' && circuit.lease?.holder === holder
			? { ...circuit, lease: { ...circuit.lease, until: now + leaseMs } }
			: circuit;

/** Whether an open circuit's row is only slow or flaky, and so is still worth asking when all else fails. */
export const isLastResort = (circuit: Circuit): boolean =>
	circuit.state === 'open' && (circuit.openedBy ?? 'consecutive') !== 'consecutive';

type Failed = Extract<Outcome, { type: 'failure' }>;

function afterSuccess(circuit: Circuit, { trip }: BreakerPolicy, now: number): Circuit {
	const { lastCause, generation, openedAt } = circuit;
	if (circuit.state === 'closed' && circuit.failures === 0 && !circuit.recent) return circuit;
	const counted = trip.record(circuit);
	const counts = circuit.state === 'open' ? trip.shouldClose(counted) : counted;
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
	outcome: Failed,
	policy: BreakerPolicy,
	now: number,
): Circuit {
	const counts = policy.trip.record(circuit, outcome.severity);
	const counted = { ...circuit, ...counts, lastCause: outcome.cause };
	const tripped = policy.trip.shouldOpen(counts);
	if (circuit.state !== 'open' && !tripped) return counted;

	const { openedAt = now, generation } = circuit;
	// A failed early probe leaves the cooldown as it was.
	const isEarly = circuit.state === 'open' && circuit.lease?.early;
	const wasPaid = circuit.state === 'open' && ['empty', 'poor'].includes(outcome.severity);
	const paidMs = wasPaid ? now - circuit.triedAt : 0;
	return {
		...counted,
		state: 'open',
		until: isEarly ? circuit.until : now + policy.cooldownMs(now - openedAt, paidMs),
		triedAt: now,
		lease: null,
		generation: generation + 1,
		openedAt,
		openedBy: tripped ?? circuit.openedBy,
	};
}

export const recordOutcome =
	(
		outcome: Outcome,
		call: { holder: string; generation: number },
		policy: BreakerPolicy,
	): CircuitUpdate =>
	(circuit, now) => {
		const { failures, recent, generation } = circuit;
		if (call.generation !== generation) return circuit;
		if (circuit.state === 'open' && circuit.lease?.holder !== call.holder) return circuit;

		switch (outcome.type) {
			case 'success':
				return afterSuccess(circuit, policy, now);
			case 'failure':
				return afterFailure(circuit, outcome, policy, now);
			case 'ignored':
				return circuit.state === 'open' ? { ...circuit, lease: null } : circuit;
			case 'rateLimited': {
				const rest = { state: 'resting', until: now + outcome.waitMs } as const;
				return { ...rest, failures, recent, lastCause: 'rate_limited', generation: generation + 1 };
			}
		}
	};
