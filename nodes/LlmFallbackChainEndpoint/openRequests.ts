/** The requests that this process is answering: how many a caller may have, and their end when n8n stops. */

import { onShutdown } from '../shared/n8n/shutdown';
import { STOPPING, tooManyAtOnce } from './errors';
import type { Responder } from './responder';
import { startAllWaiting } from './startQueue';

export const MOST_OPEN_REQUESTS = 256;

/** Each request's caller, and when the request will have been logged. */
const open = new Map<Responder, { owner: string; done: Promise<unknown> }>();
let isStopping = false;

async function stopAll(): Promise<void> {
	isStopping = true;
	for (const responder of open.keys()) responder.interrupt(STOPPING);
	await Promise.allSettled([...open.values()].map(({ done }) => done));
	await startAllWaiting();
}

/** Counts a request as open while `work` runs, or refuses it. */
export async function whileOpen<T>(owner: string, responder: Responder, work: () => Promise<T>) {
	if (isStopping) return responder.fail(STOPPING);
	const own = [...open.values()].filter((request) => request.owner === owner);
	if (own.length >= MOST_OPEN_REQUESTS) return responder.fail(tooManyAtOnce(MOST_OPEN_REQUESTS));

	onShutdown(stopAll);
	const done = work();
	open.set(responder, { owner, done });
	return done.finally(() => open.delete(responder));
}
