import type { Clock } from '../../base/clock';
import { seconds } from '../../base/text';
import type { Failure } from '../../chat/failures';
import type { Delta } from '../../chat/model';
import type { Kind, RowSpeed, WatchedCall } from './rowSpeed';
import { FLOOR_MS, isUnusual, type Miss } from './silences';
import { afterCrawl, afterPace, afterUse, isCrawl, isUnfamiliar, scaleFor } from './speed';
import type { CallFacts } from './speed';

/** A piece of text counts as one word, or as several if it is longer than this. */
const WORD_LENGTH = 8;
/** A pace is known from so many gaps between pieces of text. */
const LEAST_GAPS = 3;

const HOW_TO_STOP =
	'so the next one was tried. To always wait for the whole timeout, turn off Timeout Adapts.';

export type Ending = 'answered' | 'timedOut' | 'failed' | 'stopped';

/** How fast one answer is written. Its longest gap is left out, as that is a pause and not a pace. */
class Pace {
	private gaps = 0;
	private words = 0;
	private totalMs = 0;
	private longestMs = 0;

	add(gapMs: number, text: string): void {
		this.gaps += 1;
		this.words += Math.max(1, text.length / WORD_LENGTH);
		this.totalMs += gapMs;
		this.longestMs = Math.max(this.longestMs, gapMs);
	}

	get measuredMs(): number {
		return this.gaps < LEAST_GAPS ? 0 : this.totalMs - this.longestMs;
	}

	get msPerWord(): number | undefined {
		return this.gaps < LEAST_GAPS ? undefined : this.measuredMs / (this.words - 1);
	}
}

/** Compares one call with its row's usual speed, and teaches the row what came of it. */
export class SpeedWatch implements WatchedCall {
	readonly startedAt: number;
	/** The silence that is running. None counts while the provider says that it is thinking. */
	private kind?: Kind = 'firstToken';
	private readonly scale: number;
	private readonly isUnfamiliar: boolean;
	private readonly pace = new Pace();
	private followsText = false;
	private longestPauseMs = 0;
	private cutFor?: 'silence' | 'crawl';

	constructor(
		private readonly row: RowSpeed,
		private readonly clock: Clock,
		private readonly call: CallFacts,
		readonly timeoutMs: number,
	) {
		this.startedAt = clock.now();
		this.scale = scaleFor(row.speed, call.size);
		this.isUnfamiliar = isUnfamiliar(row.speed, call);
	}

	/** A delta has ended a silence of `silentMs`. */
	progress(delta: Delta, silentMs: number): void {
		this.endSilence(silentMs);
		if (delta.type === 'text-delta' && this.followsText) this.pace.add(silentMs, delta.text);
		this.followsText = delta.type === 'text-delta';
		this.kind = delta.type === 'progress' && delta.isThinking ? undefined : 'pause';
	}

	/** The failure to end the call with, if it is far too slow. `mayCut` is asked only when it is. */
	check(silentMs: number, mayCut: () => boolean): Failure | undefined {
		const { row, kind } = this;
		if (!kind) return undefined;
		const cut = { reason: 'timeout', isEarlyCut: true } as const;
		if (this.isCrawling() && mayCut()) {
			this.cutFor = 'crawl';
			return { ...cut, message: `The row wrote far slower than it usually does, ${HOW_TO_STOP}` };
		}

		const ms = this.scaled(silentMs);
		if (ms < FLOOR_MS || (kind === 'firstToken' && this.isUnfamiliar)) return undefined;
		if (!row.isOverLimit(kind, this, ms) || !mayCut() || row.leavesUncut(kind, this)) {
			return undefined;
		}
		this.cutFor = 'silence';
		return {
			...cut,
			...(row.mayBeThePrompt(kind, this) && { countsAs: 'ignored' }),
			message: `The row was silent for ${seconds(silentMs)}, longer than a healthy call is, ${HOW_TO_STOP}`,
		};
	}

	/** The call is over, after a last silence of `silentMs`. */
	end(how: Ending, silentMs: number): void {
		const { row, kind } = this;
		if (how === 'answered') this.learnAnswer(silentMs);
		else if (this.cutFor === 'crawl') row.speed = afterCrawl(row.speed);
		else if (kind && how !== 'stopped') {
			const ending: Miss['ending'] = this.cutFor ? 'cut' : how === 'failed' ? 'error' : 'waitedOut';
			const isMiss = ending === 'cut' || silentMs >= this.timeoutMs - 1;
			if (isMiss || isUnusual(row.speed[kind], this.scaled(silentMs))) {
				row.missed(kind, this, ending, this.clock.now());
			}
		}
		row.release('firstToken', this);
		row.release('pause', this);
	}

	private scaled(silentMs: number): number {
		return this.kind === 'firstToken' ? silentMs / this.scale : silentMs;
	}

	private isCrawling(): boolean {
		const { measuredMs, msPerWord = 0 } = this.pace;
		return measuredMs >= FLOOR_MS && isCrawl(this.row.speed, msPerWord);
	}

	private endSilence(silentMs: number): void {
		const { row, kind } = this;
		if (kind === 'pause') this.longestPauseMs = Math.max(this.longestPauseMs, silentMs);
		if (kind !== 'firstToken') return;
		const ms = this.scaled(silentMs);
		row.speed = afterUse(row.speed, this.call, ms);
		row.answered(kind, this, ms, this.clock.now());
	}

	private learnAnswer(silentMs: number): void {
		const { row } = this;
		const wasStreamed = this.kind !== 'firstToken';
		this.endSilence(silentMs);
		if (wasStreamed) row.answered('pause', this, this.longestPauseMs, this.clock.now());
		const { msPerWord } = this.pace;
		if (msPerWord !== undefined) row.speed = afterPace(row.speed, msPerWord);
	}
}
