import type { Clock } from '../../base/clock';
import type { Fault } from '../storage';

const LONGEST_BACKOFF_MS = 30_000;
/** A refused connection costs a request nothing, so for this long every request may try. */
const RESTART_MS = 5000;

/** What one process knows of a database: whether it is down, and when to try it again. */
export class Availability {
	/** How many statements it has answered. */
	answers = 0;
	/** Only a write ends an outage, since a read-only database still answers reads. */
	private outage?: { cause: string; until: number };
	private unreachableSince?: number;

	constructor(private readonly clock: Clock) {}

	get isDown(): boolean {
		return this.outage !== undefined;
	}

	/** Time until the next try. */
	get backoffMs(): number {
		return Math.max(0, (this.outage?.until ?? -Infinity) - this.clock.now());
	}

	/** Why it is not tried now, if it is not. */
	get backoffCause(): string | undefined {
		return this.backoffMs > 0 ? this.outage?.cause : undefined;
	}

	answered(): void {
		this.answers += 1;
		this.unreachableSince = undefined;
	}

	wrote(): void {
		this.answered();
		this.outage = undefined;
	}

	/** The longer it has been unreachable, the longer the backoff. */
	failed({ kind, cause }: Fault): void {
		if ((kind !== 'connection' && kind !== 'down') || this.backoffMs > 0) return;
		const now = this.clock.now();
		const lastedMs = kind === 'connection' ? now - (this.unreachableSince ??= now) : Infinity;
		const backoffMs = lastedMs < RESTART_MS ? 0 : Math.min(lastedMs, LONGEST_BACKOFF_MS);
		this.outage = { cause, until: now + backoffMs };
	}
}
