import type { FailReason } from '../../chat/failures';

/** `down` is an error or a full timeout. A row that is only `slow` or `poor` may still answer. */
export type Severity = 'down' | 'slow' | 'empty' | 'poor';

/** What one call says about a row. */
export type Outcome =
	| { type: 'success' | 'ignored' }
	| { type: 'failure'; cause: FailReason; severity: Severity }
	| { type: 'rateLimited'; waitMs: number };

/** The part of a circuit that a trip rule keeps. */
export interface Counts {
	/** Requests in a row that found the row down. */
	failures: number;
	/** The latest outcomes, oldest first, as `MARKS`. Absent while all of them were successes. */
	recent?: string;
}

export type OpenedBy = 'consecutive' | 'failure_rate' | 'slow';

/** Decides when a circuit opens and closes. Pure. */
export interface TripRule {
	/** Without a severity, a success. */
	record(counts: Counts, severity?: Severity): Counts;
	shouldOpen(counts: Counts): OpenedBy | undefined;
	/** After a successful probe: the counts to close with, or undefined if more probes are needed. */
	shouldClose(counts: Counts): Counts | undefined;
}

const MARKS = { success: '.', down: 'x', slow: 's', empty: 'e', poor: 'p' };
const WINDOW = 20;
/** How many of the window open the circuit: of failures, and of failures and invalid answers. */
const OPENS_AT = { failures: 6, withPoor: 10 };
const PROBES_AFTER_FLAKINESS = 3;
/** A row that was flaky closes with so many marks left, so that it soon reopens if it still is. */
const PROBATION_MARKS = 4;

const count = (recent: string, marks: RegExp): number => recent.match(marks)?.length ?? 0;

/** Opens on failures in a row, or on a high share of the last 20 calls. */
export const failureRate = (threshold: number): TripRule => ({
	record({ failures, recent = '' }, severity) {
		const window = (recent + MARKS[severity ?? 'success']).slice(-WINDOW);
		return {
			failures: severity === 'down' ? failures + 1 : severity ? failures : 0,
			recent: /[^.]/.test(window) ? window : undefined,
		};
	},
	shouldOpen({ failures, recent = '' }) {
		if (failures >= threshold) return 'consecutive';
		// Cuts come in bunches, as the first one shortens the limit, so they count only by their share.
		const inARow = /[xe]*$/.exec(recent)?.[0].length ?? 0;
		const isTripped =
			inARow >= threshold ||
			count(recent, /[xse]/g) >= Math.max(threshold, OPENS_AT.failures) ||
			count(recent, /[^.]/g) >= Math.max(threshold, OPENS_AT.withPoor);
		if (!isTripped) return undefined;
		return recent.endsWith(MARKS.slow) ? 'slow' : 'failure_rate';
	},
	shouldClose({ recent = '' }) {
		// One unbroken run of failures was an outage, and the first success shows that it is over.
		if (/^\.*[^.]*\.$/.test(recent) && !recent.includes(MARKS.poor)) return { failures: 0 };
		if (!recent.endsWith(MARKS.success.repeat(PROBES_AFTER_FLAKINESS))) return undefined;
		const marks = recent.replaceAll(MARKS.success, '').slice(-PROBATION_MARKS);
		return { failures: 0, recent: marks ? marks + MARKS.success : undefined };
	},
});
