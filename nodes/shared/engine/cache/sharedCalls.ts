import { within, type Timing } from '../../base/clock';

/**
 * Lets identical requests in flight share one call: the first goes ahead, and the others wait and
 * then find its answer in the fresh cache. If it gets none, each goes on by itself.
 */
export class SharedCalls {
	/** Each resolves to false if its request was stopped, so that a waiter takes its place. */
	private readonly leaders = new Map<string, Promise<boolean>>();

	async run<T>(key: string, limitMs: number, timing: Timing, answer: () => Promise<T>): Promise<T> {
		const until = timing.clock.now() + limitMs;
		for (let leader = this.leaders.get(key); leader; leader = this.leaders.get(key)) {
			const [waiting, leftMs] = [leader, until - timing.clock.now()];
			// A waiter that is stopped goes on too, to be logged.
			const isDone = await within(leftMs, timing, () => waiting).catch(() => true);
			if (isDone !== false) return answer();
		}
		const answering = answer();
		const end = (isDone: boolean) => () => this.leaders.delete(key) && isDone;
		this.leaders.set(key, answering.then(end(true), end(false)));
		return answering;
	}
}
