import { setImmediate as nextPass } from 'node:timers/promises';

const LONGEST_RUN_MS = 50;
const LONGEST_QUICK_TEXT = 250_000;

/** The time spent in `yieldIfBusy` since the event loop last served timers and sockets. */
let busyMs = 0;
let reset: NodeJS.Immediate | undefined;

/** Whether `yieldIfBusy` would wait. */
export const isBusy = (): boolean => busyMs > LONGEST_RUN_MS;

/** Runs slow synchronous work. If such work has held the event loop for long, it lets the loop run first. */
export async function yieldIfBusy<T>(work: () => T): Promise<T> {
	while (isBusy()) await nextPass();
	const startedAt = performance.now();
	try {
		return work();
	} finally {
		busyMs += performance.now() - startedAt;
		// Two immediates, since the first can run before any timer has.
		clearImmediate(reset);
		reset = setImmediate(() => (reset = setImmediate(() => (busyMs = 0))));
	}
}

/** For work on a text. A usual one goes at once, so that it never waits behind others' huge ones. */
export const yieldIfLong = <T>(length: number, work: () => T): T | Promise<T> =>
	length > LONGEST_QUICK_TEXT ? yieldIfBusy(work) : work();
