import { hash } from 'node:crypto';
import { isObject, type JsonObject } from '../base/json';
import type { Prompt } from '../engine/conversation';
import type { Failure } from '../engine/failures';
import type { CallOptions, Connection, ItemResult } from '../engine/model';
import type { Http } from '../outbound/http';
import { scrubMessage } from '../outbound/secrets';
import type { Api } from './apiFormat';
import { endpoint, type ProviderConfig } from './config';
import { exchange } from './exchange';
import { historyFor } from './history';
import { OptionalParams } from './optionalParams';
import { readReply } from './readReply';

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

export function connect(target: Target, config: ProviderConfig, http: Http): Connection {
	const { name, model, api, maxTokens, temperature, extraBody } = target;
	const format = config.protocol.format(api);
	const url = endpoint(config, format.path(model));
	const circuitKey = hash(
		'sha256',
		JSON.stringify([name, model, config.root.href, config.headers]),
	);
	const origin = `${circuitKey} ${api}`;
	const scrubbed = (failure: Failure) => ({
		...failure,
		message: scrubMessage(failure.message, config.secrets),
	});

	// What the owner put in extraBody stands alone, and is not ours to withdraw.
	const unlessSet = <T>(keys: string[], ours: T) =>
		keys.some((key) => key in extraBody) ? undefined : ours;

	async function call(
		prompt: Prompt,
		{ signal, omit, onStatus }: CallOptions,
	): Promise<ItemResult> {
		const optional = new OptionalParams(origin, omit);
		const { offer } = optional;
		const messages = historyFor(origin, prompt.messages, offer);
		const request = format.request({
			prompt: { ...prompt, messages, json: unlessSet(['response_format'], prompt.json) },
			model,
			config,
			maxTokens: unlessSet(['max_tokens', 'max_completion_tokens'], maxTokens),
			temperature: offer('temperature', unlessSet(['temperature'], temperature)),
			offer,
		});
		const body = JSON.stringify(withExtra(request, extraBody));

		const received = await exchange(http, config, { url, body, signal, onStatus });
		if ('reason' in received) return { failure: scrubbed(received) };

		if (received.status < 300) optional.accepted();

		const toolsOffered = prompt.tools.length > 0;
		const reading = readReply(received, { format, config, origin, toolsOffered });
		if ('reply' in reading) return reading;
		const { objection, ...failure } = reading.failure;
		const unsupported = objection === undefined ? undefined : optional.unsupportedIn(objection);
		return { ...reading, failure: scrubbed({ ...failure, unsupported }) };
	}

	return { circuitKey, call };
}
