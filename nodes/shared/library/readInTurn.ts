import { inTurn, isBusy } from '../base/inTurn';
import { isObject } from '../base/json';
import { readRequest } from '../settings/request';
import type { Settings } from '../settings/settings';

/**
 * Reads a request so that many slow ones are not one block. The caller may reuse its object as
 * soon as this returns, so a request that must wait is kept as JSON text.
 */
export function readInTurn(body: unknown, settings: Settings) {
	const read = (request: unknown) => readRequest(request, settings);
	if (!isObject(body) || !isBusy()) return inTurn(() => read(body));
	try {
		const text = JSON.stringify(body);
		return inTurn(() => read(text));
	} catch {
		// A cycle or a BigInt has no JSON, but does no harm under a key that is never read.
		return read(body);
	}
}
