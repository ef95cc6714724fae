import { afterAnswer, afterMiss, isUncutCallDue, isUnusual, limitMs, type Miss } from './silences';
import { borrowing, UNKNOWN_SPEED, type Speed } from './speed';

/** A row with enough samples is stuck when so many calls are overdue, and it has answered none since. */
const STUCK = { calls: 5, samples: 10 };
const SAVE = { everyMs: 1000, firstAnswers: 20 };
/** A busy process goes by its own copy. One that has been idle for this long takes another's. */
const OUTDATED_MS = 60_000;

export type Kind = 'firstToken' | 'pause';

/** A call under way. `startedAt` is on the process's clock. */
export interface WatchedCall {
	startedAt: number;
	timeoutMs: number;
}

/** How the calls of this process overlap, for one kind of silence. */
class InFlight {
	/** The one call that is being waited for, past its limit. */
	uncut?: WatchedCall;
	/** The overdue calls that began after the latest answer. */
	readonly overdue = new Set<WatchedCall>();
	answeredAt = -Infinity;
	/** When the newest of the answered calls began. */
	newestAnsweredCall = -Infinity;
	missedAt = -Infinity;
}

/** This process's copy of a row's speed, and the calls that it is watching. */
export class RowSpeed {
	speed: Speed = UNKNOWN_SPEED;
	private saved = { speed: UNKNOWN_SPEED, at: -Infinity };
	private hasJustBorrowed = false;
	private readonly inFlight = { firstToken: new InFlight(), pause: new InFlight() };

	/** Takes the stored speed, if this process has none or an old one. */
	adopt(stored: Speed | undefined): void {
		const isNew = this.speed === UNKNOWN_SPEED;
		if (!stored || !(isNew || stored.changedAt > this.speed.changedAt + OUTDATED_MS)) return;
		this.speed = this.saved.speed = stored;
	}

	/** Until its first answer, a row goes by what other chains know of its model. It looks again after a miss. */
	get wantsToBorrow(): boolean {
		return this.speed.firstToken.answers === 0 && !this.hasJustBorrowed;
	}

	borrow(modelKey: string, other: Speed | undefined): void {
		if (!this.wantsToBorrow) return;
		this.speed = other ? borrowing(this.speed, other) : { ...this.speed, modelKey };
		this.hasJustBorrowed = true;
	}

	/** The speed, if it is time to store it. `now` is the store's time. */
	takeUnsaved(now: number): Speed | undefined {
		const isYoung = this.speed.firstToken.answers <= SAVE.firstAnswers;
		const isDue = isYoung || Math.abs(now - this.saved.at) >= SAVE.everyMs;
		if (this.speed === this.saved.speed || !isDue) return undefined;
		this.speed = { ...this.speed, changedAt: now };
		this.saved = { speed: this.speed, at: now };
		return this.speed;
	}

	/** Whether a call that has been silent for `ms` is past its limit. */
	isOverLimit(kind: Kind, call: WatchedCall, ms: number): boolean {
		const [silences, { overdue, answeredAt }] = [this.speed[kind], this.inFlight[kind]];
		if (call.startedAt > answeredAt && isUnusual(silences, ms)) overdue.add(call);
		const isStuck = overdue.size >= STUCK.calls && silences.samplesMs.length >= STUCK.samples;
		return ms >= limitMs(silences, call.timeoutMs, isStuck);
	}

	/** Whether this call, though past its limit, is the one to wait for. */
	leavesUncut(kind: Kind, call: WatchedCall): boolean {
		const inFlight = this.inFlight[kind];
		if (isUncutCallDue(this.speed[kind])) inFlight.uncut ??= call;
		return inFlight.uncut === call;
	}

	/** Whether later calls were answered meanwhile, so that this one's prompt may be what is slow. */
	mayBeThePrompt(kind: Kind, { startedAt }: WatchedCall): boolean {
		return this.inFlight[kind].newestAnsweredCall > startedAt && !this.speed[kind].waitedInVain;
	}

	answered(kind: Kind, call: WatchedCall, ms: number, now: number): void {
		const inFlight = this.inFlight[kind];
		const silences = afterAnswer(this.speed[kind], ms, inFlight.uncut === call);
		this.speed = { ...this.speed, [kind]: silences };
		inFlight.answeredAt = now;
		inFlight.newestAnsweredCall = Math.max(inFlight.newestAnsweredCall, call.startedAt);
		inFlight.overdue.clear();
		this.release(kind, call);
	}

	missed(kind: Kind, call: WatchedCall, ending: Miss['ending'], now: number): void {
		const inFlight = this.inFlight[kind];
		const miss = {
			ending: inFlight.uncut === call ? 'waitedOut' : ending,
			isInARow: call.startedAt >= inFlight.newestAnsweredCall,
			isRepeat: call.startedAt < inFlight.missedAt,
		};
		this.speed = { ...this.speed, [kind]: afterMiss(this.speed[kind], miss) };
		if (!miss.isRepeat) inFlight.missedAt = now;
		this.hasJustBorrowed = false;
	}

	release(kind: Kind, call: WatchedCall): void {
		const inFlight = this.inFlight[kind];
		inFlight.overdue.delete(call);
		if (inFlight.uncut === call) inFlight.uncut = undefined;
	}
}
