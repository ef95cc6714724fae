import { hash } from 'node:crypto';
import type { Prompt } from '../engine/conversation';
import type { Failure } from '../engine/failures';
import { isObject, type JsonObject } from '../engine/json';
import type { CallOptions, Connection, Outcome } from '../engine/row';
import type { Http } from '../outbound/http';
import { scrubMessage } from '../outbound/secrets';
import { endpoint, type Account } from './account';
import { exchange } from './exchange';
import { Negotiation } from './features';
import { historyFor } from './history';
import type { Api } from './protocol';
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

export function connect(target: Target, account: Account, http: Http): Connection {
	const { name, model, api, maxTokens, temperature, extraBody } = target;
	const wire = account.protocol.wire(api);
	const url = endpoint(account, wire.path(model));
	const circuitKey = hash(
		'sha256',
		JSON.stringify([name, model, account.root.href, account.headers]),
	);
	const origin = `${circuitKey} ${api}`;
	const scrubbed = (failure: Failure) => ({
		...failure,
		message: scrubMessage(failure.message, account.secrets),
	});

	// What the owner put in extraBody stands alone, and is not ours to withdraw.
	const unlessSet = <T>(keys: string[], ours: T) =>
		keys.some((key) => key in extraBody) ? undefined : ours;

	async function call(
		prompt: Prompt,
		{ signal, without, onStatus }: CallOptions,
	): Promise<Outcome> {
		const negotiation = new Negotiation(origin, without);
		const { offer } = negotiation;
		const messages = historyFor(origin, prompt.messages, offer);
		const request = wire.request({
			prompt: { ...prompt, messages, json: unlessSet(['response_format'], prompt.json) },
			model,
			account,
			maxTokens: unlessSet(['max_tokens', 'max_completion_tokens'], maxTokens),
			temperature: offer('temperature', unlessSet(['temperature'], temperature)),
			offer,
		});
		const body = JSON.stringify(withExtra(request, extraBody));

		const received = await exchange(http, account, { url, body, signal, onStatus });
		if ('reason' in received) return { failure: scrubbed(received) };

		if (received.status < 300) negotiation.accepted();

		const toolsOffered = prompt.tools.length > 0;
		const reading = readReply(received, { wire, account, origin, toolsOffered });
		if ('reply' in reading) return reading;
		const { objection, ...failure } = reading.failure;
		const refused = objection === undefined ? undefined : negotiation.refusedIn(objection);
		return { ...reading, failure: scrubbed({ ...failure, refused }) };
	}

	return { circuitKey, call };
}
