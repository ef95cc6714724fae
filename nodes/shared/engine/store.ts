import type { Circuit, CircuitUpdate } from './breaker/circuit';
import type { Message } from '../chat/conversation';
import type { Policy } from './policy';
import type { Attempt, CallUsage, Result } from './result';

export interface CircuitId {
	key: string;
	provider: string;
	model: string;
}

export interface StoredCircuit extends CircuitId {
	circuit: Circuit;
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

/** A chain's circuits by key. Their times are on the store's clock, which read `now`. */
export interface ChainState {
	now: number;
	circuits: ReadonlyMap<string, StoredCircuit>;
	/** The shared state named `INCIDENT`. */
	incident?: unknown;
}

export const INCIDENT = 'incident';

export interface Transition {
	now: number;
	before: Circuit;
	after: Circuit;
}

export interface LoggedAttempt {
	attempt: Attempt;
	usage: CallUsage;
}

export interface RequestRecord {
	policy: Policy;
	messages: Message[];
	result: Result;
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
}

export interface WindowClaim {
	won: boolean;
	/** How many claims lost since the last winner. Only the next winner learns it. */
	heldBack: number;
	remainingMs: number;
}

/** A pure transition, which may run more than once. The same value writes nothing; undefined deletes. */
export type StateUpdate<T> = (state: T | undefined, now: number) => T | undefined;

export interface StateChange<T> {
	now: number;
	before: T | undefined;
	after: T | undefined;
}

/** The known cost of the current UTC day, on the store's clock. */
export interface Spend {
	chainUsd: number;
	scopeUsd: number;
	rowUsd: Record<string, number>;
}

/** The ports to the store. Each method is atomic across everyone who shares it. */
export type Store = CircuitStore & AnswerCache & RequestLog & Windows & SharedState & Spending;

export interface CircuitStore {
	readChain(chain: string): Promise<ChainState>;
	updateCircuit(chain: string, id: CircuitId, next: CircuitUpdate): Promise<Transition>;
}

export interface AnswerCache {
	findAnswer(query: AnswerQuery): Promise<StoredAnswer | undefined>;
}

export interface RequestLog {
	/** Also returns the chain's state, which saves a healthy request a round trip. */
	append(record: RequestRecord): Promise<ChainState>;
}

/** Small JSON values, by name. */
export interface SharedState {
	updateState<T>(chain: string, name: string, next: StateUpdate<T>): Promise<StateChange<T>>;
}

/** Counted by `append`. */
export interface Spending {
	readSpend(chain: string, scope: string | undefined): Promise<Spend>;
}

/** Things that may happen once in a period, such as an alert. */
export interface Windows {
	/** One caller wins in each window. */
	claimWindow(chain: string, name: string, lengthMs: number): Promise<WindowClaim>;
	/** For a winner who could not use the window; `heldBack` passes to the next. */
	shortenWindow(chain: string, name: string, lengthMs: number, heldBack: number): Promise<void>;
}
