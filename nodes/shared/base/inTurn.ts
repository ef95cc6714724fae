import { setImmediate as nextPass } from 'node:timers/promises';

const LONGEST_RUN_MS = 50;

/** The time spent in `inTurn` since the event loop last served timers and sockets. */
let busyMs = 0;
let reset: NodeJS.Immediate | undefined;

/** Runs slow synchronous work. It lets the event loop pass first, so that many callers are not one block. */
export async function inTurn<T>(work: () => T): Promise<T> {
	while (busyMs > LONGEST_RUN_MS) await nextPass();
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
