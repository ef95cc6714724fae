import { asObject, mergeDeep, type JsonObject } from '../../base/json';
import type { Prompt } from '../../chat/conversation';
import { holdsFile } from '../../chat/media';
import type { Api, Client, UnlessRefused } from '../../protocols/protocol';
import { endpoint, type ProviderConfig } from './config';
import type { CallParams, Target } from './rowParams';

interface Call {
	target: Target;
	config: ProviderConfig;
	client: Client;
	unlessRefused: UnlessRefused;
}

export interface BuiltRequest {
	url: string;
	body: JsonObject;
	isStreamed: boolean;
}

/** The kind of request. A server may refuse a stream or an API for one kind, and take it for the others. */
const kindOf = ({ tools, json }: Prompt) => (tools.length > 0 ? 'tools' : json ? 'json' : 'text');

/** The row's API, or the other one if the server has refused it. */
export function chooseApi(
	prompt: Prompt,
	target: Target,
	config: ProviderConfig,
	unlessRefused: UnlessRefused,
): Api {
	if (!config.protocol.hasTwoApis) return 'chat';
	// Only Chat Completions has a place for a recording.
	if (holdsFile(prompt, 'audio')) return 'chat';
	const api = config.quirks.onlyApi ?? target.api;
	if (api === 'chat' && unlessRefused('chatApi', kindOf(prompt))) return 'chat';
	return unlessRefused('responsesApi', kindOf(prompt)) ? 'responses' : 'chat';
}

const nameOf = (tool: unknown): unknown => asObject(asObject(tool).function ?? tool).name;

/** The owner's tools, such as web search, join the caller's. Vendors refuse a name that is there twice. */
function withExtraBody(request: JsonObject, extraBody: JsonObject): JsonObject {
	const body = mergeDeep(request, extraBody);
	const [callers, owners] = [request.tools, extraBody.tools];
	if (!Array.isArray(callers) || !Array.isArray(owners)) return body;
	const taken = new Set(callers.map(nameOf).filter(Boolean));
	return { ...body, tools: callers.concat(owners.filter((tool) => !taken.has(nameOf(tool)))) };
}

export function buildRequest(prompt: Prompt, own: CallParams, call: Call): BuiltRequest {
	const { target, config, client, unlessRefused } = call;
	const { stream: ownStream, ...extraBody } = own.extraBody;
	const isTurnedOff = ownStream === false;
	const isStreamed =
		target.stream && !isTurnedOff && Boolean(unlessRefused('stream', kindOf(prompt)));

	const request = client.writeRequest({
		prompt: {
			...prompt,
			params: own.params,
			// The owner's own format replaces our JSON mode, and their cache mark replaces ours.
			...('response_format' in extraBody && { json: undefined }),
			...('cache_control' in extraBody && { reuse: undefined }),
		},
		model: target.model,
		quirks: config.quirks,
		outputLimit: own.limit?.tokens,
		stream: isTurnedOff ? false : isStreamed || undefined,
		unlessRefused,
	});
	return {
		url: endpoint(config, client.path(target.model, isStreamed)),
		body: withExtraBody(request, extraBody),
		isStreamed,
	};
}
