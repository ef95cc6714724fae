interface Waiter<In, Out> {
	input: In;
	resolve(output: Out): void;
	reject(error: unknown): void;
}

/**
 * Turns a burst of calls about one thing into few statements. Each key has one batch in flight,
 * and whoever comes meanwhile joins the next, so no one gets an answer older than their call.
 */
class Batcher<Key, In, Out> {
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

/** One read serves its whole batch. */
export const sharedReads = <Key, Out>(read: (key: Key) => Promise<Out>) =>
	new Batcher<Key, void, Out>(async (key, inputs) =>
		Array<Out>(inputs.length).fill(await read(key)),
	);

/** A value as it was read, and a compare-and-swap that fails if it has changed since. */
export interface Swappable<T> {
	now: number;
	value: T;
	swap(after: T): Promise<boolean>;
}

/** A batch of pure updates goes in one swap. If it fails, another writer succeeded: read again and retry. */
export const sharedUpdates = <Key, T>(read: (key: Key) => Promise<Swappable<T>>) =>
	new Batcher(async (key: Key, updates: Array<(value: T, now: number) => T>) => {
		const cell = await read(key);
		const { now } = cell;
		let { value } = cell;
		const changes = updates.map((next) => {
			const before = value;
			value = next(before, now);
			return { now, before, after: value };
		});
		return value === cell.value || (await cell.swap(value)) ? changes : [];
	});
