import { digest } from '../../base/digest';
import { asObject, asString, type JsonObject } from '../../base/json';
import type { Prompt } from '../../chat/conversation';
import type { Failure } from '../../chat/failures';
import { fileProblem } from '../../chat/media';
import type { CallOptions, Listener, Model } from '../../chat/model';
import { call, type Sending } from '../call';
import { contextInBody, contextInNode } from '../http/callerContext';
import { readRateLimits } from '../http/rateLimit';
import { OptionalParams } from '../optionalParams';
import { STALE_REPLY } from '../staleReply';
import { keepEndings } from './endings';
import { receivedIn } from './errors';
import { traitsOf } from './integrations';
import { addressOf, keysIn, serverOf, turnOffRetries, type ChatModel } from './langChain';
import { lostDigits } from './lostDigits';
import { ReplySoFar } from './reply';
import { ignoredParams, writeCall } from './request';

export interface Target {
	name: string;
	model: string;
	stream: boolean;
}

const BROKE_OFF: Failure = {
	reason: 'network_error',
	message:
		"The stream ended before the answer did. If that keeps happening, raise the connected node's token limit, or turn off this row's Stream From the Provider.",
};

/** An integration passes on nothing of a reply that it does not know, so the row may well be up. */
const NOTHING_CAME: Failure = {
	reason: 'bad_response',
	message: 'The provider took the call, but the connected node passed on nothing of its reply.',
	countsAs: 'ignored',
};

/** The model is asked as well as the node, since a Model Selector has no settings of its own. */
function callerContextOf(parameters: JsonObject, { metadata, lc_kwargs }: ChatModel): unknown {
	const extraBody = contextInBody(asObject(lc_kwargs?.modelKwargs));
	const context = [contextInNode(parameters), metadata?.tools, extraBody];
	return context.some(Boolean) ? context : undefined;
}

/** A row that calls one of n8n's own chat models, which is plugged into the node. */
export function connectedModel(
	target: Target,
	node: { name: string; type: string; parameters: JsonObject },
	model: ChatModel,
): Model {
	// A Model Selector has no model of its own, so the one that it chose counts.
	const modelId = asString(model.lc_kwargs?.model) || target.model;
	const circuitKey = digest([target.name, node.name, node.type, modelId]);
	const address = addressOf(model);
	const host = address?.host ?? `the address of "${node.name}"`;
	const keys = keysIn(model.lc_kwargs);
	const { toolRules, lacksFiles, url } = traitsOf(model);
	turnOffRetries(model);

	function callRow(original: Prompt, callOptions: CallOptions) {
		const optional = new OptionalParams(circuitKey, callOptions.omit);
		const { unlessRefused } = optional;
		const reply = new ReplySoFar();

		async function send(prompt: Prompt, { signal, onEvent }: Listener): Sending {
			try {
				const { runnable, messages, options } = writeCall(model, prompt, unlessRefused);
				keepEndings(model, runnable);
				// Left to inherit the agent's callbacks, it would show the visitor every attempt, unchecked.
				const config = { ...options, signal, callbacks: [] };
				const chunks =
					target.stream && unlessRefused('stream', true)
						? await runnable.stream(messages, config)
						: [await runnable.invoke(messages, config)];
				onEvent({ type: 'response', status: 200 });
				await reply.fold(chunks, onEvent);
				if (reply.isStale) return STALE_REPLY;
				if (reply.chunkCount === 0) return NOTHING_CAME;
				if (!reply.hasEnding) return BROKE_OFF;
				const outcome = { status: 200, headers: {}, text: '', json: { model: reply.modelId } };
				return lostDigits(reply.toolArguments, prompt) ?? outcome;
			} catch (error) {
				const received = receivedIn(error, host, reply.chunkCount > 0);
				if ('reason' in received) return received;
				const { status, headers } = received;
				onEvent({ type: 'response', status, rateLimits: readRateLimits(headers, Date.now()) });
				return received;
			}
		}

		const reading = { reader: reply, origin: circuitKey, vendor: node.name, keys, secrets: keys };
		return call({ model: modelId, optional, toolRules, send, ...reading }, original, callOptions);
	}

	return {
		circuitKey,
		call: callRow,
		fileProblem: (prompt) => fileProblem(prompt, modelId, lacksFiles),
		url: address?.href ?? url,
		warning: ignoredParams,
		server: serverOf(model),
		callerContext: callerContextOf(node.parameters, model),
	};
}
