import type { Clock } from '../../base/clock';
import type { CellStore } from '../store';

/** The share of the remaining time that a row may use while another could still answer. */
export const SHARE_WITH_BACKUP = 2 / 3;
/** The least time worth starting a call with. */
const SHORTEST_CALL_MS = 10;

/** The time that one request has for all its calls and waits. Of that, its patience is for rate limits. */
export class Deadline {
	readonly startedAt: number;
	private endsAt: number;

	constructor(
		private readonly clock: Clock,
		readonly totalMs: number,
		private patienceLeftMs = Infinity,
	) {
		this.startedAt = clock.now();
		this.endsAt = this.startedAt + totalMs;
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
