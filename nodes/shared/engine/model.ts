import type { NativeTurn, Prompt, ToolCallPart } from './conversation';
import type { Failure, UnsupportedParam } from './failures';

export interface Tokens {
	input: number;
	output: number;
}

/** What the model said, with its reasoning removed. */
export interface Reply {
	text: string;
	toolCalls: ToolCallPart[];
	native?: NativeTurn;
}

export type ItemResult = { tokens?: Tokens; model?: string } & (
	{ reply: Reply } | { failure: Failure }
);

export interface CallOptions {
	signal: AbortSignal;
	/** Features that the row has refused during this request. */
	omit: readonly UnsupportedParam[];
	/** Told as soon as the status is known, as the body may never end. */
	onStatus: (httpStatus: number) => void;
}

export interface Connection {
	/** Changes with the row's name, address, model or key, and gives none of them away. */
	circuitKey: string;
	call(prompt: Prompt, options: CallOptions): Promise<ItemResult>;
}

/** One step of the chain. */
export interface Row {
	name: string;
	model: string;
	timeoutMs: number;
	/** USD per million tokens. */
	prices: Partial<Tokens>;
	/** Lazy, so that a healthy request decrypts one credential. Repeated calls are cheap. */
	connect: () => Promise<Connection | { problem: string }>;
}
