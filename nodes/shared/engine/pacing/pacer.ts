import { TIMED_OUT, within, type Clock, type Timing } from '../../base/clock';
import type { RateLimit } from '../../chat/model';

/** The gap between waiters. It doubles with each rate limit, and shrinks with each accepted call. */
const GAP = { leastMs: 20, afterLimitMs: 100, mostMs: 2000, decay: 0.9 };
/** The least wait after rate limits in a row, for a provider that keeps saying "now". */
const BACKOFF = { firstMs: 125, mostMs: 30_000 };

/** The provider's request limit as one call's headers showed it, taken to refill steadily. */
interface Bucket {
	/** That call's number and start. */
	call: number;
	at: number;
	remaining: number;
	limit: number;
	refillMs: number;
}

interface Waiter {
	since: number;
	wake: (turn: Turn) => void;
}

/** One call's place among the row's calls. */
export interface Turn {
	call: number;
	at: number;
}

/** Spaces this process's calls to one row by its rate limit. Waiters leave oldest request first. */
export class Pacer {
	private readonly queue: Waiter[] = [];
	private bucket?: Bucket;
	private calls = 0;
	private lastCallAt = -Infinity;
	private heldUntil = -Infinity;
	private gapMs = GAP.leastMs;
	private limitsInARow = 0;
	private cancelTimer?: () => void;

	constructor(private readonly clock: Clock) {}

	/** About how long a request that came now would wait. */
	get waitMs(): number {
		const ahead = this.queue.length;
		const freeAt = Math.max(this.heldUntil + ahead * this.gapMs, this.refilledAt(ahead));
		return Math.max(ahead * this.gapMs, freeAt - this.clock.now());
	}

	/** The part of the wait that the provider or the owner's limit demands. The rest is our estimate. */
	get heldMs(): number {
		return Math.max(0, this.heldUntil - this.clock.now());
	}

	take(): Turn {
		const at = this.clock.now();
		const { bucket } = this;
		// A bucket holds no more than its limit, however long it was left alone.
		if (bucket && at > this.refilledAt(bucket.limit - 1)) {
			this.bucket = { ...bucket, call: this.calls, at, remaining: bucket.limit };
		}
		this.lastCallAt = at;
		return { call: ++this.calls, at };
	}

	/** Queues for at most `limitMs`. `since` is when the request began. */
	async wait(since: number, limitMs: number, timing: Timing): Promise<Turn | undefined> {
		let waiter: Waiter | undefined;
		const queueing = () =>
			new Promise<Turn>((wake) => {
				waiter = { since, wake };
				this.queue.splice(this.queue.findLastIndex((one) => one.since <= since) + 1, 0, waiter);
				this.release();
			});
		try {
			const turn = await within(limitMs, timing, queueing);
			return turn === TIMED_OUT ? undefined : turn;
		} finally {
			const index = waiter ? this.queue.indexOf(waiter) : -1;
			if (index !== -1) this.queue.splice(index, 1);
			this.release();
		}
	}

	/** For a turn that led to no call. */
	giveBack(): void {
		if (this.bucket) this.bucket.remaining += 1;
	}

	hold(ms: number): void {
		this.heldUntil = Math.max(this.heldUntil, this.clock.now() + ms);
	}

	/** The provider refused a call. Calls that were in flight together count as one refusal. */
	limited(waitMs: number): void {
		if (this.heldMs === 0) {
			this.gapMs = Math.min(GAP.mostMs, Math.max(GAP.afterLimitMs, this.gapMs * 2));
			this.limitsInARow += 1;
		}
		this.hold(Math.max(waitMs, Math.min(BACKOFF.mostMs, BACKOFF.firstMs * 2 ** this.limitsInARow)));
	}

	/** A response's headers came. Only the newest call's are believed. */
	observe(turn: Turn, status: number, limits: RateLimit[] = []): void {
		if (status < 300) {
			this.gapMs = Math.max(GAP.leastMs, this.gapMs * GAP.decay);
			this.limitsInARow = 0;
		}
		// Token limits are left to the provider's refusals: a call's tokens are not known beforehand.
		const [tightest] = limits
			.filter(({ unit }) => unit === 'requests')
			.sort((a, b) => a.remaining - b.remaining);
		if (!tightest || turn.call < (this.bucket?.call ?? 0)) return;
		const { remaining, resetMs, limit = remaining + 1 } = tightest;
		const refillMs = resetMs / Math.max(1, limit - remaining);
		this.bucket = { ...turn, remaining, limit, refillMs };
		this.release();
	}

	/** When the bucket has room for one more call after `ahead` others. */
	private refilledAt(ahead: number): number {
		if (!this.bucket) return -Infinity;
		const { call, at, remaining, refillMs } = this.bucket;
		const missing = this.calls - call + ahead + 1 - remaining;
		return missing > 0 ? at + missing * refillMs : -Infinity;
	}

	private release(): void {
		this.cancelTimer?.();
		if (this.queue.length === 0) return;
		const freeAt = Math.max(this.heldUntil, this.refilledAt(0), this.lastCallAt + this.gapMs);
		const waitMs = freeAt - this.clock.now();
		if (waitMs > 0) this.cancelTimer = this.clock.after(Math.ceil(waitMs), () => this.release());
		else this.queue.shift()?.wake(this.take());
	}
}
