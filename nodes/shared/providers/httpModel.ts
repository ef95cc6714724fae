import { isObject, type JsonObject } from '../base/json';
import type { Prompt } from '../engine/conversation';
import type { Failure } from '../engine/failures';
import type { CallOptions, Delta, Model, ModelEvent } from '../engine/model';
import type { Http } from '../outbound/http';
import { scrubMessage } from '../outbound/secrets';
import type { Api } from './apiFormat';
import { contextInHeaders } from './callerContext';
import { circuitKeyOf } from './circuitKey';
import { endpoint, type ProviderConfig } from './config';
import { unreachable } from './errors/network';
import { historyFor } from './history';
import { OptionalParams } from './optionalParams';
import { readRateLimits } from './rateLimit';
import { readBody } from './readBody';
import { readReply } from './readReply';
import { send } from './send';
import { PROGRESS, textDelta } from './streamAccumulator';
import { VisibleText } from './visibleText';

/** What a row asks its provider for. */
export interface Target {
	name: string;
	model: string;
	api: Api;
	maxTokens?: number;
	temperature?: number;
	extraBody: JsonObject;
	stream: boolean;
}

/** Objects merge, so that one more key in `generationConfig` does not replace the others. */
function withExtra(body: JsonObject, extra: JsonObject): JsonObject {
	const merged = Object.entries(extra).map(([key, value]) => {
		const ours = body[key];
		return [key, isObject(ours) && isObject(value) ? withExtra(ours, value) : value] as const;
	});
	return { ...body, ...Object.fromEntries(merged) };
}

const CUT_OFF: Failure = {
	reason: 'network_error',
	message: 'The stream ended before the answer did. This usually passes.',
};

/** The same deltas, with text that may not be shown yet turned into plain progress. */
async function* onlyVisible<T>(deltas: AsyncIterator<Delta, T>, keys: string[]) {
	const visible = new VisibleText(keys);
	try {
		for (;;) {
			const { done, value } = await deltas.next();
			if (done) return value;
			yield value.type === 'text-delta' ? (textDelta(visible.push(value.text)) ?? PROGRESS) : value;
		}
	} finally {
		await deltas.return?.();
	}
}

/** A row that speaks to its provider over HTTP. */
export function httpModel(target: Target, config: ProviderConfig, http: Http): Model {
	const { name, model, api, maxTokens, temperature, extraBody } = target;
	const format = config.protocol.format(api);
	const circuitKey = circuitKeyOf(name, model, config);
	const origin = `${circuitKey} ${api}`;
	const scrubbed = (failure: Failure) => ({
		...failure,
		message: scrubMessage(failure.message, config.secrets),
	});

	// What the owner put in extraBody stands alone, and is not ours to withdraw.
	const unlessSet = <T>(keys: string[], ours: T) =>
		keys.some((key) => key in extraBody) ? undefined : ours;

	function bodyFor(prompt: Prompt, isStreamed: boolean, { offer }: OptionalParams): string {
		const messages = historyFor(origin, prompt.messages, offer);
		const request = format.request({
			prompt: { ...prompt, messages, json: unlessSet(['response_format'], prompt.json) },
			model,
			quirks: config.quirks,
			maxTokens: unlessSet(['max_tokens', 'max_completion_tokens'], maxTokens),
			temperature: offer('temperature', unlessSet(['temperature'], temperature)),
			isStreamed,
			offer,
		});
		return JSON.stringify(withExtra(request, extraBody));
	}

	async function* stream(prompt: Prompt, options: CallOptions): AsyncIterable<ModelEvent> {
		const { signal, omit, isWatched } = options;
		const optional = new OptionalParams(origin, omit);
		const isStreamed = target.stream && optional.offer('stream', true) !== undefined;
		const url = endpoint(config, format.path(model, isStreamed));
		const asked = bodyFor(prompt, isStreamed, optional);
		let received;
		try {
			const response = await send(http, config, { url, body: asked, signal });
			const { status, headers } = response;
			yield { type: 'response', status, rateLimits: readRateLimits(headers, Date.now()) };
			const deltas = readBody(response, format.newAccumulator);
			const body = yield* isWatched ? onlyVisible(deltas, config.keys) : deltas;
			received = { status, headers, asked, ...body };
		} catch (error) {
			return yield { type: 'error', failure: scrubbed(unreachable(config.root.host, error)) };
		}
		if (received.status < 300) optional.accepted();

		const toolsOffered = prompt.tools.length > 0;
		const reading = readReply(received, { format, config, origin, toolsOffered });
		if (received.isCutOff) return yield { ...reading, type: 'error', failure: CUT_OFF };
		if (reading.type === 'finish') return yield reading;
		const { objection, ...failure } = reading.failure;
		const unsupported = objection === undefined ? undefined : optional.unsupportedIn(objection);
		yield { ...reading, failure: scrubbed({ ...failure, unsupported }) };
	}

	return {
		circuitKey,
		stream,
		url: config.root.href,
		callerContext: contextInHeaders(config.headers),
	};
}
