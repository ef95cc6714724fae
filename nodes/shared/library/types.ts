import type { TextStream } from '../base/textStream';
import type { Result as Item, ToolCall } from '../engine/result';
import type { Validate } from '../validation/rules';
import type { CHAIN_OPTIONS } from '../options/chain';
import type { InputOf } from '../options/option';
import type { ROW_OPTIONS } from '../options/row';
import type { RULES } from '../options/rules';

/** The type of a JSON answer unless the program names one. `JSON.parse` returns the same. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type AnyJson = any;

/** The node's output item. */
export interface Result<Parsed = AnyJson> extends Item {
	/** Null unless JSON was required and there is an answer. */
	parsed: Parsed | null;
}

export interface ProviderOptions extends InputOf<typeof ROW_OPTIONS> {
	/** `openai` stands for any OpenAI-compatible server. */
	provider: 'anthropic' | 'openai' | 'gemini';
	model: string;
	// These often come from `process.env`, whose values may be undefined.
	apiKey?: string | undefined;
	baseUrl?: string | undefined;
	headerName?: string | undefined;
	headerValue?: string | undefined;
}

export type Validation = InputOf<typeof RULES>;

/** Each option means what it does on the node, and has the same default. */
export interface ChainOptions<Parsed = AnyJson> extends InputOf<typeof CHAIN_OPTIONS> {
	/** Has no effect. */
	version?: 1 | 2;
	providers: ProviderOptions[];
	validation?: Validation;
	validate?: (answer: { output: string; parsed: Parsed }) => ReturnType<Validate>;
	/** A connection string, or the settings of a `pg` pool. */
	postgres?: string | object | undefined;
	/** The path of a SQLite file, which is made if it is missing. Without either, the store is memory. */
	sqlite?: string | undefined;
}

type SnakeCase<Key> = Key extends `${infer Letter}${infer Rest}`
	? `${Letter extends Lowercase<Letter> ? '' : '_'}${Lowercase<Letter>}${SnakeCase<Rest>}`
	: '';

/** Asks the provider to cache the prompt up to the end of this part. */
interface CacheMark {
	cache_control?: { type: 'ephemeral'; ttl?: '5m' | '1h' };
}

type ContentPart = CacheMark &
	(
		| { type: 'text'; text: string }
		| { type: 'image_url'; image_url: { url: string; detail?: 'auto' | 'low' | 'high' } }
		| { type: 'file'; file: { file_data: string; filename?: string } }
		| { type: 'input_audio'; input_audio: { data: string; format: string } }
	);

/** A call as OpenAI writes it, or as the result's `tool_calls` does. */
type RequestedCall =
	{ id: string; type?: 'function'; function: { name: string; arguments: string } } | ToolCall;

type ChatMessage =
	| { role: 'system' | 'developer' | 'user' | 'assistant'; content: string | ContentPart[] }
	| { role: 'assistant'; content?: string | null; tool_calls?: RequestedCall[] }
	| { role: 'tool'; tool_call_id: string; content: unknown };

/** The body that the node takes in request mode. It is safe to pass on from an outside caller. */
export interface ChainRequest {
	prompt?: string;
	messages?: ChatMessage[];
	system?: string;
	/** The model's calls come back as the result's `tool_calls`. */
	tools?: Array<
		CacheMark & {
			type: 'function';
			function: { name: string; description?: string; parameters?: object; strict?: boolean };
		}
	>;
	tool_choice?: 'auto' | 'none' | 'required' | { type: 'function'; function: { name: string } };
	response_format?:
		| { type: 'text' | 'json_object' }
		| {
				type: 'json_schema';
				json_schema: { name?: string; description?: string; strict?: boolean; schema: object };
		  };
	/** It can only lower the chain's limit. */
	max_tokens?: number;
	temperature?: number;
	stop?: string | string[];
	/** A row whose model lacks a setting, such as this one, goes without it. */
	reasoning_effort?: 'none' | 'low' | 'medium' | 'high';
	top_p?: number;
	seed?: number;
	frequency_penalty?: number;
	presence_penalty?: number;
	verbosity?: 'low' | 'medium' | 'high';
	/** With `false`, an answer holds at most one tool call. */
	parallel_tool_calls?: boolean;
	/** A row's name or a row's model. That row is tried first. */
	model?: string;
	preferred_provider?: string | null;
	validation?: { [Key in keyof Validation as SnakeCase<Key>]: Validation[Key] };
}

export interface RunOptions {
	signal?: AbortSignal;
	/** A customer or tenant id. Answers are never shared between scopes. */
	cacheScope?: string;
}

/** The pieces of an answer's text, and the item as `result`. */
export type ChainStream<Parsed = AnyJson> = TextStream<Result<Parsed>>;

export interface Chain<Parsed = AnyJson> {
	/** Resolves however the providers and the store behave. Rejects when `signal` aborts. */
	run(request: ChainRequest, options?: RunOptions): Promise<Result<Parsed>>;
	/**
	 * Like `run`, with the text as it is written. Leaving the loop early aborts the call. If the answer
	 * breaks off, the loop throws a `BrokenOffError` after the last piece, and `result` is degraded.
	 */
	stream(request: ChainRequest, options?: RunOptions): ChainStream<Parsed>;
	/** Writes the requests that wait to be logged, and closes the file or the Postgres connections. */
	close(): Promise<void>;
}
