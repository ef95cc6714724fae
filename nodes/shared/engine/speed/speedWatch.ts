import type { Clock } from '../../base/clock';
import { seconds } from '../../base/text';
import type { Failure } from '../../chat/failures';
import type { Delta } from '../../chat/model';
import { Pace } from './pace';
import type { RowSpeed } from './rowSpeed';
import {
	afterAnswer,
	afterMiss,
	CUTS_TO_WAIT,
	cutsToWaitFor,
	FLOOR_MS,
	isShortTry,
	isUnusual,
	longestHealthyMs,
	MISSES,
	missesBefore,
	normalLimitMs,
	UNUSUAL_FACTOR,
	usualMs,
	type Miss,
} from './silences';
import { afterCrawl, afterPace, afterUse, isCrawl, isUnfamiliar, scaleFor } from './speed';
import type { CallFacts } from './speed';

/** A row with enough samples is stuck when so many calls are overdue, and it has answered none since. */
const STUCK = { calls: 5, samples: 10 };

const HOW_TO_STOP =
	'so the next one was tried. To always wait for the whole timeout, turn off Timeout Adapts.';

const KINDS = ['firstToken', 'pause'] as const;
type Kind = (typeof KINDS)[number];

export type Ending = 'answered' | Exclude<Miss['ending'], 'cut'>;

const earlyCut = (message: string): Failure => ({ reason: 'timeout', isEarlyCut: true, message });

/** Compares one call with its row's usual speed, and teaches the row what came of it. */
export class SpeedWatch {
	private readonly startedAt: number;
	/** The silence that is running. None counts while the provider says that it is thinking. */
	private kind?: Kind = 'firstToken';
	private readonly scale: number;
	private readonly isUnfamiliar: boolean;
	private readonly pace = new Pace();
	private longestPauseMs = 0;

	constructor(
		private readonly row: RowSpeed,
		private readonly clock: Clock,
		private readonly call: CallFacts,
	) {
		this.startedAt = clock.now();
		this.scale = scaleFor(row.speed, call.size);
		this.isUnfamiliar = isUnfamiliar(row.speed, call);
	}

	/** A delta has ended a silence of `silentMs`. */
	progress(delta: Delta, silentMs: number): void {
		this.endSilence(silentMs);
		this.pace.add(delta, silentMs);
		this.kind = delta.type === 'progress' && delta.isThinking ? undefined : 'pause';
	}

	/**
	 * The failure to end the call with, if it is far too slow. `mayCut` is asked only when it is.
	 * `isLastChance` says that a later cut would leave too little time to ask the row again.
	 */
	check(silentMs: number, isLastChance: boolean, mayCut: () => boolean): Failure | undefined {
		const { row, kind, pace } = this;
		if (!kind) return undefined;
		if (pace.measuredMs >= FLOOR_MS && isCrawl(row.speed, pace.msPerWord ?? 0) && mayCut()) {
			row.speed = afterCrawl(row.speed);
			this.kind = undefined;
			return earlyCut(`The row wrote far slower than it usually does, ${HOW_TO_STOP}`);
		}

		const ms = this.scaled(silentMs);
		if (ms < FLOOR_MS || !this.isOverLimit(kind, ms, isLastChance) || !mayCut()) return undefined;
		const [silences, inFlight] = [row.speed[kind], row.inFlight[kind]];
		if (silences.cuts >= cutsToWaitFor(silences)) inFlight.uncut ??= this;
		if (inFlight.uncut === this) return undefined;
		const message = `The row was silent for ${seconds(silentMs)}, longer than a healthy call is, ${HOW_TO_STOP}`;
		return this.miss(kind, 'cut', ms, message);
	}

	/** The call is over, after a last silence of `silentMs`. A stop on a row that hangs gives a failure. */
	end(ending: Ending, silentMs: number): Failure | undefined {
		const { row, kind } = this;
		const ms = this.scaled(silentMs);
		let failure;
		if (ending === 'answered') this.learnAnswer(silentMs);
		else if (kind && (silentMs >= this.call.timeoutMs - 1 || isUnusual(row.speed[kind], ms))) {
			const wasHung = missesBefore(row.speed[kind], this.call.caller()) >= MISSES.hung;
			const message = `The row had been silent for ${seconds(silentMs)} when the caller gave up. It did not answer the calls before this one either.`;
			const missed = this.miss(kind, ending, ms, message);
			if (ending === 'stopped' && wasHung) failure = missed;
		}
		for (const each of KINDS) this.release(each);
		return failure;
	}

