import { setImmediate as nextPass } from 'node:timers/promises';

const LONGEST_RUN_MS = 50;

/** The time spent in `inTurn` since the event loop last served timers and sockets. */
let busyMs: number | undefined;

/** Runs slow synchronous work. It lets the event loop pass first, so that many checks are not one block. */
export async function inTurn<T>(work: () => T): Promise<T> {
	while ((busyMs ?? 0) > LONGEST_RUN_MS) await nextPass();
	if (busyMs === undefined) void nextPass().then(() => (busyMs = undefined));
	const startedAt = performance.now();
	try {
		return work();
	} finally {
		busyMs = (busyMs ?? 0) + performance.now() - startedAt;
	}
}
