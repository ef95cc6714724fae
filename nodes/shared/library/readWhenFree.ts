import { isBusy, yieldIfBusy } from '../base/yieldIfBusy';
import { readRequest } from '../request/jsonRequest';
import type { Settings } from '../settings/settings';

/**
 * Reads a request under the guard against stalls, since its schema may be slow to compile. The
 * caller may reuse its object as soon as this returns, so a request that must wait is copied.
 */
export function readWhenFree(body: unknown, settings: Settings) {
	let request: unknown;
	try {
		request = isBusy() ? structuredClone(body) : body;
	} catch {
		// A function cannot be copied, but does no harm under a key that is never read.
		return readRequest(body, settings);
	}
	return yieldIfBusy(() => readRequest(request, settings));
}
