import { stringifyJson } from '../../base/longNumber';
import type { Prompt } from '../../chat/conversation';
import type { Failure } from '../../chat/failures';
import { fileProblem } from '../../chat/media';
import type { CallOptions, Listener, Model } from '../../chat/model';
import type { Http } from '../../outbound/http';
import type { Client } from '../../protocols/protocol';
import { call, type Sending } from '../call';
import { unreachable } from '../errors/network';
import { OptionalParams } from '../optionalParams';
import { STALE_REPLY, STATUS_HEADER } from '../staleReply';
import { buildRequest, chooseApi, type BuiltRequest } from './buildRequest';
import { contextInHeaders } from './callerContext';
import { circuitKeyOf } from './circuitKey';
import type { ProviderConfig } from './config';
import { throughPauses } from './pausedTurn';
import { readRateLimits } from './rateLimit';
import { readBody } from './readBody';
import { paramsFor, type Target } from './rowParams';
import { send } from './send';

const BROKE_OFF: Failure = {
	reason: 'network_error',
	message: 'The stream ended before the answer did. This usually passes.',
};

/** A row that speaks to its provider over HTTP. */
export function httpModel(target: Target, config: ProviderConfig, http: Http): Model {
	const circuitKey = circuitKeyOf(target.name, target.model, config);

	async function post(
		request: BuiltRequest,
		client: Client,
		{ signal, onEvent }: Listener,
	): Sending {
		const text = stringifyJson(request.body);
		try {
			const response = await send(http, config, { ...request, body: text, signal });
			const { status, headers } = response;
			onEvent({ type: 'response', status, rateLimits: readRateLimits(headers, Date.now()) });
			if (headers[STATUS_HEADER] === 'stale') {
				// It is read only to free the socket, and none of it is passed on.
				await readBody(response, client.newAccumulator, () => {});
				return STALE_REPLY;
			}
			const { isCutOff, ...body } = await readBody(response, client.newAccumulator, onEvent);
			return { status, headers, ...body, brokeOff: isCutOff ? BROKE_OFF : undefined };
		} catch (error) {
			return unreachable(config.root.host, error);
		}
	}

	const { model } = target;
	const { protocol, quirks, vendor, keys, secrets } = config;
	const lacking = [protocol.client(quirks.onlyApi ?? 'chat'), quirks].flatMap(
		({ lacksFiles = [] }) => lacksFiles,
	);

	function callRow(prompt: Prompt, options: CallOptions) {
		const optional = new OptionalParams(`${circuitKey} ${target.api}`, options.omit);
		const { unlessRefused, ceiling } = optional;
		const api = chooseApi(prompt, target, config, unlessRefused);
		const client = protocol.client(api);
		const own = paramsFor(target, prompt.params, client, ceiling);

		function sendTurn(fitted: Prompt, { signal, onEvent }: Listener): Sending {
			const request = buildRequest(fitted, own, { target, config, client, unlessRefused });
			return throughPauses(client, request.body, onEvent, (body, onEvent) =>
				post({ ...request, body }, client, { signal, onEvent }),
			);
		}

		const origin = `${circuitKey} ${api}`;
		const reading = { reader: client, origin, limit: own.limit, vendor, keys, secrets };
		const sending = { model, optional, toolRules: client.toolRules, send: sendTurn };
		return call({ ...sending, ...reading }, prompt, options);
	}

	return {
		circuitKey,
		call: callRow,
		fileProblem: (prompt) => fileProblem(prompt, model, lacking),
		url: config.root.href,
		warning: () => config.warning,
		conflict: config.conflict,
		callerContext: contextInHeaders(config),
		server: [config.root, config.keys],
	};
}
