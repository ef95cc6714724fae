import { clip } from '../../base/text';
import { evidenceOf } from '../breaker/evidence';
import { textMessage, type Prompt } from '../../chat/conversation';
import { FAILURES, type Failure, type UnsupportedParam } from '../../chat/failures';
import type { Policy } from '../policy';

/** How asking a row ended, if it gave no answer. */
export type Setback =
	| { type: 'defer' }
	/** Ask it again in a later round, and not before `waitMs` has passed. */
	| { type: 'retry'; waitMs?: number }
	| { type: 'rateLimited'; waitMs: number }
	| { type: 'drop' };

const LONGEST_QUOTE_IN_REPAIR = 32_000;

/** How one request has changed what it sends to a row. */
export interface Corrections {
	repairsLeft: number;
	/** The optional parameters that the row has refused. */
	omit: UnsupportedParam[];
	/** A repair that is due, in place of the request's own prompt. */
	repair?: Prompt;
}

/** Ends the request: shown text cannot be gone on from, or a refusal is final under `onRefusal: stop`. */
export type Halt = { type: 'brokenOff' } | { type: 'refused' };

/** What to do after a failed call: call the same row again at once, move on, or end the request. */
type Step = { type: 'resend'; without: UnsupportedParam } | { type: 'repair' } | Setback | Halt;

/** The failures after which another row may go on from text that a person has seen. */
const CONTINUABLE = ['network_error', 'server_error', 'timeout', 'rate_limited', 'truncated'];

export function nextStep(
	failure: Failure,
	{ omit, repairsLeft }: Corrections,
	policy: Policy,
	hasShownText: boolean,
): Step {
	const { reason, unsupported, waitMs } = failure;
	if (hasShownText && !CONTINUABLE.includes(reason)) return { type: 'brokenOff' };
	if (unsupported && !omit.some(({ param }) => param === unsupported.param)) {
		return { type: 'resend', without: unsupported };
	}
	if (reason === 'refusal' && policy.onRefusal === 'stop') return { type: 'refused' };
	if (failure.isEarlyCut) return { type: 'defer' };
	const evidence = evidenceOf(failure, policy);
	if (evidence.type === 'rateLimited') return evidence;

	const retry = failure.retry ?? FAILURES[reason].retry;
	if (retry === 'repair' && repairsLeft > 0) return { type: 'repair' };
	return retry === 'later' ? { type: 'retry', waitMs } : { type: 'drop' };
}

/** The prompt, followed by the rejected answer and what was wrong with it. */
export function repairPrompt(prompt: Prompt, text: string, failure: Failure): Prompt {
	const added = [
		// Providers refuse an empty message, and some refuse a user's message straight after a tool's.
		textMessage('assistant', clip(text, LONGEST_QUOTE_IN_REPAIR).trim() || '(no text)'),
		textMessage(
			'user',
			`That reply cannot be used. ${failure.correction ?? failure.message} Answer again in full, without remarking on this.`,
		),
	];
	return { ...prompt, messages: [...prompt.messages, ...added] };
}
