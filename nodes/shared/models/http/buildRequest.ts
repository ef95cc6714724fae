import { isObject, type JsonObject } from '../../base/json';
import type { Prompt } from '../../chat/conversation';
import type { Api, ApiFormat } from '../../protocols/protocol';
import { endpoint, type ProviderConfig } from './config';
import { historyFor, withSystemInFirstTurn } from '../../protocols/history';
import type { Offer } from '../optionalParams';
import { toolChoiceOf, withToolChoiceInWords } from '../toolChoice';

/** What a row asks its provider for. */
export interface Target {
	name: string;
	model: string;
	api: Api;
	maxTokens?: number;
	/** Whether the caller set that limit, and so takes a text that it cut off as an answer. */
	acceptsCut?: boolean;
	temperature?: number;
	extraBody: JsonObject;
	stream: boolean;
}

interface Call {
	target: Target;
	config: ProviderConfig;
	circuitKey: string;
	offer: Offer;
}

export interface BuiltRequest {
	url: string;
	body: string;
	isStreamed: boolean;
	format: ApiFormat;
	/** Marks the turns that this row wrote, in this API's shape. */
	origin: string;
}

/** Objects merge, so that one more key in `generationConfig` does not replace the others. */
function withExtra(body: JsonObject, extra: JsonObject): JsonObject {
	const merged = Object.entries(extra).map(([key, value]) => {
		const ours = body[key];
		return [key, isObject(ours) && isObject(value) ? withExtra(ours, value) : value] as const;
	});
	return { ...body, ...Object.fromEntries(merged) };
}

/** The kind of request. A server may refuse a stream or an API for one kind, and take it for the others. */
const kindOf = ({ tools, json }: Prompt) => (tools.length > 0 ? 'tools' : json ? 'json' : 'text');

/** The row's API, or the other one if the server has refused it. */
function chooseApi(prompt: Prompt, { target, config, offer }: Call): Api {
	if (!config.protocol.hasTwoApis) return 'chat';
	if ((config.quirks.onlyApi ?? target.api) === 'chat') {
		return offer('chatApi', kindOf(prompt)) ? 'chat' : 'responses';
	}
	return offer('responsesApi', kindOf(prompt)) ? 'responses' : 'chat';
}

/** Says in the conversation what the model refuses as a parameter or a role. */
export function reworded(prompt: Prompt, offer: Offer): Prompt {
	const choice = toolChoiceOf(prompt);
	const chosen =
		choice && !offer('toolChoice', choice)
			? withToolChoiceInWords(prompt, choice)
			: { ...prompt, toolChoice: choice };
	return chosen.system && !offer('systemRole', true) ? withSystemInFirstTurn(chosen) : chosen;
}

export function buildRequest(prompt: Prompt, call: Call): BuiltRequest {
	const { target, config, circuitKey, offer } = call;
	const { stream: ownStream, ...extraBody } = target.extraBody;
	// What the owner put in extraBody stands alone, and is not ours to withdraw.
	const unlessSet = <T>(keys: string[], ours: T) =>
		keys.some((key) => key in extraBody) ? undefined : ours;

	const api = chooseApi(prompt, call);
	const format = config.protocol.format(api);
	const origin = `${circuitKey} ${api}`;
	const isTurnedOff = ownStream === false;
	const isStreamed = target.stream && !isTurnedOff && Boolean(offer('stream', kindOf(prompt)));

	const messages = historyFor(origin, prompt.messages, offer);
	const json = unlessSet(['response_format'], prompt.json);
	const request = format.request({
		prompt: reworded({ ...prompt, messages, json }, offer),
		model: target.model,
		quirks: config.quirks,
		maxTokens: unlessSet(['max_tokens', 'max_completion_tokens'], target.maxTokens),
		temperature: offer('temperature', unlessSet(['temperature'], target.temperature)),
		stream: isTurnedOff ? false : isStreamed || undefined,
		offer,
	});
	return {
		url: endpoint(config, format.path(target.model, isStreamed)),
		body: JSON.stringify(withExtra(request, extraBody)),
		isStreamed,
		format,
		origin,
	};
}
