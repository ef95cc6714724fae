import type { Clock } from '../../base/clock';
import { seconds } from '../../base/text';
import type { AttemptTimeout, Deadline } from './deadline';
import type { Failure } from '../../chat/failures';
import type { Delta } from '../../chat/model';
import type { Latency } from './latency';
import type { Silence } from './learnedLimit';

const TICK_MS = 250;
/** A tick that is later than this shows that our own process stood still. */
const STALL_MS = 50;
/** An answer in progress may use this share of the remaining time while another row could answer. */
const SHARE_WHEN_WRITING = 0.9;
/** A learned limit may cost the rows behind it no more than this share of the remaining time. */
const SHARE_OF_A_CUT = 0.2;

interface Limits {
	/** For the first token. */
	timeout: AttemptTimeout;
	/** For every later silence. */
	silenceMs: number;
	isFollowed: () => Promise<boolean>;
	latency: Latency;
	/** By how much this prompt's size stretches the wait for the first token. */
	scale: number;
	isAdaptive: boolean;
	cooldownMs: number;
}

/** A limit on each silence, the row's own or a shorter one that was learned. */
export class SilenceTimer {
	private readonly silence: Silence;
	private readonly writingEndsAt: { followed: number; alone: number };
	private phase: 'waiting' | 'thinking' | 'writing' | 'over' = 'waiting';
	private tickAt: number;
	private longestPauseMs = 0;
	private isSlow = false;
	private following: 'unasked' | 'unknown' | boolean = 'unasked';
	private expiry?: Failure;

	constructor(
		private readonly clock: Clock,
		private readonly deadline: Deadline,
		private readonly limits: Limits,
	) {
		const [now, { remainingMs }] = [clock.now(), deadline];
		this.tickAt = now;
		this.silence = { since: now };
		this.writingEndsAt = {
			followed: now + remainingMs * SHARE_WHEN_WRITING,
			alone: now + remainingMs,
		};
	}

	/** How long until it wants to be asked again. Zero means that the time is up. */
	check(): number {
		const now = this.clock.now();
		// While the process stood still, the provider's bytes could not be read.
		const lateMs = now - this.tickAt;
		if (lateMs > STALL_MS) this.silence.since = Math.min(now, this.silence.since + lateMs);

		const silentMs = now - this.silence.since;
		const limitMs = this.phase === 'waiting' ? this.limits.timeout.ms : this.limits.silenceMs;
		const { followed, alone } = this.writingEndsAt;
		const leavesTime = this.phase !== 'waiting' && now + TICK_MS >= followed && this.isFollowed();
		const endsAt = leavesTime ? followed : alone;

		// No timer is shorter than a millisecond, so a limit that is nearer than that is reached.
		if (limitMs - silentMs < 1) this.expiry = this.silentTooLong(limitMs);
		else if (endsAt - now < 1) this.expiry = this.outOfTime();
		else if (this.shouldCut(silentMs, now)) this.expiry = this.cutEarly(silentMs, now);
		if (this.expiry) return 0;

		const waitMs = Math.min(TICK_MS, limitMs - silentMs, endsAt - now);
		this.tickAt = now + waitMs;
		return waitMs;
	}

	progress(delta: Delta): void {
		const now = this.clock.now();
		if (this.phase === 'waiting') this.learnFirstToken(now);
		if (this.phase === 'writing') {
			this.longestPauseMs = Math.max(this.longestPauseMs, now - this.silence.since);
		}
		this.phase = delta.type === 'progress' && delta.isThinking ? 'thinking' : 'writing';
		this.silence.since = now;
		this.silence.isOverdue = false;
	}

	/** The call is over. Returns true if the row answered, but is slow for everyone. */
	end(how: 'answered' | 'timedOut' | 'failed'): boolean {
		const { silence, phase, learned } = this;
		const { latency, cooldownMs } = this.limits;
		const now = this.clock.now();
		if (phase === 'over') return this.isSlow;

		if (how === 'answered' && phase === 'waiting') this.learnFirstToken(now);
		else if (how === 'answered') {
			const pauseMs = Math.max(this.longestPauseMs, phase === 'writing' ? now - silence.since : 0);
			if (latency.pause.answered(silence, pauseMs, now, cooldownMs)) this.isSlow = true;
		} else if (how === 'timedOut' && (this.expiry?.isEarlyCut || !this.expiry?.outcome)) {
			learned?.cut(silence, now, cooldownMs);
		}
		latency.firstToken.release(silence);
		latency.pause.release(silence);
		this.phase = 'over';
		return this.isSlow;
	}

	failure(): Failure {
		return this.expiry ?? this.outOfTime();
	}

	/** None applies while the provider says that it is thinking. */
	private get learned() {
		const { firstToken, pause } = this.limits.latency;
		return { waiting: firstToken, writing: pause, thinking: undefined, over: undefined }[
			this.phase
		];
	}

	private learnFirstToken(now: number): void {
		const { latency, scale, cooldownMs } = this.limits;
		const ms = (now - this.silence.since) / scale;
		this.isSlow = latency.firstToken.answered(this.silence, ms, now, cooldownMs);
	}

	private shouldCut(silentMs: number, now: number): boolean {
		const ms = this.phase === 'waiting' ? silentMs / this.limits.scale : silentMs;
		const { learned } = this;
		if (!this.limits.isAdaptive || !learned?.isOverdue(ms)) return false;
		if (silentMs > this.deadline.remainingMs * SHARE_OF_A_CUT) return false;
		return this.isFollowed() && learned.shouldCut(this.silence, ms, now);
	}

	/** Asked only when it matters, since it loads credentials. False until the answer is in. */
	private isFollowed(): boolean {
		if (this.following === 'unasked') {
			this.following = 'unknown';
			const known = (isFollowed: boolean) => (this.following = isFollowed);
			this.limits.isFollowed().then(known, () => known(false));
		}
		return this.following === true;
	}

	private silentTooLong(ms: number): Failure {
		const { limit, isFair } = this.limits.timeout;
		const isFirst = this.phase === 'waiting';
		const which = (isFirst && limit) || 'the Timeout of Silence (timeoutSeconds)';
		return {
			reason: 'timeout',
			message: `The row was silent for ${seconds(ms)}${isFirst ? '' : ' in mid-answer'}, which is ${which}. Raise it if the model needs longer.`,
			...(isFirst && !isFair && { outcome: 'ignored' }),
		};
	}

	private cutEarly(ms: number, now: number): Failure {
		return {
			reason: 'timeout',
			isEarlyCut: true,
			...(this.learned?.mayBeThePrompt(this.silence, now) && { outcome: 'ignored' }),
			message: `The row was silent for ${seconds(ms)}, far longer than it usually is, so the next one was tried. To always wait for the whole timeout, turn off Timeout Adapts (adaptiveTimeout).`,
		};
	}

	private outOfTime(): Failure {
		return {
			reason: 'timeout',
			outcome: 'ignored',
			message:
				'The answer was not finished when the Timeout in Total (totalTimeoutSeconds) ran short. Raise it if the model needs longer.',
		};
	}
}
