import { isObject, parseJson, type JsonObject } from '../base/json';
import type { Prompt } from '../engine/conversation';
import type { Failure } from '../engine/failures';
import type { CallOptions, Model, ModelEvent } from '../engine/model';
import { readBody, type Http } from '../outbound/http';
import { scrubMessage } from '../outbound/secrets';
import type { Api } from './apiFormat';
import { contextInHeaders } from './callerContext';
import { circuitKeyOf } from './circuitKey';
import { endpoint, type ProviderConfig } from './config';
import { unreachable } from './errors/network';
import { historyFor } from './history';
import { OptionalParams } from './optionalParams';
import { readReply } from './readReply';
import { send } from './send';

/** What a row asks its provider for. */
export interface Target {
	name: string;
	model: string;
	api: Api;
	maxTokens?: number;
	temperature?: number;
	extraBody: JsonObject;
}

/** Objects merge, so that one more key in `generationConfig` does not replace the others. */
function withExtra(body: JsonObject, extra: JsonObject): JsonObject {
	const merged = Object.entries(extra).map(([key, value]) => {
		const ours = body[key];
		return [key, isObject(ours) && isObject(value) ? withExtra(ours, value) : value] as const;
	});
	return { ...body, ...Object.fromEntries(merged) };
}

/** A row that speaks to its provider over HTTP. */
export function httpModel(target: Target, config: ProviderConfig, http: Http): Model {
	const { name, model, api, maxTokens, temperature, extraBody } = target;
	const format = config.protocol.format(api);
	const url = endpoint(config, format.path(model));
	const circuitKey = circuitKeyOf(name, model, config);
	const origin = `${circuitKey} ${api}`;
	const scrubbed = (failure: Failure) => ({
		...failure,
		message: scrubMessage(failure.message, config.secrets),
	});

	// What the owner put in extraBody stands alone, and is not ours to withdraw.
	const unlessSet = <T>(keys: string[], ours: T) =>
		keys.some((key) => key in extraBody) ? undefined : ours;

	function bodyFor(prompt: Prompt, { offer }: OptionalParams): string {
		const messages = historyFor(origin, prompt.messages, offer);
		const request = format.request({
			prompt: { ...prompt, messages, json: unlessSet(['response_format'], prompt.json) },
			model,
			quirks: config.quirks,
			maxTokens: unlessSet(['max_tokens', 'max_completion_tokens'], maxTokens),
			temperature: offer('temperature', unlessSet(['temperature'], temperature)),
			offer,
		});
		return JSON.stringify(withExtra(request, extraBody));
	}

	async function* stream(prompt: Prompt, { signal, omit }: CallOptions): AsyncIterable<ModelEvent> {
		const optional = new OptionalParams(origin, omit);
		const asked = bodyFor(prompt, optional);
		let received;
		try {
			const response = await send(http, config, { url, body: asked, signal });
			yield { type: 'response', status: response.status };
			const text = await readBody(response);
			received = { ...response, text, json: parseJson(text), asked };
		} catch (error) {
			return yield { type: 'error', failure: scrubbed(unreachable(config.root.host, error)) };
		}
		if (received.status < 300) optional.accepted();

		const toolsOffered = prompt.tools.length > 0;
		const reading = readReply(received, { format, config, origin, toolsOffered });
		if (reading.type === 'finish') return yield reading;
		const { objection, ...failure } = reading.failure;
		const unsupported = objection === undefined ? undefined : optional.unsupportedIn(objection);
		yield { ...reading, failure: scrubbed({ ...failure, unsupported }) };
	}

	return { circuitKey, stream, callerContext: contextInHeaders(config.headers) };
}
