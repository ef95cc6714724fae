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

export const TIMED_OUT = Symbol('timed out');

/**
 * Runs `work` for at most `ms`, and rejects when `stop` fires. Either way the work's signal is
 * aborted, and the work is not waited for: it may be stuck where no signal reaches.
 */
export async function within<T>(
	ms: number,
	{ clock, stop }: { clock: Clock; stop?: AbortSignal },
	work: (signal: AbortSignal) => Promise<T>,
): Promise<T | typeof TIMED_OUT> {
	stop?.throwIfAborted();
	const controller = new AbortController();
	let cleanUp = () => {};
	try {
		return await new Promise((resolve, reject) => {
			const onStop = () => {
				reject(stop?.reason as Error);
				controller.abort();
			};
			const cancelTimer = clock.after(ms, () => {
				resolve(TIMED_OUT);
				controller.abort();
			});
			stop?.addEventListener('abort', onStop);
			cleanUp = () => {
				cancelTimer();
				stop?.removeEventListener('abort', onStop);
			};
			work(controller.signal).then(resolve, reject);
		});
	} finally {
		cleanUp();
	}
}

export async function sleep(ms: number, time: { clock: Clock; stop?: AbortSignal }): Promise<void> {
	await within(ms, time, () => new Promise<never>(() => {}));
}
