const TICK_MS = 200;

/**
 * A limit for `within` that counts ticks of a timer, not the clock. While our own process stands
 * still it can read no answer, and that is not the database's fault.
 */
export class Countdown {
	constructor(public leftMs: number) {}

	readonly tick = (): number => {
		const stepMs = Math.min(TICK_MS, this.leftMs);
		this.leftMs -= stepMs;
		return stepMs;
	};
}
