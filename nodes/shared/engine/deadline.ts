import type { Clock } from '../base/clock';
import { seconds } from '../base/text';

/** An attempt leaves the rest to the rows behind it. */
const SHARE_WHEN_FOLLOWED = 2 / 3;
/** No provider answers faster, and timers are not much more exact. */
const SHORTEST_CALL_MS = 10;

export interface AttemptTimeout {
	ms: number;
	/** Says which limit this is, and so which setting to raise. */
	limit: string;
	/** Whether running out of it says anything about the row. */
	fair: boolean;
}

/** The time that one request has for all its calls and waits. */
export class Deadline {
	private endsAt: number;

	constructor(
		private readonly totalMs: number,
		private readonly clock: Clock,
	) {
		this.endsAt = clock.now() + totalMs;
	}

	get remainingMs(): number {
		return this.endsAt - this.clock.now();
	}

	leavesTimeAfter(waitMs: number): boolean {
		return this.remainingMs - waitMs >= SHORTEST_CALL_MS;
	}

	/** `isFollowed` may have to load credentials, so it is asked only when its answer matters. */
	async allow(timeoutMs: number, isFollowed: () => Promise<boolean>): Promise<AttemptTimeout> {
		const shared = timeoutMs > this.remainingMs * SHARE_WHEN_FOLLOWED && (await isFollowed());
		const share = shared ? SHARE_WHEN_FOLLOWED : 1;
		const ms = Math.min(timeoutMs, this.remainingMs * share);
		const usualMs = Math.min(timeoutMs, this.totalMs * share);
		const rest = `what remained of the ${seconds(this.totalMs)} total timeout (totalTimeoutSeconds)`;
		const limit =
			ms === timeoutMs
				? 'the timeout per attempt (timeoutSeconds)'
				: `${shared ? 'two thirds of ' : ''}${rest}`;
		return { ms, limit, fair: ms >= usualMs / 2 };
	}

	/** The store has an allowance of its own: a slow one must not take the providers' time. */
	async pausedFor<T>(storeCall: Promise<T>): Promise<T> {
		const start = this.clock.now();
		const value = await storeCall;
		this.endsAt += this.clock.now() - start;
		return value;
	}
}
