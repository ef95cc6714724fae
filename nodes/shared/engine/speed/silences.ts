/** No silence under this is ever cut, however fast the row usually is. */
export const FLOOR_MS = 3000;
/** However quick its answers were, a row is allowed this much, times the margin. */
const LEAST_ALLOWED_MS = { trusted: 6000, afterMiss: 2000 };
/** A row is trusted again after so many answers without a miss. */
const ANSWERS_TO_TRUST = 20;
/** The slowest answered silence stays allowed for one to two spans of so many answers. */
const SPAN = 500;
const MOST_SAMPLES = 64;
const UNUSUAL_FACTOR = 1.5;
/** After so many misses in a row a row counts as hung, and after so many it had an outage. */
const MISSES = { hung: 2, outage: 4 };
/** While a row is hung, one call in so many gets the normal limit. */
const NORMAL_LIMIT_EVERY = 4;
/** Cutting hides how long an answer would have taken, so after so many cuts one call is left uncut. */
const UNCUT_CALL_EVERY = 20;

/**
 * What is known of one kind of a row's silences: before its first token, or in mid-answer. A miss is
 * a silence that was longer than usual and ended without an answer.
 */
export interface Silences {
	/** The latest that ended in an answer, oldest first. */
	samplesMs: number[];
	/** The longest of this span, and of the one before. */
	slowestMs: [number, number];
	answers: number;
	/** What `answers` was at the latest miss. */
	answersAtMiss?: number;
	missesInARow: number;
	/** Since a call was last left uncut. */
	cuts: number;
	/** Whether a call has lately had its whole timeout, and still gave no answer. */
	waitedInVain: boolean;
}

export const NO_SILENCES: Silences = {
	samplesMs: [],
	slowestMs: [0, 0],
	answers: 0,
	missesInARow: 0,
	cuts: 0,
	waitedInVain: false,
};

/** It narrows as the samples add up: 7.5 for one, 2 for twelve, 1.6 for sixty. */
export const marginFor = (samples: number[]): number => 1.5 + 6 / samples.length;

export const withSample = (samples: number[], ms: number): number[] =>
	[...samples, Math.round(ms)].slice(-MOST_SAMPLES);

export const quantile = (samples: number[], share: number): number =>
	samples.toSorted((a, b) => a - b)[Math.ceil(samples.length * share) - 1] ?? 0;

/** What nine in ten answers needed, times `factor`. */
function usualMs({ samplesMs }: Silences, factor: number): number {
	if (samplesMs.length === 0) return LEAST_ALLOWED_MS.trusted;
	return Math.max(FLOOR_MS, factor * quantile(samplesMs, 0.9));
}

export const isUnusual = (silences: Silences, ms: number): boolean =>
	ms >= FLOOR_MS && ms >= usualMs(silences, UNUSUAL_FACTOR);

/** How long the next silence may last. `isStuck` says that many calls hang at this moment. */
export function limitMs(silences: Silences, timeoutMs: number, isStuck: boolean): number {
	const { samplesMs, slowestMs, answers, answersAtMiss = -Infinity, missesInARow } = silences;
	if (isStuck) return usualMs(silences, UNUSUAL_FACTOR);
	if (missesInARow >= MISSES.hung && (missesInARow + 1) % NORMAL_LIMIT_EVERY !== 0) {
		return Math.min(usualMs(silences, 1), timeoutMs / 2);
	}
	const isTrusted = answers - answersAtMiss >= ANSWERS_TO_TRUST;
	const leastMs = isTrusted ? LEAST_ALLOWED_MS.trusted : LEAST_ALLOWED_MS.afterMiss;
	return Math.max(leastMs, ...slowestMs) * marginFor(samplesMs);
}

/** A row that answers between its misses may be thinking about those prompts, so that is tried at once. */
export function isUncutCallDue({ cuts, missesInARow, waitedInVain }: Silences): boolean {
	const mayBeThinking = missesInARow === 0 && !waitedInVain;
	return cuts >= (mayBeThinking ? 1 : UNCUT_CALL_EVERY);
}

export function afterAnswer(silences: Silences, ms: number, wasUncut: boolean): Silences {
	const { samplesMs, slowestMs, missesInARow } = silences;
	const answers = silences.answers + 1;
	const isNewSpan = answers % SPAN === 0;
	const [current, previous] = isNewSpan ? [0, slowestMs[0]] : slowestMs;
	const wasOutage = missesInARow >= MISSES.outage;
	// The row was not down but has become slower, so its old samples no longer hold.
	const isNewNormal = wasOutage && isUnusual(silences, ms);
	return {
		...silences,
		samplesMs: withSample(isNewNormal ? [] : samplesMs, ms),
		slowestMs: [Math.max(current, Math.round(ms)), previous],
		answers,
		missesInARow: 0,
		cuts: wasUncut || wasOutage ? 0 : silences.cuts,
		waitedInVain: silences.waitedInVain && !(wasUncut || wasOutage || isNewSpan),
	};
}

export interface Miss {
	/** We cut it early, we gave it all the time there was, or the provider ended it with an error. */
	ending: 'cut' | 'waitedOut' | 'error';
	/** Whether no call that began after it has been answered. */
	isInARow: boolean;
	/** Whether it began before the previous miss. Calls that hang together count once. */
	isRepeat: boolean;
}

export function afterMiss(silences: Silences, { ending, isInARow, isRepeat }: Miss): Silences {
	const { answers, missesInARow, cuts } = silences;
	return {
		...silences,
		answersAtMiss: answers,
		missesInARow: isInARow && !isRepeat ? missesInARow + 1 : missesInARow,
		cuts: ending === 'cut' && !isRepeat ? cuts + 1 : cuts,
		...(ending === 'waitedOut' && { cuts: 0, waitedInVain: true }),
	};
}
