import type { IncomingHttpHeaders, ServerResponse } from 'node:http';
import type { INodeExecutionData, IWebhookFunctions, IWebhookResponseData } from 'n8n-workflow';
import { asString } from '../shared/base/json';
import { messageOf } from '../shared/base/text';
import type { Result } from '../shared/engine/result';
import { nodeError } from '../shared/n8n/context';
import { holdsExpression } from '../shared/n8n/expressions';
import { CHAIN } from '../shared/request/question';
import { complete, refuse, type Visit } from './complete';
import { LOOP, NOT_SET_UP, notServed, WRONG_KEY } from './errors';
import { findCaller } from './keys';
import { endpointId, viaHeader } from './loops';
import { modelEntry, modelList } from './models';
import { refusalFor, whileOpen } from './openRequests';
import { Responder } from './responder';
import { routeOf, type Route } from './routes';
import { releaseSandbox } from './sandbox';
import { loadKeys, loadSettings } from './setUp';
import { turnToStart } from './startQueue';

/** OpenAI's clients send the key as Bearer, and Anthropic's as `x-api-key`. A proxy may add the other. */
const keysIn = ({ authorization = '', 'x-api-key': apiKey }: IncomingHttpHeaders) => [
	/^bearer\s+(\S+)$/i.exec(authorization)?.[1],
	asString(apiKey),
];

/** The caller's name, and everyone's. If there is no caller, the request has been refused. */
async function authenticate(context: IWebhookFunctions, responder: Responder) {
	try {
		const keys = await loadKeys(context);
		const callers = keysIn(context.getHeaderData()).map((key) => findCaller(keys, key));
		const caller = callers.find(Boolean);
		if (!caller) return responder.fail(WRONG_KEY);
		return { caller, allCallers: keys.callers.map(({ name }) => name) };
	} catch (error) {
		context.logger.error(`The endpoint's keys could not be read: ${messageOf(error)}`);
		return responder.fail(NOT_SET_UP);
	}
}

/** Resolves to the item that starts the workflow, if any does. */
async function respond(visit: Visit, { kind, path }: Route): Promise<Result | void> {
	const { context, responder } = visit;
	if (kind === 'unserved') return responder.fail(notServed(path));
	if (kind === 'model') return responder.json(200, modelEntry(CHAIN));
	try {
		const settings = loadSettings(context);
		if (kind === 'models') return responder.json(200, modelList(settings));
		releaseSandbox(context);
		return await complete(visit, settings);
	} catch (error) {
		if (responder.signal.aborted) return;
		return refuse(responder, NOT_SET_UP, nodeError(context.getNode(), error).message);
	}
}

/** Refuses a request that has come in a circle, or that is one too many. */
async function admit(known: Omit<Visit, 'owner' | 'via'>, route: Route): Promise<Result | void> {
	const { context, responder, caller } = known;
	const id = endpointId(context);
	const via = viaHeader(context, id);
	if (!via) return responder.fail(LOOP);
	const owner = `${id} ${caller}`;
	const refusal = refusalFor(owner);
	if (refusal) return responder.fail(refusal);
	return whileOpen(owner, responder, respond({ ...known, owner, via }, route));
}

/** Answers one HTTP request. It never throws, or n8n would send its own error and start the workflow at Success. */
export async function serve(context: IWebhookFunctions): Promise<IWebhookResponseData> {
	const route = routeOf(context.getRequestObject() as Parameters<typeof routeOf>[0]);
	const responder = new Responder(context.getResponseObject() as ServerResponse, route.server);
	// Settings without an expression need no sandbox.
	if (!holdsExpression(context.getNode().parameters)) releaseSandbox(context);
	const known = await authenticate(context, responder);
	const result = known && (await admit({ context, responder, ...known }, route));
	if (!result) return { noWebhookResponse: true };

	await turnToStart();
	const item = { json: { ...(result as object), caller: known.caller } } as INodeExecutionData;
	return { noWebhookResponse: true, workflowData: [[item]] };
}
