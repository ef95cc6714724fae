import { systemClock } from '../../base/clock';

const SMALLEST_JUMP_MS = 60_000;
const TRUST_AFTER_MS = 3_600_000;

/**
 * The time by which old data is deleted. It follows a clock that jumps ahead only an hour later,
 * so that a date that is wrong for a moment does not delete the log and the day's spend.
 */
export class SweepClock {
	private offsetMs = Date.now() - systemClock.now();
	private jumpedAt?: number;

	now(): number {
		const [wall, steady] = [Date.now(), systemClock.now()];
		if (wall - steady > this.offsetMs + SMALLEST_JUMP_MS) {
			this.jumpedAt ??= steady;
			if (steady - this.jumpedAt < TRUST_AFTER_MS) return steady + this.offsetMs;
		}
		this.jumpedAt = undefined;
		this.offsetMs = wall - steady;
		return wall;
	}
}
