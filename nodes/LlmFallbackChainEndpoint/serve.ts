import type { ServerResponse } from 'node:http';
import type { INodeExecutionData, IWebhookFunctions, IWebhookResponseData } from 'n8n-workflow';
import { messageOf } from '../shared/base/text';
import type { Result } from '../shared/engine/result';
import { nodeError } from '../shared/n8n/context';
import { holdsExpression } from '../shared/n8n/expressions';
import { complete, refuse, type Visit } from './complete';
import { LOOP, NOT_SET_UP, notServed, WRONG_KEY } from './errors';
import { findCaller } from './keys';
import { endpointId, viaHeader } from './loops';
import { whileOpen } from './openRequests';
import type { Incoming } from './request';
import { Responder } from './responder';
import { routeOf, serverOf, type Route } from './routes';
import { releaseSandbox } from './sandbox';
import { loadKeys, loadSettings } from './setUp';
import { turnToStart } from './startQueue';

/** Refuses a request without a caller's key, or one that has come in a circle. */
async function admit(context: IWebhookFunctions, responder: Responder): Promise<Visit | void> {
	const keys = await loadKeys(context).catch((error: unknown) =>
		context.logger.error(`The endpoint's keys could not be read: ${messageOf(error)}`),
	);
	if (!keys) return responder.fail(NOT_SET_UP);
	const caller = findCaller(keys, context.getHeaderData());
	if (!caller) return responder.fail(WRONG_KEY);
	const id = endpointId(context);
	const via = viaHeader(context, id);
	if (!via) return responder.fail(LOOP);
	return { context, responder, caller, keys, owner: `${id} ${caller}`, via };
}

/** Resolves to the item that starts the workflow, if any does. */
async function respond(visit: Visit, { path, server, models }: Route): Promise<Result | void> {
	const { context, responder } = visit;
	if (!server && !models) return responder.fail(notServed(path));
	try {
		const settings = loadSettings(context);
		if (models) return responder.json(200, models(settings));
		releaseSandbox(context);
		return await complete(visit, settings);
	} catch (error) {
		if (responder.signal.aborted) return;
		return refuse(responder, NOT_SET_UP, nodeError(context.getNode(), error).message);
	}
}

/** Answers one HTTP request. It never throws, or n8n would send its own error and start the workflow at Success. */
export async function serve(context: IWebhookFunctions): Promise<IWebhookResponseData> {
	const { path, headers } = context.getRequestObject() as Incoming;
	const route = routeOf(path);
	const response = context.getResponseObject() as ServerResponse;
	const responder = new Responder(response, serverOf(route, headers));
	// Settings without an expression need no sandbox.
	if (!holdsExpression(context.getNode().parameters)) releaseSandbox(context);
	const visit = await admit(context, responder);
	const result = visit && (await whileOpen(visit.owner, responder, () => respond(visit, route)));
	if (!result) return { noWebhookResponse: true };

	await turnToStart();
	const item = { json: { ...(result as object), caller: visit.caller } } as INodeExecutionData;
	return { noWebhookResponse: true, workflowData: [[item]] };
}
