import { hash } from 'node:crypto';
import { asString } from '../../base/json';
import type { Prompt } from '../../chat/conversation';
import type { Failure } from '../../chat/failures';
import type { CallOptions, Model, ModelEvent } from '../../chat/model';
import { scrubMessage } from '../../outbound/secrets';
import { reworded } from '../http/buildRequest';
import type { Received } from '../errors/diagnose';
import { historyFor } from '../../protocols/history';
import { heldTo, onlyVisible, withRemedy } from '../http/httpModel';
import { OptionalParams } from '../optionalParams';
import { readRateLimits } from '../http/rateLimit';
import { readReply } from '../readReply';
import { receivedIn } from './errors';
import { addressOf, keysIn, turnOffRetries, type ChatModel } from './langChain';
import { ReplySoFar } from './reply';
import { messagesFor, withTools } from './request';

export interface Target {
	name: string;
	model: string;
	stream: boolean;
}

const CUT_OFF: Failure = {
	reason: 'network_error',
	message:
		"The stream ended before the answer did. If that keeps happening, raise the connected node's token limit, or turn off this row's Stream From the Provider (stream).",
};

const withoutFiles = (key: string, value: unknown) => (key === 'base64' ? undefined : value);

/** A row that calls one of n8n's own chat models, which is plugged into the node. */
export function connectedModel(
	target: Target,
	node: { name: string; type: string },
	model: ChatModel,
): Model {
	// A Model Selector has no model of its own, so the one that it chose counts.
	const modelId = asString(model.lc_kwargs?.model) || target.model;
	const circuitKey = hash('sha256', JSON.stringify([target.name, node.name, node.type, modelId]));
	const address = addressOf(model);
	const host = address?.host ?? `the address of "${node.name}"`;
	const keys = keysIn(model.lc_kwargs);
	const config = { vendor: node.name, keys };
	turnOffRetries(model);

	/** Resolves once the provider has accepted the call. Not streamed, the reply is its one chunk. */
	async function call(prompt: Prompt, { offer }: OptionalParams, signal: AbortSignal) {
		const messages = historyFor(circuitKey, prompt.messages, offer);
		const asked = reworded({ ...prompt, messages }, offer);
		const [runnable, input] = [withTools(model, asked), messagesFor(model, asked)];
		// Left to inherit the agent's callbacks, it would show the visitor every attempt, unchecked.
		const options = { signal, callbacks: [] };
		return target.stream && offer('stream', true)
			? runnable.stream(input, options)
			: [await runnable.invoke(input, options)];
	}

	async function* stream(
		prompt: Prompt,
		options: CallOptions,
	): AsyncGenerator<ModelEvent, void, void> {
		const { signal, omit, isWatched } = options;
		const optional = new OptionalParams(circuitKey, omit);
		const reply = new ReplySoFar();
		const failed = (failure: Failure): ModelEvent => ({
			type: 'error',
			failure: { ...failure, message: scrubMessage(failure.message, keys) },
			tokens: reply.spent(),
		});

		let received: Received;
		try {
			const chunks = await call(prompt, optional, signal);
			yield { type: 'response', status: 200 };
			const deltas = reply.fold(chunks);
			yield* isWatched ? onlyVisible(deltas, keys, prompt) : deltas;
			if (!reply.hasEnding) return yield failed(CUT_OFF);
			received = { status: 200, headers: {}, text: '', json: { model: reply.modelId } };
		} catch (error) {
			const thrown = receivedIn(error, host, reply.chunkCount > 0);
			if ('reason' in thrown) return yield failed(thrown);
			received = thrown;
			const { status, headers } = received;
			yield { type: 'response', status, rateLimits: readRateLimits(headers, Date.now()) };
		}

		const reading = readReply(
			{ ...received, asked: JSON.stringify(prompt, withoutFiles) },
			{ format: reply, config, origin: circuitKey, toolsOffered: prompt.tools.length > 0 },
		);
		if (reading.type === 'error') {
			return yield failed(withRemedy(reading.failure, received.status, optional));
		}
		optional.accepted();
		yield heldTo(prompt, reading);
	}

	return { circuitKey, stream, url: address?.href };
}
