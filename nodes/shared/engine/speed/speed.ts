import { digest } from '../../base/digest';
import type { Prompt } from '../../chat/conversation';
import type { Row } from '../../chat/model';
import type { Policy } from '../policy';
import {
	answersSinceMiss,
	isUnusual,
	marginFor,
	missesHoldFor,
	NO_SILENCES,
	quantile,
	withSample,
	type Silences,
} from './silences';

/** Under this many characters, a prompt's size hardly delays the first token. */
const SMALL_PROMPT = 16_000;
const SIZE_SMOOTHING = 0.05;
/** No server unloads a model sooner than this. The slack is for a schedule that fires a little late. */
const IDLE = { leastMs: 60_000, slack: 1.1 };
/** With so many sets of parameters, callers choose their own, and one more is nothing new. */
const MOST_TUNINGS = 16;
/** A row crawls at this multiple of its median pace, times the margin, but never at 20 words a second. */
const CRAWL = { factor: 4, leastMs: 50 };
/** After so many crawls in a row, that is the row's new pace. */
const CRAWLS_TO_ACCEPT = 40;
/** After a stall in mid-answer, a row is likely to stall again for so many answers. */
const ANSWERS_AFTER_STALL = 5;

/** What is known of a row's speed. Stored as JSON, so a later release must still read it. Times are epoch ms. */
export interface Speed {
	firstToken: Silences;
	/** The longest pause within each answer. */
	pause: Silences;
	/** The time for one word, in each of the latest answers. */
	pacesMs: number[];
	crawlsInARow: number;
	/** Of a prompt, in characters. */
	usualSize: number;
	/** When the latest call that got a first token began. */
	usedAt?: number;
	/** The longest that the row has been idle, and then answered as promptly as ever. */
	longestIdleMs: number;
	/** The sets of parameters that it has answered with. */
	tunings: string[];
	changedAt: number;
	/** The name under which other chains find this model's speed. */
	modelKey?: string;
}

/** What is known of a call before it begins. */
export interface CallFacts {
	/** On the store's clock. */
	at: number;
	size: number;
	/** A short hash of its parameters. */
	tuning: string;
	timeoutMs: number;
	/** A short hash of its caller's scope. Only a slow call needs it. */
	caller: () => string;
}

export const UNKNOWN_SPEED: Speed = {
	firstToken: NO_SILENCES,
	pause: NO_SILENCES,
	pacesMs: [],
	crawlsInARow: 0,
	usualSize: 0,
	longestIdleMs: 0,
	tunings: [],
	changedAt: 0,
};

function sizeOf({ system, messages }: Prompt): number {
	let size = system.length;
	for (const { parts } of messages) {
		for (const part of parts) {
			if (part.type === 'text') size += part.text.length;
			else if (part.type === 'toolResult') size += part.output.length;
			else if (part.type === 'file') size += SMALL_PROMPT + part.base64.length / 10;
			else if (part.type === 'imageUrl') size += 2 * SMALL_PROMPT;
		}
	}
	return size;
}

export const callerOf = ({ cacheScope }: Policy): string => digest([cacheScope]).slice(0, 8);

export function factsOf(
	{ tuning, timeoutMs }: Row,
	prompt: Prompt,
	policy: Policy,
	at: number,
): CallFacts {
	const effort = prompt.params?.reasoningEffort;
	const asked = effort ? [tuning, effort] : tuning;
	return {
		at,
		size: sizeOf(prompt),
		tuning: asked ? digest(asked).slice(0, 8) : '',
		timeoutMs,
		caller: () => callerOf(policy),
	};
}

/** How many times longer than usual a prompt of this size may take to its first token. */
export const scaleFor = ({ usualSize }: Speed, size: number): number =>
	Math.max(1, size / Math.max(SMALL_PROMPT, usualSize));

/**
 * Whether the samples may not hold for this call. After a longer idle time than ever, a local model
 * may have to load, and with new parameters a model may think.
 */
export function isUnfamiliar(speed: Speed, { at, tuning }: CallFacts): boolean {
	const { usedAt, longestIdleMs, tunings, firstToken } = speed;
	const hasMissed = firstToken.missesInARow > 0 && firstToken.impatientCaller === undefined;
	if (usedAt === undefined || hasMissed) return false;
	return isNew(tuning, tunings) || at - usedAt > Math.max(IDLE.leastMs, longestIdleMs * IDLE.slack);
}

const isNew = (tuning: string, known: string[]): boolean =>
	known.length < MOST_TUNINGS && !known.includes(tuning);

/** Notes the circumstances of a call whose first token came after `ms`. */
export function afterUse(speed: Speed, call: CallFacts, ms: number): Speed {
	const { usualSize, longestIdleMs, tunings, usedAt = call.at } = speed;
	// Capped, so that one giant prompt does not become the usual one.
	const size = Math.min(call.size, 4 * Math.max(SMALL_PROMPT, usualSize));
	const idleMs = isUnusual(speed.firstToken, ms) ? 0 : call.at - usedAt;
	return {
		...speed,
		usualSize: Math.round(usualSize + SIZE_SMOOTHING * (size - usualSize)),
		usedAt: call.at,
		tunings: isNew(call.tuning, tunings) ? [...tunings, call.tuning] : tunings,
		longestIdleMs: Math.max(longestIdleMs, idleMs),
	};
}

export const mayStall = ({ pause }: Speed, policy: Policy): boolean =>
	(pause.missesInARow > 0 && missesHoldFor(pause, callerOf(policy))) ||
	answersSinceMiss(pause) < ANSWERS_AFTER_STALL;

export function isCrawl({ pacesMs }: Speed, paceMs: number): boolean {
	if (pacesMs.length === 0 || paceMs < CRAWL.leastMs) return false;
	return paceMs > quantile(pacesMs, 0.5) * CRAWL.factor * marginFor(pacesMs);
}

export const afterPace = (speed: Speed, paceMs: number): Speed => ({
	...speed,
	pacesMs: withSample(speed.pacesMs, paceMs),
	crawlsInARow: 0,
});

export function afterCrawl(speed: Speed): Speed {
	const crawlsInARow = speed.crawlsInARow + 1;
	return { ...speed, crawlsInARow, ...(crawlsInARow >= CRAWLS_TO_ACCEPT && { pacesMs: [] }) };
}

/** Takes the samples that another chain has of the same model, and keeps this chain's own misses. */
export function borrowing(own: Speed, other: Speed): Speed {
	const hasAnsweredSince = other.usedAt !== own.usedAt;
	const borrow = (mine: Silences, { samplesMs, slowestMs }: Silences): Silences => ({
		...mine,
		samplesMs,
		slowestMs,
		missesInARow: hasAnsweredSince ? 0 : mine.missesInARow,
	});
	return {
		...other,
		firstToken: borrow(own.firstToken, other.firstToken),
		pause: borrow(own.pause, other.pause),
		crawlsInARow: own.crawlsInARow,
		changedAt: own.changedAt,
	};
}