	private scaled(silentMs: number): number {
		return this.kind === 'firstToken' ? silentMs / this.scale : silentMs;
	}

	/** Whether the row's samples say how long this silence should be. */
	private isKnown(kind: Kind): boolean {
		const hasSamples = this.row.speed[kind].samplesMs.length > 0;
		return hasSamples && !(kind === 'firstToken' && this.isUnfamiliar);
	}

	private isOverLimit(kind: Kind, ms: number, isLastChance: boolean): boolean {
		const silences = this.row.speed[kind];
		if (isShortTry(silences, this.call.caller())) {
			return ms >= Math.min(usualMs(silences), this.call.timeoutMs / 2);
		}
		if (!this.isKnown(kind) || !isUnusual(silences, ms)) return false;

		const { overdue, newestAnsweredCall } = this.row.inFlight[kind];
		if (this.startedAt > newestAnsweredCall) overdue.add(this);
		if (overdue.size >= STUCK.calls && silences.samplesMs.length >= STUCK.samples) return true;
		if (isLastChance) return ms >= UNUSUAL_FACTOR * Math.max(...silences.slowestMs);
		return ms >= normalLimitMs(silences);
	}

	/** Teaches the row that the running silence brought no answer, and gives the failure for its circuit. */
	private miss(kind: Kind, ending: Miss['ending'], ms: number, message: string): Failure {
		const { row, startedAt } = this;
		const [before, inFlight] = [row.speed[kind], row.inFlight[kind]];
		const isInARow = startedAt >= inFlight.newestAnsweredCall;
		const isRepeat = startedAt < inFlight.missedAt;
		const wasUncut = inFlight.uncut === this;
		const [caller, isImpatience] = [this.call.caller(), this.isImpatience(kind, ending, ms)];
		const after = afterMiss(before, { ending, wasUncut, isInARow, isRepeat, caller, isImpatience });
		row.speed = { ...row.speed, [kind]: after };
		if (!isRepeat) inFlight.missedAt = this.clock.now();
		this.kind = undefined;

		// Later calls were answered meanwhile, and no wait has shown that such a call hangs.
		const mayBeThePrompt = !isInARow && before.cutsToWait < CUTS_TO_WAIT.whenStuck;
		const isExcused = mayBeThePrompt || isImpatience;
		return { ...earlyCut(message), ...(isExcused && { countsAs: 'ignored' }) };
	}

	/** Whether a healthy row might still have answered, and only this caller's stops speak against it. */
	private isImpatience(kind: Kind, ending: Miss['ending'], ms: number): boolean {
		const silences = this.row.speed[kind];
		if (this.isKnown(kind) && ms >= longestHealthyMs(silences)) return false;
		if (ending === 'stopped' && silences.missesInARow === 0) return true;
		const isEarly = ending === 'stopped' || ending === 'cut';
		return isEarly && silences.impatientCaller === this.call.caller();
	}

	private endSilence(silentMs: number): void {
		const { row, kind } = this;
		if (kind === 'pause') this.longestPauseMs = Math.max(this.longestPauseMs, silentMs);
		if (kind !== 'firstToken') return;
		const ms = this.scaled(silentMs);
		row.speed = afterUse(row.speed, this.call, ms);
		this.answered(kind, ms);
	}

	private learnAnswer(silentMs: number): void {
		const { row } = this;
		const wasStreamed = this.kind !== 'firstToken';
		this.endSilence(silentMs);
		if (wasStreamed) this.answered('pause', this.longestPauseMs);
		const { msPerWord } = this.pace;
		if (msPerWord !== undefined) row.speed = afterPace(row.speed, msPerWord);
	}

	private answered(kind: Kind, ms: number): void {
		const { row } = this;
		const inFlight = row.inFlight[kind];
		row.speed = { ...row.speed, [kind]: afterAnswer(row.speed[kind], ms, inFlight.uncut === this) };
		inFlight.newestAnsweredCall = Math.max(inFlight.newestAnsweredCall, this.startedAt);
		inFlight.overdue.clear();
		this.release(kind);
	}

	private release(kind: Kind): void {
		const inFlight = this.row.inFlight[kind];
		inFlight.overdue.delete(this);
		if (inFlight.uncut === this) inFlight.uncut = undefined;
	}
}
