import type { FailReason } from '../chat/failures';
import type { Status } from '../engine/result';
import type { CallPurpose } from './logEntry';

export const MOST_RECENT_FAILURES = 20;
export const MOST_CALLERS = 100;

/** Into how many equal slices a period is cut. */
export const BUCKETS = 24;

export interface RequestCount {
	chain: string;
	/** From 0, the oldest. */
	bucket: number;
	status: Status;
	provider: string | null;
	cached: boolean;
	byPrimary: boolean;
	count: number;
}

/** Calls, added up. */
export interface Totals {
	count: number;
	inputTokens: number;
	outputTokens: number;
	/** Of the calls whose price is known. */
	costUsd: number;
	unpriced: number;
}

export interface CallCount extends Totals {
	chain: string;
	provider: string;
	model: string;
	/** Null for the calls that were answered. */
	reason: FailReason | null;
	/** Null in a log that the first release wrote. */
	purpose: CallPurpose | null;
	lastAt: number;
}

export interface CallerCount extends Totals {
	/** Empty for the requests that had no scope. */
	scope: string;
	requests: number;
}

export interface Percentiles {
	p50: number | null;
	p95: number | null;
}

export interface RecentFailure {
	at: number;
	chain: string;
	provider: string;
	model: string;
	httpStatus: number | null;
	reason: FailReason;
	message: string | null;
}

/** A period's log, added up. Drills are left out. */
export interface Stats {
	now: number;
	requests: RequestCount[];
	calls: CallCount[];
	/** The dearest first, then the busiest. */
	callers: CallerCount[];
	latencyMs: Percentiles;
	/** For each row, and with a null `provider` for all. */
	firstTokenMs: Array<Percentiles & { provider: string | null }>;
	/** Newest first. */
	recentFailures: RecentFailure[];
	/** False when the store has dropped part of the period to stay within its bounds. */
	complete: boolean;
	/** The chains whose log is kept for less than the period. */
	shortLogs: Array<{ chain: string; keptMs: number }>;
}

export function addUp(lines: Totals[]): Totals {
	const sum = (key: keyof Totals) => lines.reduce((total, line) => total + line[key], 0);
	return {
		count: sum('count'),
		inputTokens: sum('inputTokens'),
		outputTokens: sum('outputTokens'),
		costUsd: sum('costUsd'),
		unpriced: sum('unpriced'),
	};
}

/** In the order of each group's first member. Keys are equal if their JSON is. */
export function groupBy<T, Key>(members: T[], keyOf: (member: T) => Key): Array<[Key, T[]]> {
	const groups = new Map<string, [Key, T[]]>();
	for (const member of members) {
		const key = keyOf(member);
		const text = JSON.stringify(key);
		if (!groups.get(text)?.[1].push(member)) groups.set(text, [key, [member]]);
	}
	return [...groups.values()];
}
