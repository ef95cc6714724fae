import type { FailReason } from '../failures';
import type { Counts, Outcome, TripRule } from './trip';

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

export interface BreakerPolicy {
	trip: TripRule;
	cooldownMs: number;
}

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

export const recordOutcome =
	(
		outcome: Outcome,
		call: { holder: string; generation: number },
		{ trip, cooldownMs }: BreakerPolicy,
	): CircuitUpdate =>
	(circuit, now) => {
		const { failures, lastCause, generation } = circuit;
		if (call.generation !== generation) return circuit;
		if (circuit.state === 'open' && circuit.lease?.holder !== call.holder) return circuit;

		switch (outcome.type) {
			case 'success':
				if (circuit.state === 'closed' && failures === 0) return circuit;
				return { state: 'closed', ...trip.record(circuit, false), lastCause, generation };
			case 'ignored':
				return circuit.state === 'open' ? { ...circuit, lease: null } : circuit;
			case 'rateLimited': {
				const rest = { state: 'resting', until: now + outcome.waitMs } as const;
				return { ...rest, failures, lastCause: 'rate_limited', generation: generation + 1 };
			}
			case 'failure': {
				const counted = { ...circuit, ...trip.record(circuit, true), lastCause: outcome.cause };
				if (counted.state !== 'open' && !trip.shouldOpen(counted)) return counted;
				// A failed early probe leaves the cooldown as it was.
				const until =
					counted.state === 'open' && counted.lease?.early ? counted.until : now + cooldownMs;
				const opening = { until, triedAt: now, lease: null, generation: generation + 1 };
				return { ...counted, ...opening, state: 'open' };
			}
		}
	};
