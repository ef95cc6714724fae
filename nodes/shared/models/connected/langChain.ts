import { asObject, asString, isObject, type JsonObject } from '../../base/json';
import { mayHoldKey } from '../../outbound/secrets';

/** The little that we use of a LangChain chat model. n8n's sub-nodes supply the real ones. */

/** A reply, or a chunk of one. */
export interface AiMessage {
	id?: unknown;
	content: unknown;
	additional_kwargs?: JsonObject;
	response_metadata?: JsonObject;
	usage_metadata?: JsonObject;
	tool_calls?: unknown;
	invalid_tool_calls?: unknown;
	tool_call_chunks?: unknown;
	/** Only a chunk has it. */
	concat?(next: AiMessage): AiMessage;
}

export interface Runnable {
	invoke(messages: object[], options: object): Promise<AiMessage | string>;
	stream(messages: object[], options: object): Promise<AsyncIterable<AiMessage | string>>;
}

export interface ChatModel extends Runnable {
	bindTools?(tools: unknown[], options: object): Runnable;
	/** What it was constructed with. */
	lc_kwargs?: JsonObject;
	/** `tools` are the vendor's own, such as web search, that the owner turned on in the sub-node. */
	metadata?: JsonObject;
	client?: {
		middlewareStack?: { add(middleware: (next: unknown) => unknown, place: object): void };
	};
	/** The options of OpenAI's and Anthropic's own clients, which are made at the first call. */
	clientConfig?: JsonObject;
	clientOptions?: JsonObject;
	/** OpenAI's model hands each call to one of these. */
	completions?: ChatModel;
	responses?: ChatModel;
	/** Among them is n8n's, which writes each call into the execution. */
	callbacks?: unknown;
	_llmType?(): string;
	_useResponsesApi?(options: object): boolean;
}

export const isChatModel = (value: unknown): value is ChatModel =>
	typeof asObject(value).stream === 'function';

/** LangChain's name for the integration, such as `azure_openai`. */
export const integrationOf = (model: ChatModel): string => model._llmType?.() ?? '';

const KEY_FIELD = /api_?key|secret|token$|password|private_?key/i;
const DEEPEST_KEY = 3;

/** The keys among a model's settings, to keep them out of answers and messages. */
export function keysIn(settings: unknown, parent = '', depth = 1): string[] {
	const isPlain = isObject(settings) && Object.getPrototypeOf(settings) === Object.prototype;
	if (!isPlain || depth > DEEPEST_KEY) return [];
	return Object.entries(settings).flatMap(([name, value]) => {
		if (typeof value !== 'string') return keysIn(value, name, depth + 1);
		const isKey = /headers$/i.test(parent)
			? mayHoldKey(name.toLowerCase(), value)
			: KEY_FIELD.test(name);
		return isKey && value ? value.replace(/^Bearer /i, '') : [];
	});
}

/** Where it sends its calls, if it was told. */
export function addressOf({ lc_kwargs: settings = {} }: ChatModel): URL | undefined {
	const { configuration, anthropicApiUrl, baseUrl } = settings;
	const address = asString(asObject(configuration).baseURL ?? anthropicApiUrl ?? baseUrl);
	return URL.canParse(address) ? new URL(address) : undefined;
}

/** What it was set to call, and with which login: an Azure resource or an AWS region, for example. */
export const serverOf = (model: ChatModel): unknown[] => [
	addressOf(model),
	keysIn(model.lc_kwargs),
	Object.entries(model.lc_kwargs ?? {}).filter(([, value]) => typeof value !== 'object'),
];

/** Bedrock's client would try three times, and wait out a rate limit while other rows could answer. */
export function turnOffRetries({ client }: ChatModel): void {
	const place = { name: 'retryMiddleware', step: 'finalizeRequest', priority: 'high' };
	client?.middlewareStack?.add((next) => next, { ...place, override: true });
}

/** The list is emptied in place, since binding tools makes a new model with the same list. */
export function turnOffTracing({ callbacks }: ChatModel): void {
	if (Array.isArray(callbacks)) callbacks.length = 0;
}

/** Only for the models that speak OpenAI's or Anthropic's API. */
export function addHeaders(model: ChatModel, headers: Record<string, string>): void {
	for (const one of [model, model.completions, model.responses]) {
		const options = one?.clientConfig ?? one?.clientOptions;
		if (options) options.defaultHeaders = { ...asObject(options.defaultHeaders), ...headers };
	}
}
