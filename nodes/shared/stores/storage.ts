import type { ChainState, RequestLog, Store } from '../engine/store';
import type { LogEntry } from './logEntry';
import type { Stats } from './stats';

/** How long each purpose waits for a database, in all. A request's is a little under the promised 3 s. */
export const TIME_LIMIT_MS = { request: 2800, inspection: 30_000 };
export type Purpose = keyof typeof TIME_LIMIT_MS;

/** What an operator needs of a store. */
export interface StoreAdmin {
	/** The names of the chains of which it holds a request or a circuit. */
	listChains(): Promise<string[]>;
	/** Of one chain, or of all. */
	stats(chain: string | undefined, periodMs: number): Promise<Stats>;
	/** Closes the circuits of one row, or of all, and ends the chain's windows. */
	reset(chain: string, provider?: string): Promise<void>;
}

export interface Fault {
	/**
	 * `data`: it refused this statement's values. `busy`: the statement lost out to others.
	 * `connection`: it could not be reached, as in a restart. `down`: anything else.
	 */
	kind: 'data' | 'busy' | 'connection' | 'down';
	cause: string;
}

/** A store that can fail, and say why. */
export interface Database extends Omit<Store, keyof RequestLog>, StoreAdmin {
	/** Logs requests of one chain, all or none. One that is in the log already is passed over. */
	write(entries: Batch): Promise<ChainState>;
	diagnose(error: unknown): Fault;
	/** Whatever would stop it from logging a request, found without logging one. */
	findProblem(): Promise<string | undefined>;
	/** Problems that did not stop a request from being logged. Each is returned once. */
	takeNotices(): string[];
}

export type Batch = [LogEntry, ...LogEntry[]];

/** A store as one request sees it. It never rejects; what went wrong is in `warnings`. */
export interface Session {
	store: Store & StoreAdmin;
	/** Why memory stood in for the database, if it did. */
	readonly problem?: string;
	warnings(request?: { hasBudget: boolean }): string[];
}

export interface Storage {
	open(purpose: Purpose): Session;
}
