import type { Availability } from './availability';

const SHORTEST_WAIT_MS = 250;
/** A database that no request uses, such as one with a password since corrected, is given up on. */
const GIVE_UP_AFTER_MS = 3_600_000;

/** A timer that tries a failed write again after the database's backoff. It keeps no process alive. */
export class Retry {
	private timer?: NodeJS.Timeout;
	private waitedMs = 0;

	constructor(
		private readonly availability: Availability,
		private readonly write: () => unknown,
	) {}

	/** Call when there is something new to write. */
	renew(): void {
		this.waitedMs = 0;
	}

	schedule(): void {
		if (this.timer || this.waitedMs > GIVE_UP_AFTER_MS) return;
		const waitMs = Math.max(SHORTEST_WAIT_MS, this.availability.backoffMs);
		this.waitedMs += waitMs;
		this.timer = setTimeout(() => {
			this.timer = undefined;
			if (this.availability.backoffMs > 0) this.schedule();
			else this.write();
		}, waitMs).unref();
	}

	stop(): void {
		this.waitedMs = Infinity;
		clearTimeout(this.timer);
		this.timer = undefined;
	}
}
