import type { FailReason } from '../engine/failures';
import type { Status, Usage } from '../engine/result';
import type { Store } from '../engine/store';

/** How long each purpose waits for a database, in all. A request's is a little under the promised 3 s. */
export const TIME_LIMIT_MS = { request: 2800, inspection: 30_000 };

export const MOST_RECENT_FAILURES = 20;

/** Into how many equal slices a period is cut. */
export const BUCKETS = 24;

export interface RequestCount {
	/** From 0, the oldest. */
	bucket: number;
	status: Status;
	provider: string | null;
	cached: boolean;
	byPrimary: boolean;
	count: number;
}

export interface CallCount extends Usage {
	provider: string;
	/** Null for the calls that were answered. */
	reason: FailReason | null;
	count: number;
}

export interface RecentFailure {
	at: number;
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
	latencyMs: { p50: number | null; p95: number | null };
	/** Newest first. */
	recentFailures: RecentFailure[];
	/** False when the store has dropped part of the period to stay within its bounds. */
	complete: boolean;
}

/** What an operator needs of a store. */
export interface StoreAdmin {
	stats(chain: string, periodMs: number): Promise<Stats>;
	/** Closes the circuits of one row, or of all, and ends the chain's windows. */
	reset(chain: string, provider?: string): Promise<void>;
}

/** A store that can fail, and say why. */
export interface Database extends Store, StoreAdmin {
	explain(error: unknown): string;
	/** Whatever would stop it from logging a request, found without logging one. */
	findProblem(): Promise<string | undefined>;
	/** Problems that did not stop a request from being logged. Each is returned once. */
	takeNotices(): string[];
}

/** A store as one request sees it. It never rejects; what went wrong is in `warnings`. */
export interface Session {
	store: Store & StoreAdmin;
	warnings(): string[];
}

export interface Storage {
	open(purpose: keyof typeof TIME_LIMIT_MS): Session;
}
