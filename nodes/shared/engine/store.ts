import { hash } from 'node:crypto';
import type { Message } from '../chat/conversation';
import type { CircuitId } from './breaker/circuitCell';
import type { BudgetPeriod } from './budgets/periods';
import type { Cell, Cells, CellValue, Change, Update } from './cells';
import type { Policy } from './policy';
import type { Attempt, CallUsage, Result, Status } from './result';

/**
 * What outlives a request. A store holds no rule: circuits, windows, incidents, rates and speeds
 * are cells, which pure functions change. Each method is atomic across everyone who shares it.
 */
export interface Store {
	read(chain: string, also?: Lookups): Promise<Snapshot>;
	update<T>(cell: Cell<T>, next: Update<T>): Promise<Change<T>>;
	/** Logs a request, keeps its answer and adds its cost. The snapshot saves a second read. */
	append(record: RequestRecord): Promise<Snapshot>;
}

export type CellStore = Pick<Store, 'read' | 'update'>;

/** What a read can fetch beside the cells, in the same round trip. */
export interface Lookups {
	answer?: AnswerQuery;
	spend?: SpendQuery;
}

/** One chain at one moment. Every stored time is on the store's clock, which read `now`. */
export interface Snapshot {
	now: number;
	cells: Cells;
	answer?: StoredAnswer;
	spend?: Spend;
}

export interface AnswerQuery {
	promptHash: string;
	maxAgeMs: number;
	/** The sources of the asking rows. An answer with a caller's context must share it with one. */
	sources: string[];
	/** Whether the answer's model and tuning must be those of a source too. */
	exact: boolean;
}

export interface StoredAnswer {
	output: string;
	provider: string;
	model: string;
	ageMs: number;
}

export interface SpendQuery {
	scope?: string;
	periods: BudgetPeriod[];
}

/** What has been counted in the current day and month, as far as they were asked for. */
export type Spend = Partial<Record<BudgetPeriod, SpendTotals>>;

export interface SpendTotals {
	chainUsd: number;
	scopeUsd: number;
	rowUsd: Record<string, number>;
}

/** Where a request ran. */
export interface Origin {
	/** Tells apart the nodes that share a chain, and stays the same when a node is edited. */
	nodeId?: string;
	/** Equal, as JSON, for nodes that have the same rows and credentials. */
	setup?: unknown;
	workflowId?: string;
	workflowName?: string;
	executionId?: string;
	executionUrl?: string;
}

/** Names the cells that belong to one node. */
export const nodeKeyOf = ({ nodeId = '' }: Origin): string => hash('sha256', nodeId).slice(0, 16);

export interface LoggedAttempt {
	attempt: Attempt;
	usage: CallUsage;
}

export interface RequestRecord {
	policy: Policy;
	origin?: Origin;
	messages: Message[];
	/** A request that its caller stopped returns nothing, but is logged too. */
	result: Omit<Result, 'status'> & { status: Status | 'stopped' };
	attempts: LoggedAttempt[];
	/** The row that answered just now, unless this is a drill. */
	answeredBy?: CircuitId;
	/** What wrote the answer: see `sourceOf`. */
	source?: string;
	byPrimary: boolean;
	/** The names of the rows that were meant to answer: the preferred one, or else the primary. */
	firstChoice: string[];
	/** How long the output may be served again; zero if it may not. */
	cacheForMs: number;
	/** Written with the request, whatever they held, so that they cost no round trip. Not circuits. */
	cells?: CellValue[];
}
