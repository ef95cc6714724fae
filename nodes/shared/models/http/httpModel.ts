import { stringifyJson } from '../../base/longNumber';
import type { Failure } from '../../chat/failures';
import { fileProblem } from '../../chat/media';
import type { Listener, Model } from '../../chat/model';
import type { Http } from '../../outbound/http';
import type { Client } from '../../protocols/protocol';
import { forModel } from '../../protocols/tools/toolRules';
import { call, type Sending, type Transport } from '../call';
import { unreachable } from '../errors/network';
import { STALE_REPLY, STATUS_HEADER } from '../staleReply';
import { buildRequest, chooseApi, type BuiltRequest, type Target } from './buildRequest';
import { contextInHeaders } from './callerContext';
import { circuitKeyOf } from './circuitKey';
import type { ProviderConfig } from './config';
import { throughPauses } from './pausedTurn';
import { readRateLimits } from './rateLimit';
import { readBody } from './readBody';
import { paramsFor } from './rowParams';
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

	const { protocol, quirks } = config;
	const lacking = [protocol.client(quirks.onlyApi ?? 'chat'), quirks].flatMap(
		({ lacksFiles = [] }) => lacksFiles,
	);

	const transport: Transport = {
		id: `${circuitKey} ${target.api}`,
		vendor: config.vendor,
		keys: config.keys,
		secrets: config.secrets,
		prepare(original, unlessRefused, ceiling) {
			const api = chooseApi(original, target, config, unlessRefused);
			const client = protocol.client(api);
			const { params, extraBody, limit } = paramsFor(target, original.params, client, ceiling);
			return {
				reader: client,
				origin: `${circuitKey} ${api}`,
				limit,
				toolRules: forModel(target.model, client.toolRules),
				send(prompt, { signal, onEvent }) {
					const row = { target: { ...target, extraBody }, config, client, unlessRefused };
					const request = buildRequest(
						{ ...prompt, params },
						{ ...row, outputLimit: limit?.tokens },
					);
					return throughPauses(client, request.body, onEvent, (body, onEvent) =>
						post({ ...request, body }, client, { signal, onEvent }),
					);
				},
			};
		},
	};

	return {
		circuitKey,
		call: (prompt, options) => call(transport, prompt, options),
		fileProblem: (prompt) => fileProblem(prompt, target.model, lacking),
		url: config.root.href,
		warning: config.warning,
		conflict: config.conflict,
		callerContext: contextInHeaders(config),
		server: [config.root, config.keys],
	};
}
