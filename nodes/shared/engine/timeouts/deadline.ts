import type { Clock } from '../../base/clock';
import { seconds } from '../../base/text';
import type { CellStore } from '../store';

/** The share of the remaining time that a row may use while another could still answer. */
export const SHARE_WITH_BACKUP = 2 / 3;
/** The most that a row must leave for those that were cut early, and are to be asked again. */
const MOST_RESERVED = 1 / 2;
/** The least time worth starting a call with. */
const SHORTEST_CALL_MS = 10;

export interface FirstTokenLimit {
	ms: number;
	/** Says which limit this is, unless it is the row's own timeout. */
	name?: string;
	/** False under half the usual timeout; timing out then does not count against the row. */
	isFair: boolean;
}

interface Allowance {
	totalMs: number;
	/** How much of that may be spent waiting for rate limits. */
	patienceMs?: number;
	/** The time already spent waiting for an identical request. It counts against both. */
	waitedMs: number;
}

/** The time that one request has for all its calls and waits. */
export class Deadline {
	readonly startedAt: number;
	private readonly totalMs: number;
	private endsAt: number;
	private patienceLeftMs: number;

	constructor(
		private readonly clock: Clock,
		{ totalMs, patienceMs = Infinity, waitedMs }: Allowance,
	) {
		this.totalMs = totalMs;
		this.startedAt = clock.now() - waitedMs;
		this.endsAt = this.startedAt + totalMs;
		this.patienceLeftMs = patienceMs - waitedMs;
	}

	get remainingMs(): number {
		return this.endsAt - this.clock.now();
	}

	/** The longest wait that still leaves time for a call. Negative if no time is left for one. */
	get longestWaitMs(): number {
		return this.remainingMs - SHORTEST_CALL_MS;
	}

	/** How much longer the request may wait for providers that asked it to. */
	get patienceMs(): number {
		return Math.min(this.longestWaitMs - SHORTEST_CALL_MS, this.patienceLeftMs);
	}

	countWait(waitedMs: number): void {
		this.patienceLeftMs -= waitedMs;
	}

	/** The limit for a step that must leave time for other rows. */
	share(timeoutMs: number): number {
		return Math.min(timeoutMs, this.remainingMs * SHARE_WITH_BACKUP);
	}

	/** `hasBackup` may have to load credentials, so it is asked only when its answer matters. */
	async firstTokenLimit(
		timeoutMs: number,
		hasBackup: () => Promise<boolean>,
		reserveMs: number,
	): Promise<FirstTokenLimit> {
		const isShared = timeoutMs > this.share(timeoutMs) && (await hasBackup());
		const unreserved = 1 - Math.min(MOST_RESERVED, reserveMs / this.remainingMs);
		const share = Math.min(isShared ? SHARE_WITH_BACKUP : 1, unreserved);
		const ms = Math.min(timeoutMs, this.remainingMs * share);
		const isFair = ms >= Math.min(timeoutMs, this.totalMs * share) / 2;
		if (ms === timeoutMs) return { ms, isFair };

		const part = share === SHARE_WITH_BACKUP ? 'two thirds of ' : share < 1 ? 'a share of ' : '';
		const total = `the ${seconds(this.totalMs)} Timeout in Total`;
		return { ms, isFair, name: `${part}what remained of ${total}` };
	}

	/** The store has its own time limit, so a slow one does not take the providers' time. */
	pausingFor(store: CellStore): CellStore {
		return {
			read: (chain, also) => this.pausedFor(store.read(chain, also)),
			update: (cell, next) => this.pausedFor(store.update(cell, next)),
		};
	}

	async pausedFor<T>(work: Promise<T>): Promise<T> {
		const start = this.clock.now();
		const value = await work;
		this.endsAt += this.clock.now() - start;
		return value;
	}
}
