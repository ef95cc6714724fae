import type { FailReason } from '../chat/failures';
import type { Status } from '../engine/result';
import type { CallPurpose, Cause } from './logEntry';

export const MOST_RECENT_FAILURES = 20;
export const MOST_RECENT_TROUBLES = 100;
export const MOST_CALLERS = 100;

/** The status of a request whose caller left, and the reason of the call that this ended. No row failed. */
export const STOPPED: string = 'stopped';

/** Into how many equal slices a period is cut. */
export const BUCKETS = 24;

export interface Period {
	lengthMs: number;
	/** In epoch ms. Without it the period ends now, on the store's clock. */
	endsAt?: number;
}

export interface RequestCount {
	chain: string;
	/** From 0, the oldest. */
	bucket: number;
	status: Status | 'stopped';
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

/** The workflow of a chain's newest request. It is null for the library, and in an earlier release's log. */
export interface ChainOrigin {
	chain: string;
	workflowId: string | null;
	workflowName: string | null;
}

/** A request that its first row did not answer at the first try. */
export interface RecentTrouble extends ChainOrigin {
	at: number;
	requestId: string;
	executionId: string | null;
	scope: string;
	status: RequestCount['status'];
	provider: string | null;
	cause: Cause | null;
}

export interface RecentFailure {
	at: number;
	chain: string;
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
	origins: ChainOrigin[];
	/** Of the requests that were not stopped. */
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
