interface Waiter<In, Out> {
	input: In;
	resolve(output: Out): void;
	reject(error: unknown): void;
}

/**
 * Turns a burst of calls about one thing into few statements. Each key has one batch in flight,
 * and whoever comes meanwhile joins the next, so no one gets an answer older than their call.
 */
export class Batcher<Key, In, Out> {
	private readonly waiting = new Map<string, Array<Waiter<In, Out>>>();

	/** `run` gives an output for each input, or none to be run again. */
	constructor(private readonly run: (key: Key, inputs: In[]) => Promise<Out[]>) {}

	add(key: Key, input: In): Promise<Out> {
		return new Promise((resolve, reject) => {
			const id = JSON.stringify(key);
			const waiter = { input, resolve, reject };
			if (this.waiting.get(id)?.push(waiter)) return;
			const waiters = [waiter];
			this.waiting.set(id, waiters);
			void this.drain(key, waiters, () => this.waiting.delete(id));
		});
	}

	private async drain(key: Key, waiters: Array<Waiter<In, Out>>, onEmpty: () => void) {
		while (waiters.length > 0) {
			try {
				const inputs = waiters.map(({ input }) => input);
				for (const output of await this.run(key, inputs)) waiters.shift()?.resolve(output);
			} catch (error) {
				for (const waiter of waiters.splice(0)) waiter.reject(error);
			}
		}
		onEmpty();
	}
}
