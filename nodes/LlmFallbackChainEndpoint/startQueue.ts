/**
 * Each execution takes a sandbox of several megabytes. The callers have their answers by then, so
 * after a burst the executions start one after another.
 */

import { setTimeout as sleep } from 'node:timers/promises';

/** About as long as a short execution takes. */
const GAP_MS = 40;
/** Past this many, an execution starts at once, so that the queue cannot grow for ever. */
const MOST_WAITING = 256;
/** Time for n8n to register the last executions, after which it waits for them itself. */
const HANDOVER_MS = 1000;

let last: Promise<void> = Promise.resolve();
let waiting = 0;
let gapMs = GAP_MS;

/** Resolves when this request's execution may start. */
export function turnToStart(): Promise<void> {
	if (waiting >= MOST_WAITING) return Promise.resolve();
	const turn = last;
	waiting += 1;
	last = turn.then(() => sleep(gapMs)).then(() => void (waiting -= 1));
	return turn;
}

/** For when n8n stops. */
export async function startAllWaiting(): Promise<void> {
	if (waiting === 0) return;
	gapMs = 0;
	await last;
	await sleep(HANDOVER_MS);
}
