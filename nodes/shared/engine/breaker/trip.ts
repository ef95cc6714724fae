import type { Severity } from './evidence';

/** The part of a circuit that decides when it opens and closes. */
export interface Counts {
	/** Requests in a row that found the row down. */
	failures: number;
	/** The latest calls, oldest first, as `MARKS`. Absent while all of them were successes. */
	recent?: string;
}

export type OpenedBy = 'consecutive' | 'failure_rate' | 'slow';

const MARKS = { success: '.', down: 'x', slow: 's', empty: 'e', poor: 'p' };
const WINDOW = 20;
/** How many of the window open the circuit: of failures, and of failures and invalid answers. */
const OPENS_AT = { failures: 6, withPoor: 10 };
const PROBES_AFTER_FLAKINESS = 3;
/** A row that was flaky closes with so many marks left, so that it soon reopens if it still is. */
const PROBATION_MARKS = 4;

const count = (recent: string, marks: RegExp): number => recent.match(marks)?.length ?? 0;

/** Without a severity, a success. */
export function withCall({ failures, recent = '' }: Counts, severity?: Severity): Counts {
	const window = (recent + MARKS[severity ?? 'success']).slice(-WINDOW);
	return {
		failures: severity === 'down' ? failures + 1 : severity ? failures : 0,
		recent: /[^.]/.test(window) ? window : undefined,
	};
}

/** A circuit opens on failures in a row, or on a high share of the last 20 calls. */
export function reasonToOpen(counts: Counts, threshold: number): OpenedBy | undefined {
	const { failures, recent = '' } = counts;
	if (failures >= threshold) return 'consecutive';
	// Early cuts do not count as failures in a row: one makes the next more likely.
	const inARow = /[xe]*$/.exec(recent)?.[0].length ?? 0;
	const isTripped =
		inARow >= threshold ||
		count(recent, /[xse]/g) >= Math.max(threshold, OPENS_AT.failures) ||
		count(recent, /[^.]/g) >= Math.max(threshold, OPENS_AT.withPoor);
	if (!isTripped) return undefined;
	return recent.endsWith(MARKS.slow) ? 'slow' : 'failure_rate';
}

/** After a successful probe. Undefined if more probes are needed. */
export function countsToCloseWith({ recent = '' }: Counts): Counts | undefined {
	// One unbroken run of failures was an outage, and the first success shows that it is over.
	if (/^\.*[^.]*\.$/.test(recent) && !recent.includes(MARKS.poor)) return { failures: 0 };
	if (!recent.endsWith(MARKS.success.repeat(PROBES_AFTER_FLAKINESS))) return undefined;
	const marks = recent.replaceAll(MARKS.success, '').slice(-PROBATION_MARKS);
	return { failures: 0, recent: marks ? marks + MARKS.success : undefined };
}
