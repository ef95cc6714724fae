import { seconds } from '../../base/text';
import type { Failure } from '../../chat/failures';
import type { Delta } from '../../chat/model';
import type { PlannedCall } from '../rows/admit';
import type { Run } from '../run';
import { factsOf, mayStall } from '../speed/speed';
import { SpeedWatch, type Ending } from '../speed/speedWatch';
import { SHARE_WITH_BACKUP } from './deadline';

const TICK_MS = 250;
/** While a cut waits only to hear whether there is a backup. */
const QUICK_TICK_MS = 20;
/** A tick that is later than this shows that our own process stood still. */
const STALL_MS = 50;
/** An answer in progress may use this share of the remaining time while another row could answer. */
const SHARE_WHEN_WRITING = 0.9;
/** The most that a row must leave for those that were cut early, and are to be asked again. */
const MOST_RESERVED = 1 / 2;

const OUT_OF_TIME: Failure = {
	reason: 'timeout',
	countsAs: 'ignored',
	message:
		'The answer was not finished when the Timeout in Total ran short. Raise it if the model needs longer.',
};

/** Every time limit of one call: the row's timeout, the request's deadline, and what was learned. */
export class CallTimer {
	/** Why the time is up, once it is. */
	failure = OUT_OF_TIME;
	private readonly startedAt: number;
	private readonly availableMs: number;
	private readonly watch: SpeedWatch;
	private phase: 'waiting' | 'writing' | 'over' = 'waiting';
	private silentSince: number;
	private tickAt: number;

	static async start(run: Run, call: PlannedCall): Promise<CallTimer> {
		const { speed } = call.memory;
		run.speeds.add(speed);
		await speed.refresh(call.row, call.model, run.snapshot.cells, run.store);
		const isShort = call.row.timeoutMs > run.deadline.share(call.row.timeoutMs);
		const { onText, policy } = run.request;
		const mayHoldBack = onText !== undefined && mayStall(speed.speed, policy);
		return new CallTimer(run, call, isShort || mayHoldBack ? await call.hasBackup() : 'unasked');
	}

	private constructor(
		private readonly run: Run,
		private readonly call: PlannedCall,
		/** Whether there is one. That is asked only when it matters, since it loads credentials. */
		private backup: 'unasked' | 'unknown' | boolean,
	) {
		const { deps, deadline, request, breaker } = run;
		this.startedAt = this.silentSince = this.tickAt = deps.clock.now();
		this.availableMs = deadline.remainingMs;
		const facts = factsOf(call.row, call.prompt, request.policy, breaker.now);
		this.watch = new SpeedWatch(call.memory.speed, deps.clock, facts);
	}

	/** The text of a row that may stall is shown only once it is whole, so that the call can still be cut. */
	get holdsBack(): boolean {
		const { speed } = this.call.memory.speed;
		return this.backup === true && this.isAdaptive && mayStall(speed, this.run.request.policy);
	}

	/** How long until it wants to be asked again. Zero means that the time is up. */
	check(): number {
		const now = this.run.deps.clock.now();
		// While the process stood still, the provider's bytes could not be read.
		const lateMs = now - this.tickAt;
		if (lateMs > STALL_MS) this.silentSince = Math.min(now, this.silentSince + lateMs);

		const silentMs = now - this.silentSince;
		const shareMs = this.phase === 'waiting' ? this.availableMs * this.shareToBegin : Infinity;
		const limitMs = Math.min(this.call.row.timeoutMs, shareMs);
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
		const now = this.run.deps.clock.now();
		this.watch.progress(delta, now - this.silentSince);
		this.phase = 'writing';
		this.silentSince = now;
	}

	/** The provider's part of the call is over. Only the first ending counts: see `SpeedWatch.end`. */
	end(ending: Ending): Failure | undefined {
		if (this.phase === 'over') return undefined;
		this.phase = 'over';
		return this.watch.end(ending, this.run.deps.clock.now() - this.silentSince);
	}

	/** The share of the available time within which the row must begin. */
	private get shareToBegin(): number {
		const reserved = Math.min(MOST_RESERVED, this.call.reserveMs / this.availableMs);
		return Math.min(this.backup === true ? SHARE_WITH_BACKUP : 1, 1 - reserved);
	}

	private leftMs(usedMs: number): number {
		const sharedMs = this.availableMs * SHARE_WHEN_WRITING;
		const isShared = this.phase !== 'waiting' && usedMs + TICK_MS >= sharedMs && this.hasBackup();
		return (isShared ? sharedMs : this.availableMs) - usedMs;
	}

	private get isAdaptive(): boolean {
		return this.run.request.policy.adaptiveTimeout && !this.call.getsFullTimeout;
	}

	/** A row that is cut may be asked again, so a cut must leave as much time as the row had to begin in. */
	private earlyCut(silentMs: number, usedMs: number): Failure | undefined {
		const spareMs = this.availableMs * (1 - SHARE_WITH_BACKUP) - usedMs;
		if (this.phase === 'over' || spareMs < 0 || !this.isAdaptive) return undefined;
		// No row may be able to go on from text that was shown.
		if (this.run.output.hasForwarded) return undefined;
		return this.watch.check(silentMs, spareMs < 2 * TICK_MS, () => this.hasBackup());
	}

	/** False until the answer is in. */
	private hasBackup(): boolean {
		if (this.backup === 'unasked') {
			this.backup = 'unknown';
			const known = (hasBackup: boolean) => (this.backup = hasBackup);
			this.call.hasBackup().then(known, () => known(false));
		}
		return this.backup === true;
	}

	private silentTooLong(ms: number): Failure {
		const [{ timeoutMs }, { totalMs }, share] = [
			this.call.row,
			this.run.deadline,
			this.shareToBegin,
		];
		const part = share === SHARE_WITH_BACKUP ? 'two thirds of ' : share < 1 ? 'a share of ' : '';
		const total = `${part}what remained of the ${seconds(totalMs)} Timeout in Total`;
		const where = this.phase === 'waiting' ? '' : ' in mid-answer';
		// Earlier rows left it under half of its usual time, so this does not count against it.
		const isUnfair = ms < Math.min(timeoutMs, totalMs * share) / 2;
		return {
			reason: 'timeout',
			message: `The row was silent for ${seconds(ms)}${where}, which is ${ms < timeoutMs ? total : 'the Timeout of Silence'}. Raise it if the model needs longer.`,
			...(isUnfair && { countsAs: 'ignored' }),
		};
	}
}
