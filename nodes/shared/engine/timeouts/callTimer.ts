import type { Clock } from '../../base/clock';
import { seconds } from '../../base/text';
import type { Failure } from '../../chat/failures';
import type { Delta } from '../../chat/model';
import type { Ending, SpeedWatch } from '../speed/speedWatch';
import { SHARE_WITH_BACKUP, type FirstTokenLimit } from './deadline';

const TICK_MS = 250;
/** While a cut waits only to hear whether there is a backup. */
const QUICK_TICK_MS = 20;
/** A tick that is later than this shows that our own process stood still. */
const STALL_MS = 50;
/** An answer in progress may use this share of the remaining time while another row could answer. */
const SHARE_WHEN_WRITING = 0.9;

const OUT_OF_TIME: Failure = {
	reason: 'timeout',
	countsAs: 'ignored',
	message:
		'The answer was not finished when the Timeout in Total ran short. Raise it if the model needs longer.',
};

interface Limits {
	/** What is left of the request's time. */
	availableMs: number;
	firstToken: FirstTokenLimit;
	/** For every later silence. */
	timeoutMs: number;
	hasBackup: () => Promise<boolean>;
	watch: SpeedWatch;
	/** Whether the watch may cut the call now. It learns from the call either way. */
	mayCut: () => boolean;
}

/** Every time limit of one call: the row's timeout, the request's deadline, and what was learned. */
export class CallTimer {
	/** Why the time is up, once it is. */
	failure = OUT_OF_TIME;
	private readonly startedAt: number;
	private phase: 'waiting' | 'writing' | 'over' = 'waiting';
	private silentSince: number;
	private tickAt: number;
	private backup: 'unasked' | 'unknown' | boolean = 'unasked';

	constructor(
		private readonly clock: Clock,
		private readonly limits: Limits,
	) {
		this.startedAt = this.silentSince = this.tickAt = clock.now();
	}

	/** How long until it wants to be asked again. Zero means that the time is up. */
	check(): number {
		const now = this.clock.now();
		// While the process stood still, the provider's bytes could not be read.
		const lateMs = now - this.tickAt;
		if (lateMs > STALL_MS) this.silentSince = Math.min(now, this.silentSince + lateMs);

		const { firstToken, timeoutMs } = this.limits;
		const silentMs = now - this.silentSince;
		const limitMs = this.phase === 'waiting' ? firstToken.ms : timeoutMs;
		const leftMs = this.leftMs(now - this.startedAt);

		// No timer is shorter than a millisecond, so a limit that is nearer than that is reached.
		let failure;
		if (limitMs - silentMs < 1) failure = this.silentTooLong(limitMs);
		else failure = leftMs < 1 ? OUT_OF_TIME : this.earlyCut(silentMs, now - this.startedAt);
		if (failure) {
			this.failure = failure;
			return 0;
		}

		const tickMs = this.backup === 'unknown' ? QUICK_TICK_MS : TICK_MS;
		const waitMs = Math.min(tickMs, limitMs - silentMs, leftMs);
		this.tickAt = now + waitMs;
		return waitMs;
	}

	progress(delta: Delta): void {
		const now = this.clock.now();
		this.limits.watch.progress(delta, now - this.silentSince);
		this.phase = 'writing';
		this.silentSince = now;
	}

	/** The provider's part of the call is over. Only the first ending counts: see `SpeedWatch.end`. */
	end(ending: Ending): Failure | undefined {
		if (this.phase === 'over') return undefined;
		this.phase = 'over';
		return this.limits.watch.end(ending, this.clock.now() - this.silentSince);
	}

	private leftMs(usedMs: number): number {
		const { availableMs } = this.limits;
		const sharedMs = availableMs * SHARE_WHEN_WRITING;
		const isShared = this.phase !== 'waiting' && usedMs + TICK_MS >= sharedMs && this.hasBackup();
		return (isShared ? sharedMs : availableMs) - usedMs;
	}

	/** A row that is cut may be asked again, so a cut must leave as much time as the row had to begin in. */
	private earlyCut(silentMs: number, usedMs: number): Failure | undefined {
		const { availableMs, mayCut, watch } = this.limits;
		const spareMs = availableMs * (1 - SHARE_WITH_BACKUP) - usedMs;
		if (this.phase === 'over' || spareMs < 0 || !mayCut()) return undefined;
		return watch.check(silentMs, spareMs < 2 * TICK_MS, () => this.hasBackup());
	}

	/** Asked only when it matters, since it loads credentials. False until the answer is in. */
	private hasBackup(): boolean {
		if (this.backup === 'unasked') {
			this.backup = 'unknown';
			const known = (hasBackup: boolean) => (this.backup = hasBackup);
			this.limits.hasBackup().then(known, () => known(false));
		}
		return this.backup === true;
	}

	private silentTooLong(ms: number): Failure {
		const { name, isFair } = this.limits.firstToken;
		const isFirst = this.phase === 'waiting';
		const which = (isFirst && name) || 'the Timeout of Silence';
		return {
			reason: 'timeout',
			message: `The row was silent for ${seconds(ms)}${isFirst ? '' : ' in mid-answer'}, which is ${which}. Raise it if the model needs longer.`,
			...(isFirst && !isFair && { countsAs: 'ignored' }),
		};
	}
}
