import type { NativeMessage, Prompt, ToolCallPart } from './conversation';
import type { Failure, UnsupportedParam } from './failures';

export interface Tokens {
	/** Those read from or written to the provider's cache included. */
	input: number;
	output: number;
	/** The part of `output` that was reasoning, if the provider says. */
	reasoning?: number;
	cacheRead?: number;
	cacheWrite?: number;
	/** The part of `cacheWrite` that is kept for an hour, and costs more. */
	cacheWrite1h?: number;
	webSearches?: number;
	/** Set if it is not the vendor's usual one, as in `priority` or `flex`. */
	serviceTier?: string;
	/** Whether we have estimated a count, since the provider gave none. */
	isEstimate?: boolean;
	/** What the server says that the call cost. */
	costUsd?: number;
}

/** What the model said, with its reasoning removed. */
export interface Reply {
	text: string;
	toolCalls: ToolCallPart[];
	native?: NativeMessage;
	/** Whether an output limit that the caller chose has cut it off. */
	isCut?: boolean;
	/** The stop text that ended it, where that is known. */
	stopText?: string;
	/** What its own call used. */
	tokens?: Tokens;
}

/** How a call ends. A failed call may have been paid for too. */
export type FinalEvent = { modelId?: string; tokens?: Tokens } & (
	{ type: 'finish'; reply: Reply } | { type: 'error'; failure: Failure }
);

export interface RateLimit {
	unit: 'requests' | 'tokens';
	limit?: number;
	remaining: number;
	/** From now until all of the limit is back. */
	resetMs: number;
}

/** A sign of life: text of the answer, or else reasoning or tool input. Never a keep-alive. */
export type Delta =
	{ type: 'text-delta'; text: string } | { type: 'progress'; isThinking?: boolean };

/** A call has a `response`, then deltas and usage. The text deltas are the start of the reply's text. */
export type ModelEvent =
	| { type: 'response'; status: number; rateLimits?: RateLimit[] }
	| Delta
	/** All that it has used so far, whenever that changes, so a call that breaks off can be charged. */
	| { type: 'usage'; tokens: Tokens };

/** It may throw, which ends the call and closes its socket. */
export type OnEvent = (event: ModelEvent) => void;

/** Whoever follows a call, and may stop it. */
export interface Listener {
	signal: AbortSignal;
	onEvent: OnEvent;
}

export interface CallOptions extends Listener {
	/** Whether anyone reads the text as it comes. If not, `progress` may stand in for it. */
	isWatched?: boolean;
	/** Optional parameters that the row has refused during this request. */
	omit: readonly UnsupportedParam[];
}

/** Anything that can answer a prompt. It has no timer of its own, and never retries. */
export interface Model {
	/** Changes with the row's name, address, model or key, and gives none of them away. */
	circuitKey: string;
	/** Where its calls go, and with which login. It holds keys, so only its hash is kept. */
	server?: unknown;
	/** Whatever in its credential or its connected node may decide what data the model sees. */
	callerContext?: unknown;
	/** The address that it calls, to look up its list price. */
	url?: string;
	/** What has no effect on this row: a field of its credential, or a parameter of the prompt. */
	warning?(prompt: Prompt): string | undefined;
	/** Two fields of its credential of which only one can be sent. */
	conflict?: string;
	/** Why it must not be asked, if the prompt holds a file that it cannot take. */
	fileProblem?(prompt: Prompt): string | undefined;
	call(prompt: Prompt, options: CallOptions): Promise<FinalEvent>;
}

export type Loaded = Model | { problem: string };

/** One step of the chain. */
export interface Row {
	name: string;
	model: string;
	timeoutMs: number;
	/** USD per million tokens. */
	inputPrice?: number;
	outputPrice?: number;
	cachedInputPrice?: number;
	dailyBudgetUsd?: number;
	maxTokens?: number;
	/** Whether it asks for a stream. True if not given. */
	stream?: boolean;
	requestsPerMinute?: number;
	/** How long a request queues for it while other rows could answer. */
	maxWaitMs?: number;
	weight?: number;
	repairAttempts?: number;
	/** Whatever in its settings may point at a caller's data, such as a conversation's id. */
	callerContext?: unknown;
	/** Its temperature, token limit and the like, if any is set. */
	tuning?: unknown;
	/** Lazy, so that a healthy request decrypts one credential. Repeated calls are cheap. */
	load: () => Loaded | Promise<Loaded>;
}

/** Stands in for a row that is named in `simulateFailure`. */
export const DRILL: Model = {
	circuitKey: 'drill',
	async call() {
		const message = 'This is a drill: the row is named in Simulate Failure and was not called.';
		return { type: 'error', failure: { reason: 'simulated', message } };
	},
};
