import type { IncomingMessage, ServerResponse } from 'node:http';
import type { INodeExecutionData, IWebhookFunctions, IWebhookResponseData } from 'n8n-workflow';
import { yieldIfBusy } from '../shared/base/yieldIfBusy';
import { asObject } from '../shared/base/json';
import { messageOf } from '../shared/base/text';
import type { Result, Status } from '../shared/engine/result';
import { nodeError } from '../shared/n8n/context';
import { NodeRouter } from '../shared/n8n/router';
import { InputError } from '../shared/options/field';
import type { ApiError, Server } from '../shared/protocols/server';
import { invalidResult } from '../shared/request/jsonRequest';
import { CHAIN } from '../shared/request/question';
import type { Settings } from '../shared/settings/settings';
import { badRequest, BROKEN_OFF, noAnswer, NOT_SET_UP, TOO_LARGE, WRONG_KEY } from './errors';
import { findCaller } from './keys';
import { readRequest, type EndpointRequest } from './request';
import { Responder } from './responder';
import { serverFor } from './servers';
import { loadKeys, loadSettings } from './setUp';

/** n8n's reader unpacks the body, and holds it to N8N_PAYLOAD_SIZE_MAX. */
type Incoming = IncomingMessage & { path: string; readRawBody(): Promise<void>; rawBody: Buffer };

const OUTPUTS: Status[][] = [['success'], ['stale'], ['degraded', 'invalid']];
const CUT = "The answer was cut off at the caller's max_tokens.";

/** The body is read as JSON whatever its content type, since `curl -d` calls it a form. */
async function receive(
	incoming: Incoming,
	server: Server,
	settings: Settings,
): Promise<EndpointRequest | ApiError> {
	try {
		await incoming.readRawBody();
	} catch (error) {
		// A client may read no reply until it has sent everything.
		incoming.unpipe().resume();
		return asObject(error).status === 413 ? TOO_LARGE : badRequest('"body" could not be read.');
	}
	try {
		return await yieldIfBusy(() => readRequest(server, incoming.rawBody.toString(), settings));
	} catch (error) {
		return error instanceof InputError ? badRequest(error.message) : Promise.reject(error as Error);
	}
}

/** Sends the error, and returns its item, whose `output` is for the owner. */
function refuse(responder: Responder, error: ApiError, output = error.message): Result {
	responder.fail(error);
	const result = invalidResult(output);
	return { ...result, status_code: error.status, request_id: responder.requestId };
}

async function complete(
	context: IWebhookFunctions,
	responder: Responder,
	settings: Settings,
): Promise<Result> {
	const request = await receive(context.getRequestObject() as Incoming, responder.server, settings);
	if ('status' in request) return refuse(responder, request);

	// JSON is sent without the prose around it, so it cannot be sent as it was written.
	const isLive = request.stream && !request.input.rules.requireJson;
	const response = await new NodeRouter(context).ask(
		{
			...request.input,
			id: responder.requestId,
			onText: isLive ? (text) => responder.text(text, request) : undefined,
			// The status line and its headers depend on these, and go first.
			showsDegraded: false,
			showsStored: false,
			isInteractive: true,
		},
		settings,
		responder.signal,
	);
	const { result, reply, isBrokenOff } = response;
	if (result.degraded) {
		const error = isBrokenOff ? BROKEN_OFF : noAnswer(response, settings);
		responder.fail(error);
		return { ...result, status_code: error.status };
	}
	if (!request.parallelToolCalls) result.tool_calls.splice(1);
	if (reply?.isCut) result.warnings.push(CUT);
	responder.answer(response, request);
	return result;
}

/** Resolves to the item that starts the workflow, if any does. */
async function respond(
	context: IWebhookFunctions,
	responder: Responder,
	caller: string,
): Promise<Result | void> {
	try {
		const owner = loadSettings(context);
		if (context.getWebhookName() === 'setup') {
			const names = new Set([CHAIN, ...owner.rows.map(({ name }) => name)]);
			return responder.json(200, responder.server.writeModels([...names]));
		}
		const policy = { ...owner.policy, cacheScope: caller };
		return await complete(context, responder, { ...owner, policy });
	} catch (error) {
		if (responder.signal.aborted) return;
		return refuse(responder, NOT_SET_UP, nodeError(context.getNode(), error).message);
	}
}

/** The caller's name. If there is none, the request has been refused. */
async function authenticate(context: IWebhookFunctions, responder: Responder) {
	try {
		const key = responder.server.readKey(context.getHeaderData());
		const caller = findCaller(await loadKeys(context), key);
		return caller ?? responder.fail(WRONG_KEY);
	} catch (error) {
		context.logger.error(`The endpoint's keys could not be read: ${messageOf(error)}`);
		return responder.fail(NOT_SET_UP);
	}
}

/** Answers one HTTP request. It never throws: n8n would reply in its own shape, and start at Success. */
export async function serve(context: IWebhookFunctions): Promise<IWebhookResponseData> {
	const server = serverFor((context.getRequestObject() as Incoming).path);
	const responder = new Responder(context.getResponseObject() as ServerResponse, server);
	const caller = await authenticate(context, responder);
	const result = caller && (await respond(context, responder, caller));
	if (!result) return { noWebhookResponse: true };

	const item = { json: { ...(result as object), caller } } as INodeExecutionData;
	const workflowData = OUTPUTS.map((statuses) => (statuses.includes(result.status) ? [item] : []));
	return { noWebhookResponse: true, workflowData };
}
