import type { JsonObject } from '../base/json';
import type { Prompt } from '../chat/conversation';
import type { FileKind } from '../chat/media';
import type { Tokens } from '../chat/model';
import type { Params } from '../chat/params';
import type { StreamAccumulator } from './streamAccumulator';
import type { ToolRules } from './tools/toolRules';

export type Api = 'chat' | 'responses';

/**
 * What a request can go without, or say in another way, if a server refuses it. Each is named after
 * what is sent at first: once `noSignature` is refused, for example, a signature is sent.
 * models/errors/refusals.ts says how each is refused, and what is sent then.
 */
export type OptionalParam =
	| Exclude<keyof Params, 'maxTokens'>
	| ('chatApi' | 'responsesApi' | 'limitName' | 'jsonMode' | 'toolChoice' | 'systemRole')
	| ('stream' | 'streamOptions' | 'eagerToolInput' | 'encryptedReasoning' | 'nativeMessages')
	| ('toolSchemas' | 'strictTools' | 'toolMessages' | 'resultFiles' | 'userAfterResults')
	| ('noReasoning' | 'noSignature' | 'noThinking' | 'moreThinking' | 'cacheMarks' | 'hints');

/** Gives back an optional parameter's `value` unless the server has refused it, and notes it as sent. */
export type UnlessRefused = <T>(param: OptionalParam, value: T | undefined) => T | undefined;

/**
 * What a protocol calls each parameter that it has. The first name is the one that we write, and a
 * dot leads into an object. A row goes without a parameter that its protocol does not name.
 */
export type ParamNames = { [Key in keyof Params]?: [string, ...string[]] };

/** Where a server departs from what its protocol commonly does. */
export interface Quirks {
	/** It calls the output limit `max_completion_tokens`, not `max_tokens`. */
	newLimitName?: boolean;
	/** It has `json_object`, but no `json_schema`. */
	noSchemas?: boolean;
	/** It takes a PDF as a `document_url` part. */
	documentUrls?: boolean;
	/** It takes a recording as plain base64, without a format. */
	plainAudio?: boolean;
	/** The kinds of file that it drops or refuses. */
	lacksFiles?: FileKind[];
	/** Its own names for parameters, or undefined for one that it lacks. */
	paramNames?: ParamNames;
	/** It turns thinking off with `thinking`, and not with an effort. */
	thinkingSwitch?: boolean;
	/** It is no gateway to Claude, so Anthropic's cache marks mean nothing to it. */
	noCacheControl?: boolean;
	/** It serves only this API, whatever the row says. */
	onlyApi?: Api;
	/** Where to check a key, since its list of models is public. */
	keyCheckPath?: string;
	/** What it demands on the earlier messages of a tool loop, even on those that another model wrote. */
	demands?: 'reasoning' | 'signature';
}

/** Everything that a request body is made from. */
export interface RequestArgs {
	prompt: Prompt;
	model: string;
	quirks: Quirks;
	/** The output limit, even if it is sent from the row's Extra Body and so is not among the parameters. */
	outputLimit?: number;
	/** False only if the owner said so, for a server that streams unless it is told not to. */
	stream?: boolean;
	unlessRefused: UnlessRefused;
}

export interface Content {
	text: string;
	/** As they came. */
	toolCalls: Array<{ vendorId: unknown; name: unknown; input: unknown }>;
	/** What the vendor needs back with the results of these tool calls. */
	native: unknown;
	/** The vendor's finish reason, if it says that this is no finished answer. */
	ending?: string;
	stopText?: string;
}

/** The half of an API with which we call a provider. All of it is pure, and no JSON makes a reader throw. */
export interface Client {
	path(model: string, isStreamed: boolean): string;
	paramNames: ParamNames;
	/** For an API that demands an output limit. */
	defaultMaxTokens?: number;
	/** For an API that refuses a lower output limit. */
	leastMaxTokens?: number;
	toolRules: ToolRules;
	/** The kinds of file that this API has no place for. */
	lacksFiles?: FileKind[];
	writeRequest(args: RequestArgs): JsonObject;
	/** Undefined when the body is not this protocol's. */
	readReply(body: JsonObject): Content | undefined;
	readUsage(body: JsonObject): Tokens;
	newAccumulator: () => StreamAccumulator;
}

export interface ModelPage {
	models: Array<{ id: string; name: string }>;
	next?: string;
}

/** A kind of provider: where its APIs are, how it takes a key, and how it lists its models. */
export interface Protocol {
	/** The path that endpoints hang from, however much of it a person typed. */
	rootPath(typed: string, url: URL): string;
	/** Undefined for a server that is not known. */
	serverAt(url: URL): (Quirks & { vendor: string }) | undefined;
	needsKey: boolean;
	headers(apiKey: string): Record<string, string>;
	/** Whether `client` depends on the API. */
	hasTwoApis?: boolean;
	client(api: Api): Client;
	modelsQuery(cursor?: string): Record<string, string>;
	readModels(body: unknown): ModelPage | undefined;
}
