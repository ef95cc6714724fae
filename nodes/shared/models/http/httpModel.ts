import { inTurnIfLong } from '../../base/inTurn';
import type { Prompt } from '../../chat/conversation';
import { FAILURES, type Failure } from '../../chat/failures';
import type { CallOptions, Delta, FinalEvent, Model, ModelEvent } from '../../chat/model';
import type { Http } from '../../outbound/http';
import { scrubMessage } from '../../outbound/secrets';
import { buildRequest, type Target } from './buildRequest';
import { contextInHeaders } from './callerContext';
import { circuitKeyOf } from './circuitKey';
import type { ProviderConfig } from './config';
import type { Diagnosis } from '../errors/diagnose';
import { unreachable } from '../errors/network';
import { OptionalParams } from '../optionalParams';
import { readRateLimits } from './rateLimit';
import { readBody } from './readBody';
import { readReply } from '../readReply';
import { send } from './send';
import { cutAtStop, stopTextsOf, TextBeforeStop } from '../text/stopTexts';
import { PROGRESS, textDelta } from '../../protocols/streamAccumulator';
import { brokenToolChoice } from '../toolChoice';
import { VisibleText } from '../text/visibleText';

const CUT_OFF: Failure = {
	reason: 'network_error',
	message: 'The stream ended before the answer did. This usually passes.',
};

/** The same deltas, with text that may not be shown yet turned into plain progress. */
export async function* onlyVisible<T>(
	deltas: AsyncIterator<Delta, T>,
	keys: string[],
	prompt: Prompt,
) {
	const visible = new VisibleText(keys, prompt.tools.length > 0);
	const beforeStop = new TextBeforeStop(stopTextsOf(prompt));
	try {
		for (;;) {
			const { done, value } = await deltas.next();
			if (done) return value;
			if (value.type !== 'text-delta') yield value;
			else yield textDelta(beforeStop.push(visible.push(value.text))) ?? PROGRESS;
		}
	} finally {
		await deltas.return?.();
	}
}

/** Holds a reply to the stop texts and the tool choice, whatever the server made of them. */
export function heldTo(
	prompt: Prompt,
	finish: Extract<FinalEvent, { type: 'finish' }>,
): FinalEvent {
	const { reply: whole, ...usage } = finish;
	const reply = cutAtStop(whole, stopTextsOf(prompt));
	const failure = brokenToolChoice(prompt, reply);
	return failure ? { ...usage, type: 'error', failure } : { ...usage, reply };
}

/** Adds the parameter to go without, if the failure is about one. That is no fault of the row. */
export function withRemedy(
	diagnosis: Diagnosis,
	status: number,
	optional: OptionalParams,
): Failure {
	const { objection, ...failure } = diagnosis;
	if (FAILURES[failure.reason].outcome === 'success') {
		if (status < 300) optional.accepted();
		return failure;
	}
	const { message } = failure;
	const unsupported = optional.unsupportedIn({ status, message, objection });
	return unsupported ? { reason: 'bad_request', message, unsupported } : failure;
}

/** A row that speaks to its provider over HTTP. */
export function httpModel(target: Target, config: ProviderConfig, http: Http): Model {
	const circuitKey = circuitKeyOf(target.name, target.model, config);
	const scrubbed = (failure: Failure) => ({
		...failure,
		message: scrubMessage(failure.message, config.secrets),
	});

	async function* stream(
		prompt: Prompt,
		options: CallOptions,
	): AsyncGenerator<ModelEvent, void, void> {
		const { signal, omit, isWatched } = options;
		const optional = new OptionalParams(`${circuitKey} ${target.api}`, omit);
		const call = { target, config, circuitKey, offer: optional.offer };
		const { format, origin, ...request } = buildRequest(prompt, call);
		let received;
		try {
			const response = await send(http, config, { ...request, signal });
			const { status, headers } = response;
			yield { type: 'response', status, rateLimits: readRateLimits(headers, Date.now()) };
			const deltas = readBody(response, format.newAccumulator);
			const body = yield* isWatched ? onlyVisible(deltas, config.keys, prompt) : deltas;
			received = { status, headers, asked: request.body, ...body };
		} catch (error) {
			return yield { type: 'error', failure: scrubbed(unreachable(config.root.host, error)) };
		}

		const toolsOffered = prompt.tools.length > 0;
		const { acceptsCut } = target;
		const sent = { format, config, origin, toolsOffered, acceptsCut };
		const reading = await inTurnIfLong(received.size, () => readReply(received, sent));
		if (received.isCutOff) {
			const { modelId, tokens } = reading;
			return yield { type: 'error', failure: CUT_OFF, modelId, tokens };
		}
		if (reading.type === 'finish') {
			optional.accepted();
			return yield heldTo(prompt, reading);
		}
		yield { ...reading, failure: scrubbed(withRemedy(reading.failure, received.status, optional)) };
	}

	return {
		circuitKey,
		stream,
		url: config.root.href,
		warning: config.warning,
		conflict: config.conflict,
		callerContext: contextInHeaders(config.headers),
	};
}
