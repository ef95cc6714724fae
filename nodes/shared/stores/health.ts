import type { Clock } from '../base/clock';
import type { Fault } from './storage';

const LEAVE_ALONE_MS = 30_000;
/** A refused connection costs a request nothing, so for this long every request may try. */
const RESTART_MS = 5000;

/** What one process knows of a database: whether it is out, and when to try it again. */
export class Health {
	/** How many statements it has answered. */
	answers = 0;
	/** Only a write ends an outage, since a read-only database still answers reads. */
	private outage?: { cause: string; until: number };
	private unreachableSince?: number;

	constructor(private readonly clock: Clock) {}

	get isOut(): boolean {
		return this.outage !== undefined;
	}

	/** How much longer it is left alone. */
	get restMs(): number {
		return Math.max(0, (this.outage?.until ?? -Infinity) - this.clock.now());
	}

	/** Why it is left alone, if it is. */
	get restCause(): string | undefined {
		return this.restMs > 0 ? this.outage?.cause : undefined;
	}

	answered(): void {
		this.answers += 1;
		this.unreachableSince = undefined;
	}

	wrote(): void {
		this.answered();
		this.outage = undefined;
	}

	/** The longer it has been unreachable, the longer it is left alone. */
	failed({ kind, cause }: Fault): void {
		if (kind === 'data' || kind === 'busy' || this.restMs > 0) return;
		const now = this.clock.now();
		const lastedMs = kind === 'connection' ? now - (this.unreachableSince ??= now) : Infinity;
		const restMs = lastedMs < RESTART_MS ? 0 : Math.min(lastedMs, LEAVE_ALONE_MS);
		this.outage = { cause, until: now + restMs };
	}
}
