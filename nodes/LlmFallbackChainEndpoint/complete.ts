import type { IWebhookFunctions } from 'n8n-workflow';
import { quoted } from '../shared/base/text';
import { allCaps, namedCallers } from '../shared/engine/budgets/caps';
import type { Result } from '../shared/engine/result';
import { Credentials } from '../shared/n8n/credentials';
import { NodeRouter } from '../shared/n8n/router';
import type { ApiError } from '../shared/protocols/server';
import { invalidResult } from '../shared/request/jsonRequest';
import type { Settings } from '../shared/settings/settings';
import { BROKEN_OFF, noAnswer } from './errors';
import type { EndpointResult } from './execution';
import type { KeyList } from './keys';
import { receive, type Incoming } from './request';
import type { Responder } from './responder';
import { answersOf } from './storedAnswers';

const CUT = "The answer was cut off at the caller's max_tokens.";

/** A request whose key has been checked. */
export interface Visit {
	context: IWebhookFunctions;
	responder: Responder;
	caller: string;
	keys: KeyList;
	/** Names the endpoint and the caller. */
	owner: string;
	/** Headers for the calls to rows. */
	via: Record<string, string>;
}

/** Sends the error, and returns its item, whose `output` is for the endpoint's owner. */
export function refuse(responder: Responder, error: ApiError, output = error.message): Result {
	responder.fail(error);
	const result = invalidResult(output);
	return { ...result, status_code: error.status, request_id: responder.requestId };
}

/** Nobody reads the credential's Test again, so its problems go into each item. */
function setUpWarnings({ policy }: Settings, { callers, problems }: KeyList): string[] {
	const idleBudgets = namedCallers(allCaps({ policy, rows: [] }))
		.filter((name) => !callers.some((caller) => caller.name === name))
		.map(
			(name) =>
				`The Budgets of Named Callers have ${quoted([name])}, but no caller of that name has a key. Write the name as in the Callers' Keys credential, or remove it.`,
		);
	return [...problems.map((problem) => `Callers' Keys: ${problem}`), ...idleBudgets];
}

/** Reads the request, asks the chain and sends its answer. Resolves to the item. */
export async function complete(visit: Visit, ownSettings: Settings): Promise<EndpointResult> {
	const { context, responder, caller, owner, via } = visit;
	const settings = { ...ownSettings, policy: { ...ownSettings.policy, cacheScope: caller } };
	const { keep, recall } = answersOf(owner);
	const incoming = context.getRequestObject() as Incoming;
	const request = await receive(incoming, responder.server, settings, recall);
	if ('status' in request) return refuse(responder, request);

	// JSON is sent without the prose around it, so it cannot be sent as it was written.
	const isLive = request.stream && !request.input.rules.requireJson;
	const response = await new NodeRouter(context, new Credentials(context), via).ask(
		{
			...request.input,
			id: responder.requestId,
			onText: isLive ? (text) => responder.text(text, request) : undefined,
			isInteractive: true,
		},
		settings,
		responder.signal,
	);
	const { result, outcome, reply, isBrokenOff } = response;
	result.warnings.push(...setUpWarnings(settings, visit.keys));
	if (result.degraded) {
		const error = isBrokenOff ? BROKEN_OFF : noAnswer(response, settings);
		responder.fail(error);
		return { ...result, outcome, status_code: error.status };
	}
	if (reply?.isCut) result.warnings.push(CUT);
	const { id, text } = responder.answer(response, request);
	if (request.isStored) keep(id, text);
	return { ...result, outcome };
}
