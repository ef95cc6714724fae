import type { Policy } from '../policy';
import { failureRate, type TripRule } from './trip';

const FIRST_PROBE_MS = 2000;
/** The wait is this share of the outage so far, so a recovery is noticed late by no more than that. */
const SHARE_OF_OUTAGE = 0.25;
/** A probe that writes a whole useless answer costs money and a caller's time, so those are spaced out. */
const PAID_PROBES_APART = 3;

export interface BreakerPolicy {
	trip: TripRule;
	/** The wait until the next probe. `paidMs` is the length of a probe that wrote a useless answer. */
	cooldownMs(openForMs: number, paidMs: number): number;
}

export function breakerPolicy({ failureThreshold, cooldownMs }: Policy): BreakerPolicy {
	return {
		trip: failureRate(failureThreshold),
		cooldownMs: (openForMs, paidMs) =>
			Math.min(
				cooldownMs,
				Math.max(FIRST_PROBE_MS, openForMs * SHARE_OF_OUTAGE, paidMs * PAID_PROBES_APART),
			),
	};
}
