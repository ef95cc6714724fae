export interface Clock {
	/** Monotonic milliseconds. */
	now(): number;
	/** Returns a function that cancels the timer. */
	after(ms: number, ring: () => void): () => void;
}

export const systemClock: Clock = {
	now: () => performance.now(),
	after(ms, ring) {
		const timer = setTimeout(ring, ms);
		return () => clearTimeout(timer);
	},
};

/** Rings every `ms`, until the function that it returns is called. */
export function repeat(clock: Clock, ms: number, ring: () => void): () => void {
	const next = () => {
		cancel = clock.after(ms, next);
		ring();
	};
	let cancel = clock.after(ms, next);
	return () => cancel();
}

/** A stored time may be a little ahead of the store's, if another writer got in between. */
const CLOCK_SLACK_MS = 2000;

/** False for a stored time that lies in the future, which shows that the wall clock was set back. */
export const hasHappened = (at: number, now: number): boolean => at <= now + CLOCK_SLACK_MS;

export interface Timing {
	clock: Clock;
	signal?: AbortSignal;
}

export const TIMED_OUT = Symbol('timed out');

/**
 * Runs `work` for at most `limit` ms, and rejects when `signal` aborts. Either way the work's controller is
 * aborted, and the work is not waited for: it may be stuck where no signal reaches.
 * A limit that moves is a function: it gives the time until it is to be asked again, or zero.
 */
export async function within<T>(
	limit: number | (() => number),
	{ clock, signal }: Timing,
	work: (controller: AbortController) => Promise<T>,
): Promise<T | typeof TIMED_OUT> {
	signal?.throwIfAborted();
	const controller = new AbortController();
	let cleanUp = () => {};
	try {
		return await new Promise((resolve, reject) => {
			const onAbort = () => {
				reject(signal?.reason as Error);
				controller.abort();
			};
			const ring = () => {
				const ms = typeof limit === 'number' ? 0 : limit();
				if (ms > 0) return void (cancelTimer = clock.after(ms, ring));
				resolve(TIMED_OUT);
				controller.abort();
			};
			let cancelTimer = clock.after(typeof limit === 'number' ? limit : limit(), ring);
			signal?.addEventListener('abort', onAbort);
			cleanUp = () => {
				cancelTimer();
				signal?.removeEventListener('abort', onAbort);
			};
			// Node makes a signal only when it is read, which is slow, and most work needs none.
			work(controller).then(resolve, reject);
		});
	} finally {
		cleanUp();
	}
}

export async function sleep(ms: number, time: Timing): Promise<void> {
	await within(ms, time, () => new Promise<never>(() => {}));
}
