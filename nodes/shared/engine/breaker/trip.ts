import type { FailReason } from '../failures';

/** What one call says about a row. */
export type Outcome =
	| { type: 'success' | 'ignored' }
	| { type: 'failure'; cause: FailReason }
	| { type: 'rateLimited'; waitMs: number };

/** The part of a circuit that a trip rule keeps. */
export interface Counts {
	/** Requests in a row that found the row down. */
	failures: number;
}

/** Decides when a closed circuit opens. Pure. */
export interface TripRule {
	record(counts: Counts, isFailure: boolean): Counts;
	shouldOpen(counts: Counts): boolean;
}

export const consecutiveFailures = (threshold: number): TripRule => ({
	record: ({ failures }, isFailure) => ({ failures: isFailure ? failures + 1 : 0 }),
	shouldOpen: ({ failures }) => failures >= threshold,
});
