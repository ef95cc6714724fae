import { createHash } from 'node:crypto';
import type { Prompt } from '../engine/conversation';
import type { Failure } from '../engine/failures';
import { isObject, type JsonObject } from '../engine/json';
import type { CallOptions, Connection, Outcome } from '../engine/row';
import { endpoint, type Account } from './account';
import { exchange } from './exchange';
import { Negotiation } from './features';
import { historyFor } from './history';
import type { Http } from './http';
import type { Api } from './protocol';
import { readReply } from './readReply';
import { scrubMessage } from './secrets';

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
	const circuitKey = createHash('sha256')
		.update(JSON.stringify([name, model, account.root.href, account.secrets]))
		.digest('hex');
	const origin = `${circuitKey} ${api}`;
	const scrubbed = (failure: Failure) => ({
		...failure,
		message: scrubMessage(failure.message, account.secrets),
	});

	async function call(
		prompt: Prompt,
		{ signal, without, onStatus }: CallOptions,
	): Promise<Outcome> {
		const negotiation = new Negotiation(origin, without);
		const { offer } = negotiation;
		const messages = historyFor(origin, prompt.messages, offer);
		const request = wire.request({
			prompt: { ...prompt, messages },
			model,
			account,
			maxTokens,
			// What the owner put in extraBody is theirs, not ours to withdraw.
			temperature: 'temperature' in extraBody ? undefined : offer('temperature', temperature),
			offer,
		});
		const body = JSON.stringify(withExtra(request, extraBody));

		const received = await exchange(http, account, { url, body, signal, onStatus });
		if ('reason' in received) return { failure: scrubbed(received) };

		const toolsOffered = prompt.tools.length > 0;
		const reading = readReply(received, { wire, account, origin, toolsOffered });
		if ('reply' in reading) return reading;
		const { objection, ...failure } = reading.failure;
		const refused = objection === undefined ? undefined : negotiation.refusedIn(objection);
		return { ...reading, failure: scrubbed({ ...failure, refused }) };
	}

	return { circuitKey, call };
}
