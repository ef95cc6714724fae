import type { IncomingMessage } from 'node:http';
import { asObject, type JsonObject } from '../shared/base/json';
import { yieldIfBusy } from '../shared/base/yieldIfBusy';
import { Field, Group, InputError } from '../shared/options/field';
import { endingWithUser } from '../shared/protocols/inbound/ending';
import type { Recall, Server } from '../shared/protocols/server';
import { refuseOversized } from '../shared/request/chatInput';
import { inputFor } from '../shared/request/question';
import type { Settings } from '../shared/settings/settings';
import { badRequest, TOO_LARGE } from './errors';
import { checkUnreadKeys } from './unreadKeys';

const MOST_PARAMETERS = 200;

/** n8n's reader unpacks the body, and holds it to N8N_PAYLOAD_SIZE_MAX. */
export type Incoming = IncomingMessage & {
	path: string;
	readRawBody(): Promise<void>;
	rawBody: Buffer;
};

/** Clients write null for what is not set. */
function givenIn(body: unknown): Group {
	const field = new Field('body', body);
	const values: JsonObject = field.object() ?? field.fail('is empty. Send a JSON object');
	const keys = Object.keys(values);
	if (keys.length > MOST_PARAMETERS) field.fail(`is over the limit of ${MOST_PARAMETERS} keys`);
	return new Group(Object.fromEntries(Object.entries(values).filter(([, one]) => one !== null)));
}

/** Throws an InputError that names the parameter. */
function readRequest(text: string, server: Server, settings: Settings, recall: Recall) {
	const body = givenIn(text);
	const request = server.readRequest(body, recall);
	const warnings = checkUnreadKeys(body);
	const input = inputFor({ ...request, ...endingWithUser(request) }, settings);
	refuseOversized(input, settings);
	// Half a JSON document may hold a whole value, which would pass for the answer.
	return { ...request, input: { ...input, warnings, acceptsCut: !input.rules.requireJson } };
}

/** The body is read as JSON whatever its content type, since `curl -d` calls it a form. */
export async function receive(
	incoming: Incoming,
	server: Server,
	settings: Settings,
	recall: Recall,
) {
	try {
		await incoming.readRawBody();
	} catch (error) {
		// A client may read no reply until it has sent everything.
		incoming.unpipe().resume();
		return asObject(error).status === 413 ? TOO_LARGE : badRequest('"body" could not be read.');
	}
	try {
		return await yieldIfBusy(() =>
			readRequest(incoming.rawBody.toString(), server, settings, recall),
		);
	} catch (error) {
		return error instanceof InputError ? badRequest(error.message) : Promise.reject(error as Error);
	}
}
