import { isObject, parseJson, type JsonObject } from '../base/json';
import type { Prompt, ToolCallPart } from '../engine/conversation';
import type { FailReason, Failure } from '../engine/failures';
import type { Tokens } from '../engine/model';
import type { Offer } from './optionalParams';

export type Api = 'chat' | 'responses';

/** Where a server departs from what its protocol commonly does. */
export interface Quirks {
	/** It calls the output limit `max_completion_tokens`, not `max_tokens`. */
	newLimitName?: boolean;
	/** It has `json_object`, but no `json_schema`. */
	noSchemas?: boolean;
	/** It takes a PDF as a `document_url` part. */
	documentUrls?: boolean;
	/** What it demands on a tool call in the history, even on one that another model made. */
	demands?: 'reasoning' | 'signature';
}

/** Everything that a request body is made from. */
export interface RequestArgs {
	prompt: Prompt;
	model: string;
	quirks: Quirks;
	maxTokens?: number;
	temperature?: number;
	offer: Offer;
}

export interface Content {
	text: string;
	toolCalls: Array<Omit<ToolCallPart, 'type' | 'id'>>;
	/** What the vendor needs back with the results of these tool calls. */
	native: unknown;
}

/** The request and reply bodies of one API. All of it is pure, and no JSON makes a reader throw. */
export interface ApiFormat {
	path(model: string): string;
	request(args: RequestArgs): JsonObject;
	/** Undefined when the body is not this protocol's. */
	read(body: JsonObject, toolsOffered: boolean): Content | Failure | undefined;
	spent(body: JsonObject): Tokens;
}

export interface ModelPage {
	models: Array<{ id: string; name: string }>;
	next?: string;
}

export interface Protocol {
	/** The vendor behind an address, for messages. */
	vendor(url: URL): string;
	/** The path that endpoints hang from, however much of it a person typed. */
	rootPath(typed: string, url: URL): string;
	/** Undefined for a server that is not known. */
	quirks?(url: URL): Quirks | undefined;
	needsKey: boolean;
	headers(apiKey: string): Record<string, string>;
	format(api: Api): ApiFormat;
	modelsQuery(cursor?: string): Record<string, string>;
	readModels(body: unknown): ModelPage | undefined;
	/** Where to check a key, for a server whose model list is public. */
	keyCheckPath?(url: URL): string | undefined;
}

export const count = (value: unknown): number =>
	typeof value === 'number' && value > 0 && value < 2 ** 31 ? Math.round(value) : 0;

/** Tool arguments should be JSON text. Compatible servers also send an object, or nothing for no arguments. */
export function toolArguments(sent: unknown): JsonObject | undefined {
	const value = typeof sent === 'string' ? parseJson(sent.trim() || '{}') : (sent ?? {});
	if (value === null) return {};
	return isObject(value) ? value : undefined;
}

const STOP_REMEDIES: Partial<Record<FailReason, string>> = {
	truncated:
		'The answer was cut off at the output limit, which reasoning spends too. Raise maxTokens or ask for less.',
	refusal: 'The model or its content filter refused. Rephrase the prompt.',
	schema_mismatch: 'The model did not manage to follow the JSON Schema.',
	invalid_json: 'The model wrote a tool call that does not parse.',
	server_error: 'The provider failed while it was answering. This usually passes.',
	auth_failed: 'The provider has restricted this account. Look in its console.',
};

/** A 200 whose finish reason says that it holds no answer. The vendor's own word is kept. */
export function stopped(reason: FailReason, finishReason: string): Failure {
	const remedy = STOP_REMEDIES[reason] ?? 'The model stopped without finishing its answer.';
	const message = `${remedy} (Finish reason: ${finishReason}.)`;
	// An odd ending is about this one prompt, and three such prompts must not open the circuit.
	return { reason, message, ...(reason === 'bad_response' && { outcome: 'success' }) };
}
