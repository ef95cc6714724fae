import { TIMED_OUT, within, type Clock, type Timing } from '../../base/clock';
import type { RateLimit } from '../../chat/model';

/** The gap between waiters. It doubles with each refusal, and shrinks to nothing as calls are accepted. */
const GAP = { afterHoldMs: 20, afterRefusalMs: 100, mostMs: 2000, decay: 0.9 };
/** The least wait after refusals in a row, for a provider that keeps saying "now". */
const BACKOFF = { firstMs: 125, mostMs: 30_000 };

/** The provider's request limit as one call's headers showed it, taken to refill steadily. */
interface Bucket extends Slot {
	remaining: number;
	limit: number;
	refillMs: number;
}

/** One call's number among the row's calls, and its start. */
export interface Slot {
	call: number;
	at: number;
}

interface Waiter {
	since: number;
	wake: (slot: Slot) => void;
}

interface SlotRequest {
	/** When the request began. The oldest request leaves the queue first. */
	since: number;
	longestWaitMs: number;
	/** With no other row left, only the provider's word or the owner's limit stops a call, not our estimate. */
	isLastChance: boolean;
	/** Counts the call against the owner's limit. Resolves to 0, or to the time until there is room. */
	count: () => Promise<number>;
}

/** Every wait for one row's rate limits, in this process. */
export class Limiter {
	private readonly queue: Waiter[] = [];
	private bucket?: Bucket;
	private calls = 0;
	private lastCallAt = -Infinity;
	private heldUntil = -Infinity;
	private gapMs = 0;
	private refusalsInARow = 0;
	private cancelTimer?: () => void;

	constructor(private readonly clock: Clock) {}

	/** About how long a request that came now would wait. */
	get waitMs(): number {
		const ahead = this.queue.length;
		const freeAt = Math.max(this.heldUntil + ahead * this.gapMs, this.refilledAt(ahead));
		return Math.max(ahead * this.gapMs, freeAt - this.clock.now());
	}

	/** A slot for one call, unless it is too far away, and how long the request queued. */
	async reserve(request: SlotRequest, timing: Timing): Promise<{ slot?: Slot; waitedMs: number }> {
		const { since, longestWaitMs, isLastChance, count } = request;
		let waitedMs = 0;
		for (;;) {
			const [before, leftMs] = [this.clock.now(), longestWaitMs - waitedMs];
			let slot = this.waitMs === 0 ? this.take() : undefined;
			// The queue may hold younger requests, so only a hold shows that waiting is hopeless.
			if (!slot && (isLastChance ? this.heldMs : this.waitMs) < leftMs) {
				slot = await this.waitInQueue(since, leftMs, timing);
				waitedMs += this.clock.now() - before;
			}
			if (!slot && isLastChance && this.heldMs === 0) slot = this.take();

			const holdMs = slot ? await count() : 0;
			if (holdMs === 0) return { slot, waitedMs };
			this.giveBack();
			this.hold(holdMs);
		}
	}

	/** For a slot that led to no call. */
	giveBack(): void {
		if (this.bucket) this.bucket.remaining += 1;
	}

	/** No call leaves for `ms`, and the waiters then leave one by one. */
	hold(ms: number): void {
		if (ms <= 0) return;
		this.heldUntil = Math.max(this.heldUntil, this.clock.now() + ms);
		this.gapMs = Math.max(this.gapMs, GAP.afterHoldMs);
	}

	/** The provider refused a call. Calls that were in flight together count as one refusal. */
	refused(waitMs: number): void {
		if (this.heldMs === 0) {
			this.gapMs = Math.min(GAP.mostMs, Math.max(GAP.afterRefusalMs, this.gapMs * 2));
			this.refusalsInARow += 1;
		}
		const backoffMs = Math.min(BACKOFF.mostMs, BACKOFF.firstMs * 2 ** this.refusalsInARow);
		this.hold(Math.max(waitMs, backoffMs));
	}

	/** A response's headers came. Only the newest call's are believed. */
	observe(slot: Slot, status: number, limits: RateLimit[] = []): void {
		if (status < 300) {
			// No timer is shorter than a millisecond.
			this.gapMs = this.gapMs > 1 ? this.gapMs * GAP.decay : 0;
			this.refusalsInARow = 0;
		}
		// Token limits are left to the provider's refusals: a call's tokens are not known beforehand.
		const [tightest] = limits
			.filter(({ unit }) => unit === 'requests')
			.sort((a, b) => a.remaining - b.remaining);
		if (tightest && slot.call >= (this.bucket?.call ?? 0)) {
			const { remaining, resetMs, limit = remaining + 1 } = tightest;
			const refillMs = resetMs / Math.max(1, limit - remaining);
			this.bucket = { ...slot, remaining, limit, refillMs };
		}
		this.wakeWaiters();
	}

	/** The part of the wait that the provider or the owner's limit demands. The rest is our estimate. */
	private get heldMs(): number {
		return Math.max(0, this.heldUntil - this.clock.now());
	}

	private take(): Slot {
		const at = this.clock.now();
		const { bucket } = this;
		// A bucket holds no more than its limit, however long it was left alone.
		if (bucket && at > this.refilledAt(bucket.limit - 1)) {
			this.bucket = { ...bucket, call: this.calls, at, remaining: bucket.limit };
		}
		this.lastCallAt = at;
		return { call: ++this.calls, at };
	}

	private async waitInQueue(since: number, limitMs: number, timing: Timing) {
		let waiter: Waiter | undefined;
		const queueing = () =>
			new Promise<Slot>((wake) => {
				waiter = { since, wake };
				this.queue.splice(this.queue.findLastIndex((one) => one.since <= since) + 1, 0, waiter);
				this.wakeWaiters();
			});
		try {
			const slot = await within(limitMs, timing, queueing);
			return slot === TIMED_OUT ? undefined : slot;
		} finally {
			const index = waiter ? this.queue.indexOf(waiter) : -1;
			if (index !== -1) this.queue.splice(index, 1);
			this.wakeWaiters();
		}
	}

	/** When the bucket has room for one more call after `ahead` others. */
	private refilledAt(ahead: number): number {
		if (!this.bucket) return -Infinity;
		const { call, at, remaining, refillMs } = this.bucket;
		const missing = this.calls - call + ahead + 1 - remaining;
		return missing > 0 ? at + missing * refillMs : -Infinity;
	}

	/** Wakes the first waiter when its slot has come. That one wakes the next. */
	private wakeWaiters(): void {
		this.cancelTimer?.();
		if (this.queue.length === 0) return;
		const freeAt = Math.max(this.heldUntil, this.refilledAt(0), this.lastCallAt + this.gapMs);
		const waitMs = Math.ceil(freeAt - this.clock.now());
		if (waitMs > 0) this.cancelTimer = this.clock.after(waitMs, () => this.wakeWaiters());
		else this.queue.shift()?.wake(this.take());
	}
}
