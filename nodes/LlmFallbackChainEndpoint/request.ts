import type { JsonObject } from '../shared/base/json';
import { Field, Group } from '../shared/options/field';
import type { ServedRequest, Server } from '../shared/protocols/server';
import { refuseOversized, type ChatInput } from '../shared/request/chatInput';
import { inputFor } from '../shared/request/question';
import type { Settings } from '../shared/settings/settings';
import type { Rules } from '../shared/validation/rules';

const MOST_PARAMETERS = 200;

export interface EndpointRequest extends ServedRequest {
	input: ChatInput & { rules: Rules };
}

/** Clients write null for what is not set. */
function givenIn(body: unknown): Group {
	const field = new Field('body', body);
	const values: JsonObject = field.object() ?? field.fail('is empty. Send a JSON object');
	const keys = Object.keys(values);
	if (keys.length > MOST_PARAMETERS) field.fail(`is over the limit of ${MOST_PARAMETERS} keys`);
	return new Group(Object.fromEntries(Object.entries(values).filter(([, one]) => one !== null)));
}

/** Throws an InputError that names the parameter. */
export function readRequest(server: Server, body: string, settings: Settings): EndpointRequest {
	const request = server.readRequest(givenIn(body));
	const input = inputFor(request, settings);
	refuseOversized(input, settings);
	// Half a JSON document may hold a whole value, which would pass for the answer.
	return { ...request, input: { ...input, acceptsCut: !input.rules.requireJson } };
}
