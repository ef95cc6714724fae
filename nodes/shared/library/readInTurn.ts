import { inTurn, isBusy } from '../base/inTurn';
import { isObject, type JsonObject } from '../base/json';
import { readRequest } from '../request/jsonRequest';
import type { Settings } from '../settings/settings';

/** Turns are copied as JSON text, which is far quicker. The rest is not, since JSON would turn NaN into "not given". */
function copyOf(body: JsonObject): JsonObject {
	const { messages } = body;
	return structuredClone(
		Array.isArray(messages) ? { ...body, messages: JSON.stringify(messages) } : body,
	);
}

/**
 * Reads a request so that many slow ones are not one block. The caller may reuse its object as
 * soon as this returns, so a request that must wait is copied.
 */
export function readInTurn(body: unknown, settings: Settings) {
	const read = (request: unknown) => readRequest(request, settings);
	if (!isObject(body) || !isBusy()) return inTurn(() => read(body));
	try {
		const copy = copyOf(body);
		return inTurn(() => read(copy));
	} catch {
		// A function cannot be copied, but does no harm under a key that is never read.
		return read(body);
	}
}
