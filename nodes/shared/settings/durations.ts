import { LIMITS } from './defaults';
import type { Field } from '../options/field';

const LONGEST_MS = LIMITS.seconds * 1000;
const MOST_ROUNDS = 20;

export const TIMEOUT_SECONDS = { min: 0.01, max: LIMITS.seconds };
export const TIMEOUT_MS = { min: 10, max: LONGEST_MS };
export const WAIT_SECONDS = { min: 0, max: LIMITS.seconds };
export const WINDOW_HOURS = { min: 0, max: 87_600 };
export const THRESHOLD = { min: 1, max: 1_000_000, whole: true };

export function readBackoff(field: Field): number[] | undefined {
	if (typeof field.value === 'string' && /\d,0\d\d/.test(field.value)) {
		field.fail('is ambiguous, as commas separate the waits. Write 1000, not 1,000');
	}
	const waits = field.list()?.map((wait) => wait.number({ min: 0, max: LONGEST_MS }) ?? 0);
	if (waits && waits.length > MOST_ROUNDS) field.fail(`is over the limit of ${MOST_ROUNDS} waits`);
	return waits;
}
