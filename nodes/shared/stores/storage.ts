import type { Snapshot, Store } from '../engine/store';
import type { LogEntry } from './logEntry';
import type { Period, Stats } from './stats';

/** How long each purpose waits for a database, in all. A request's is a little under the promised 3 s. */
export const TIME_LIMIT_MS = { request: 2800, inspection: 30_000 };
export type Purpose = keyof typeof TIME_LIMIT_MS;

/** A cell that has not changed for this long is deleted, and so is the spend of a day this old. */
export const UNUSED_DAYS = 90;

/** What the log can tell an operator. */
export interface Reports {
	/** The names of the chains of which the store holds a request or a circuit. */
	chains(): Promise<string[]>;
	/** Of one chain, or of all. */
	stats(chain: string | undefined, period: Period): Promise<Stats>;
	/** Gives a request that was just logged the execution that began after it. */
	setExecution(requestId: string, executionId: string): Promise<void>;
}

export interface Fault {
	/**
	 * `data`: it refused this statement's values. `busy`: the statement lost out to others.
	 * `connection`: it could not be reached, as in a restart. `local`: a file failed, and
	 * another try costs no time. `down`: anything else.
	 */
	kind: 'data' | 'busy' | 'connection' | 'local' | 'down';
	cause: string;
}

/** Requests of one chain. */
export type Batch = [LogEntry, ...LogEntry[]];

/** The requests of a chain that are older than `keepMs`: those of one node, or of all. */
export interface OldRequests {
	chain: string;
	nodeId?: string;
	keepMs: number;
}

/** A sweep works in batches, so that it holds up nothing else. */
export interface Swept {
	hasMore: boolean;
	/** The time of the newest request that it deleted. */
	upTo?: number;
}

/** A store that can fail, and say why. */
export interface Database extends Pick<Store, 'read' | 'update'>, Reports {
	/** As it begins a sentence. */
	readonly name: string;
	readonly keepsPrompts: boolean;
	/** Whether a request may return just before it is logged. Not where a workflow's next node can query the log. */
	readonly writesBehind: boolean;
	/** Logs all or none. A request is logged once, even if it is sent again. */
	append(entries: Batch): Promise<Snapshot>;
	deleteRequests(old: OldRequests): Promise<Swept>;
	/** Deletes expired answers, unused cells and old spend, of every chain. */
	deleteExpired(): Promise<Swept>;
	diagnose(error: unknown): Fault;
	findProblem(): Promise<string | undefined>;
	close(): Promise<void>;
	/** Problems that did not stop a request from being logged. Each is reported once. */
	readonly notices: Set<string>;
}

/** A store as one request sees it. It never rejects; what went wrong is in `warnings`. */
export interface Session {
	store: Store & Reports;
	/** Why memory stood in for the database, if it did. */
	readonly problem?: string;
	warnings(request?: { hasBudget: boolean }): string[];
}

export interface Storage {
	open(purpose: Purpose): Session;
	/** Whatever would stop it from logging a request, found without logging one. */
	findProblem(): Promise<string | undefined>;
	/** Writes what waits to be written, and lets go of the file or the connections. */
	close?(): Promise<void>;
}
