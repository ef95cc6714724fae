import type { FailReason } from '../failures';

interface Lease {
	holder: string;
	until: number;
	early: boolean;
}

interface History {
	/** Requests in a row that found the row down. */
	failures: number;
	lastCause: FailReason | null;
	/** Grows with each opening, which is how a call that began before one is recognised. */
	generation: number;
}

/** Stored as JSON, so a later release must still read every shape here. Times are epoch ms. */
export type Circuit = History &
	(
		| { state: 'closed' }
		| { state: 'resting'; until: number }
		| { state: 'open'; until: number; triedAt: number; lease: Lease | null }
	);

export type Outcome =
	| { type: 'up' }
	| { type: 'unknown' }
	| { type: 'limited'; waitMs: number }
	| { type: 'down'; cause: FailReason; threshold: number; cooldownMs: number };

export type CircuitEvent =
	| { type: 'probe'; holder: string; leaseMs: number; early: boolean }
	| (Outcome & { holder: string; generation: number });

export const NEW_CIRCUIT: Circuit = {
	state: 'closed',
	failures: 0,
	lastCause: null,
	generation: 0,
};

export type CircuitStatus =
	| { is: 'callable' }
	| { is: 'probeDue' }
	| { is: 'resting' | 'coolingDown' | 'beingProbed'; until: number };

export function statusOf(circuit: Circuit, now: number): CircuitStatus {
	if (circuit.state === 'closed') return { is: 'callable' };
	const { until } = circuit;
	if (circuit.state === 'resting')
		return now < until ? { is: 'resting', until } : { is: 'callable' };
	if (circuit.lease && now < circuit.lease.until) {
		return { is: 'beingProbed', until: Math.max(until, circuit.lease.until) };
	}
	return now < until ? { is: 'coolingDown', until } : { is: 'probeDue' };
}

/** The whole state machine. It returns the very same object when the event changes nothing. */
export function nextCircuit(circuit: Circuit, event: CircuitEvent, now: number): Circuit {
	if (event.type === 'probe') {
		const { is } = statusOf(circuit, now);
		const granted = is === 'probeDue' || (event.early && is === 'coolingDown');
		if (circuit.state !== 'open' || !granted) return circuit;
		const lease = { holder: event.holder, until: now + event.leaseMs, early: is !== 'probeDue' };
		return { ...circuit, lease, triedAt: now };
	}

	if (event.generation !== circuit.generation) return circuit;
	if (circuit.state === 'open' && circuit.lease?.holder !== event.holder) return circuit;

	const { failures, lastCause, generation } = circuit;
	switch (event.type) {
		case 'up':
			if (circuit.state === 'closed' && failures === 0) return circuit;
			return { state: 'closed', failures: 0, lastCause, generation };
		case 'unknown':
			return circuit.state === 'open' ? { ...circuit, lease: null } : circuit;
		case 'limited': {
			const history = { failures, lastCause: 'rate_limited', generation: generation + 1 } as const;
			return { ...history, state: 'resting', until: now + event.waitMs };
		}
		case 'down': {
			const counted = { ...circuit, failures: failures + 1, lastCause: event.cause };
			if (counted.state !== 'open' && counted.failures < event.threshold) return counted;
			const until =
				counted.state === 'open' && counted.lease?.early ? counted.until : now + event.cooldownMs;
			const opening = { until, triedAt: now, lease: null, generation: generation + 1 };
			return { ...counted, ...opening, state: 'open' };
		}
	}
}
