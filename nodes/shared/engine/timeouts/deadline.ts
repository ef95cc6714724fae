import type { Clock } from '../../base/clock';
import { seconds } from '../../base/text';

/** The share of the remaining time that a row may use while another could still answer. */
const SHARE_WHEN_FOLLOWED = 2 / 3;
/** The least time worth starting a call with. */
export const SHORTEST_CALL_MS = 10;

export interface AttemptTimeout {
	ms: number;
	/** Says which limit this is, unless it is the row's own timeout. */
	limit?: string;
	/** False under half the usual timeout; timing out then does not count against the row. */
	isFair: boolean;
}

/** The time that one request has for all its calls and waits. */
export class Deadline {
	private endsAt: number;

	constructor(
		private readonly totalMs: number,
		private readonly clock: Clock,
		spentMs = 0,
	) {
		this.endsAt = clock.now() + totalMs - spentMs;
	}

	get remainingMs(): number {
		return this.endsAt - this.clock.now();
	}

	leavesTimeAfter(waitMs: number): boolean {
		return this.remainingMs - waitMs >= SHORTEST_CALL_MS;
	}

	/** The limit for a step that must leave time for other rows. */
	share(timeoutMs: number): number {
		return Math.min(timeoutMs, this.remainingMs * SHARE_WHEN_FOLLOWED);
	}

	/** `isFollowed` may have to load credentials, so it is asked only when its answer matters. */
	async attemptTimeout(
		timeoutMs: number,
		isFollowed: () => Promise<boolean>,
		reserveMs = 0,
	): Promise<AttemptTimeout> {
		const shared = timeoutMs > this.remainingMs * SHARE_WHEN_FOLLOWED && (await isFollowed());
		const unreserved = Math.max(1 - SHARE_WHEN_FOLLOWED, 1 - reserveMs / this.remainingMs);
		const share = Math.min(shared ? SHARE_WHEN_FOLLOWED : 1, unreserved);
		const ms = Math.min(timeoutMs, this.remainingMs * share);
		const usualMs = Math.min(timeoutMs, this.totalMs * share);
		const rest = `what remained of the ${seconds(this.totalMs)} total timeout (totalTimeoutSeconds)`;
		const limit =
			ms === timeoutMs
				? undefined
				: `${share === SHARE_WHEN_FOLLOWED ? 'two thirds of ' : share < 1 ? 'a share of ' : ''}${rest}`;
		return { ms, limit, isFair: ms >= usualMs / 2 };
	}

	/** The store has its own time limit, so that a slow one does not take the providers' time. */
	async pausedFor<T>(storeCall: Promise<T>): Promise<T> {
		const start = this.clock.now();
		const value = await storeCall;
		this.endsAt += this.clock.now() - start;
		return value;
	}
}
