/** No silence under this is ever cut, however fast the row usually is. */
export const FLOOR_MS = 3000;
/** However quick its answers were, a row is allowed this much, times the margin. */
const LEAST_ALLOWED_MS = { trusted: 6000, afterMiss: 2000 };
/** A row is trusted again after so many answers without a miss. */
const ANSWERS_TO_TRUST = 20;
/** The slowest answered silence stays allowed for one to two spans of so many answers. */
const SPAN = 500;
const MOST_SAMPLES = 64;
export const UNUSUAL_FACTOR = 1.5;
/** After so many misses in a row a row counts as hung, and after so many it had an outage. */
export const MISSES = { hung: 2, outage: 4 };
/** A power of two. Of the calls that miss in a row, the 1st, 2nd, 4th, 8th and each 16th get the normal limit. */
const NORMAL_LIMIT_EVERY = 16;
/** Cutting hides how long an answer would have taken, so after so many cuts one call is left uncut. */
export const CUTS_TO_WAIT = { first: 1, whenStuck: 20, most: 80 };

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
	/** Set while those misses show only that this caller does not wait. They then hold for no other. */
	impatientCaller?: string;
	/** Since a call was last left uncut. */
	cuts: number;
	/** How many of them it takes to leave one uncut again. It grows each time that brings no answer. */
	cutsToWait: number;
}

export const NO_SILENCES: Silences = {
	samplesMs: [],
	slowestMs: [0, 0],
	answers: 0,
	missesInARow: 0,
	cuts: 0,
	cutsToWait: CUTS_TO_WAIT.first,
};

/** It narrows as the samples add up: 7.5 for one, 2 for twelve, 1.6 for sixty. Without one it is infinite. */
export const marginFor = (samples: number[]): number => 1.5 + 6 / samples.length;

export const withSample = (samples: number[], ms: number): number[] =>
	[...samples, Math.round(ms)].slice(-MOST_SAMPLES);

export const quantile = (samples: number[], share: number): number =>
	samples.toSorted((a, b) => a - b)[Math.ceil(samples.length * share) - 1] ?? 0;

/** What nine in ten answers needed. */
export const usualMs = ({ samplesMs }: Silences): number => quantile(samplesMs, 0.9);

export const isUnusual = (silences: Silences, ms: number): boolean =>
	ms >= FLOOR_MS && ms >= UNUSUAL_FACTOR * usualMs(silences);

/** The longest silence that the row has lately answered after, or that any healthy row may need. */
export const longestHealthyMs = ({ slowestMs }: Silences): number =>
	Math.max(LEAST_ALLOWED_MS.trusted, ...slowestMs);

export const answersSinceMiss = ({ answers, answersAtMiss = -Infinity }: Silences): number =>
	answers - answersAtMiss;

export function normalLimitMs(silences: Silences): number {
	const isTrusted = answersSinceMiss(silences) >= ANSWERS_TO_TRUST;
	const leastMs = isTrusted ? LEAST_ALLOWED_MS.trusted : LEAST_ALLOWED_MS.afterMiss;
	return Math.max(leastMs, ...silences.slowestMs) * marginFor(silences.samplesMs);
}

export const missesHoldFor = ({ impatientCaller }: Silences, caller: string): boolean =>
	impatientCaller === undefined || impatientCaller === caller;

/** The misses in a row that this caller's next one adds to. All of another caller's stops count as one. */
export const missesBefore = (silences: Silences, caller: string): number =>
	missesHoldFor(silences, caller) ? silences.missesInARow : Math.min(1, silences.missesInARow);

/** Whether the row keeps missing, so that this call gets only what a usual answer needs. */
export function isShortTry(silences: Silences, caller: string): boolean {
	const call = missesBefore(silences, caller) + 1;
	return NORMAL_LIMIT_EVERY % call !== 0 && call % NORMAL_LIMIT_EVERY !== 0;
}

/** A row that answers between its misses may be thinking about those prompts, so that is tried sooner. */
export const cutsToWaitFor = ({ cutsToWait, missesInARow }: Silences): number =>
	Math.max(cutsToWait, missesInARow > 0 ? CUTS_TO_WAIT.whenStuck : 0);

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
		impatientCaller: undefined,
		cuts: wasUncut || wasOutage ? 0 : silences.cuts,
		cutsToWait: wasUncut || wasOutage || isNewSpan ? CUTS_TO_WAIT.first : silences.cutsToWait,
	};
}

export interface Miss {
	/** We cut it early, it had all the time there was, the provider sent an error, or the caller left. */
	ending: 'cut' | 'timedOut' | 'failed' | 'stopped';
	wasUncut: boolean;
	/** Whether no call that began after it has been answered. */
	isInARow: boolean;
	/** Whether it began before the previous miss. Calls that hang together count once. */
	isRepeat: boolean;
	caller: string;
	/** Whether it shows only that its caller does not wait. */
	isImpatience: boolean;
}

export function afterMiss(silences: Silences, miss: Miss): Silences {
	const { ending, wasUncut, isInARow, isRepeat, caller, isImpatience } = miss;
	const missesInARow = missesBefore(silences, caller) + Number(isInARow && !isRepeat);
	const counted = { ...silences, missesInARow, impatientCaller: isImpatience ? caller : undefined };
	if (isImpatience && !wasUncut) return counted;

	const missed = { ...counted, answersAtMiss: silences.answers };
	if (ending !== 'timedOut' && !wasUncut) {
		return { ...missed, cuts: silences.cuts + Number(ending === 'cut' && !isRepeat) };
	}
	// A call that its caller stopped might still have been answered.
	const least = ending === 'stopped' ? 0 : CUTS_TO_WAIT.whenStuck;
	const cutsToWait = Math.min(CUTS_TO_WAIT.most, Math.max(least, 2 * cutsToWaitFor(silences)));
	return { ...missed, cuts: 0, cutsToWait };
}
