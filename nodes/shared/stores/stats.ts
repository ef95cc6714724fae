import { getOrMake } from '../base/collections';
import type { FailReason } from '../chat/failures';
import type { Outcome } from '../engine/outcome';
import type { CallPurpose, Cause } from './logEntry';

export const MOST_RECENT_FAILURES = 20;
/** Of each outcome, so that a weekend of failovers cannot hide one degraded request. */
export const MOST_RECENT_TROUBLES = 50;
export const MOST_CALLERS = 100;

/** The reason of a call that ended because the caller left. The row did not fail. */
export const STOPPED: FailReason = 'stopped';

/** These requests end at once or at the caller's will, so they say nothing of the rows. */
export const NOT_TIMED: Outcome[] = ['stopped', 'over_budget'];

/** Into how many equal slices a period is cut. */
export const BUCKETS = 24;

export interface Period {
	lengthMs: number;
	/** In epoch ms. Without it the period ends now, on the store's clock. */
	endsAt?: number;
	/** Leaves out all other callers. It is the caller's name in the log. */
	caller?: string;
}

export interface RequestCount {
	chain: string;
	/** From 0, the oldest. */
	bucket: number;
	outcome: Outcome;
	provider: string | null;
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

/** A request whose outcome is one of the `TROUBLES`. The library's has no workflow. */
export interface RecentTrouble {
	at: number;
	chain: string;
	requestId: string;
	workflowId: string | null;
	executionId: string | null;
	scope: string;
	outcome: Outcome;
	provider: string | null;
	cause: Cause | null;
	/** Its calls that failed, in their order. */
	failures: Array<{ provider: string; reason: FailReason }>;
}

export interface RecentFailure {
	at: number;
	requestId: string;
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
	recentTroubles: RecentTrouble[];
	/** When the store began to log. */
	startedAt: number;
	/** The time of the newest request that it has dropped to stay within its size. */
	droppedUpTo?: number;
}

/** In the order of each group's first member. Keys are equal if their JSON is. */
export function groupBy<T, Key>(members: T[], keyOf: (member: T) => Key): Array<[Key, T[]]> {
	const groups = new Map<string, [Key, T[]]>();
	for (const member of members) {
		const key = keyOf(member);
		getOrMake(groups, JSON.stringify(key), (): [Key, T[]] => [key, []])[1].push(member);
	}
	return [...groups.values()];
}
