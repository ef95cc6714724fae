/** The requests that this process is answering: how many a caller may have, and their end when n8n stops. */

import type { ApiError } from '../shared/protocols/server';
import { STOPPING, tooManyAtOnce } from './errors';
import type { Responder } from './responder';
import { onShutdown } from './shutdown';
import { startAllWaiting } from './startQueue';

export const MOST_OPEN_REQUESTS = 256;

/** For each caller, its requests, and when each will have been logged. */
const open = new Map<string, Map<Responder, Promise<unknown>>>();
let isStopping = false;

async function stopAll(): Promise<void> {
	isStopping = true;
	const requests = [...open.values()].flatMap((ofCaller) => [...ofCaller]);
	for (const [responder] of requests) responder.interrupt(STOPPING);
	await Promise.allSettled(requests.map(([, done]) => done));
	await startAllWaiting();
}

/** Why the caller can begin no request now. */
export function refusalFor(owner: string): ApiError | undefined {
	if (isStopping) return STOPPING;
	const count = open.get(owner)?.size ?? 0;
	return count >= MOST_OPEN_REQUESTS ? tooManyAtOnce(MOST_OPEN_REQUESTS) : undefined;
}

/** Counts a request as open until `done` settles. */
export async function whileOpen<T>(owner: string, responder: Responder, done: Promise<T>) {
	onShutdown(stopAll);
	const requests = open.get(owner) ?? new Map<Responder, Promise<unknown>>();
	open.set(owner, requests.set(responder, done));
	try {
		return await done;
	} finally {
		requests.delete(responder);
		if (requests.size === 0) open.delete(owner);
	}
}
