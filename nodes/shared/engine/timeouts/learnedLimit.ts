/** No silence under this is ever cut, however fast the row usually is. */
const FLOOR_MS = 3000;
const SAMPLES = { least: 20, most: 100 };
/** A silence is overdue at this multiple of the 90th percentile. */
const OVERDUE_FACTOR = 2.5;
/** A row with no recent cut gets this much longer: one late call is most likely its long tail. */
const GRACE = { factor: 3, calls: 20 };
/** The slowest answered silence stays allowed, with a margin, for one to two spans of calls. */
const SLOWEST = { margin: 1.5, span: 500 };
/** So many overdue calls with no answer since they began mean that the row is stuck. */
const STUCK_CALLS = 5;
/** So many cuts call for a scout, and so many slow calls in a row blame the provider. */
const SLOW_CALLS = 3;

/** One call's silence. The object's identity tells the calls apart. */
export interface Silence {
	since: number;
	isOverdue?: boolean;
}

/**
 * How long one row is usually silent, and so when to give up on it. Cutting hides how long an answer
 * would have taken, so now and then one overdue call, the scout, is waited for.
 */
export class LearnedLimit {
	private samples: number[] = [];
	private slowest = { current: 0, previous: 0, count: 0 };
	private callsSinceCut = Infinity;
	private slowInARow = 0;
	private answeredAt = -Infinity;
	private stuckCalls = 0;
	/** When the row first answered slowly while it was slow for all. */
	private slowSince?: number;
	private scout?: Silence;
	private cutsSinceScout = 0;
	private nextScoutAt = -Infinity;

	/** Whether to give up on a call that has been silent for `ms`. */
	shouldCut(silence: Silence, ms: number, now: number): boolean {
		if (this.scout === silence || !this.isOverdue(ms)) return false;
		if (!silence.isOverdue && silence.since > this.answeredAt) this.stuckCalls += 1;
		silence.isOverdue = true;

		const grace = this.callsSinceCut < GRACE.calls ? 1 : GRACE.factor;
		const isStuck = this.stuckCalls >= STUCK_CALLS;
		if (!isStuck && (!this.isOverdue(ms / grace) || this.isKnownTail(ms))) return false;
		const cutsBeforeScout = this.mayBeThePrompt(silence, now) ? 1 : SLOW_CALLS;
		if (this.scout || this.cutsSinceScout < cutsBeforeScout || now < this.nextScoutAt) return true;
		this.scout = silence;
		return false;
	}

	/** Whether the row has answered others during this silence, and no scout has lately waited in vain. */
	mayBeThePrompt(silence: Silence, now: number): boolean {
		return this.answeredAt > silence.since && now >= this.nextScoutAt;
	}

	/** The silence ended in an answer. Returns true if a scout found the row slow for everyone. */
	answered(silence: Silence, ms: number, now: number, cooldownMs: number): boolean {
		const wasScout = this.release(silence);
		const isSlow = this.isOverdue(ms) && !this.isKnownTail(ms);
		if (isSlow && this.slowInARow >= SLOW_CALLS) {
			this.slowSince ??= now;
			if (now - this.slowSince < cooldownMs) {
				if (wasScout) this.nextScoutAt = this.slowSince + cooldownMs;
				return wasScout;
			}
			// A new normal: there is no limit until it has been learned.
			this.samples = [];
		}
		this.slowInARow = isSlow ? this.slowInARow + 1 : 0;
		this.slowSince = undefined;
		this.answeredAt = now;
		this.stuckCalls = 0;
		this.callsSinceCut += 1;
		this.learn(ms);
		return false;
	}

	/** The silence was cut, by this limit or by the row's timeout. */
	cut(silence: Silence, now: number, cooldownMs: number): void {
		if (this.release(silence)) this.nextScoutAt = now + cooldownMs;
		this.callsSinceCut = 0;
		this.cutsSinceScout += 1;
		this.slowInARow += 1;
	}

	/** The call is over, for whatever reason. Returns true if it was the scout. */
	release(silence: Silence): boolean {
		if (this.scout !== silence) return false;
		this.scout = undefined;
		this.cutsSinceScout = 0;
		return true;
	}

	isOverdue(ms: number): boolean {
		if (ms < FLOOR_MS || this.samples.length < SAMPLES.least) return false;
		const faster = this.samples.filter((sample) => sample * OVERDUE_FACTOR <= ms);
		return faster.length >= 0.9 * this.samples.length;
	}

	private isKnownTail(ms: number): boolean {
		return ms < SLOWEST.margin * Math.max(this.slowest.current, this.slowest.previous);
	}

	private learn(ms: number): void {
		if (this.samples.push(ms) > SAMPLES.most) this.samples.shift();
		const { current, count } = this.slowest;
		if (count < SLOWEST.span) {
			this.slowest = { ...this.slowest, current: Math.max(current, ms), count: count + 1 };
		} else {
			this.slowest = { current: ms, previous: current, count: 1 };
		}
	}
}
