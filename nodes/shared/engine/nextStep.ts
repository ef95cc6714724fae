import { clip } from '../base/text';
import { outcomeOf } from './breaker/blame';
import { textMessage, type Prompt } from '../chat/conversation';
import { FAILURES, type Failure, type UnsupportedParam } from '../chat/failures';
import type { Row } from '../chat/model';
import type { Policy } from './policy';

const LONGEST_QUOTE_IN_REPAIR = 32_000;

/** A row, and what one request has learnt about it. */
export interface RowState {
	row: Row;
	/** The rounds that it has taken part in. Waiting out a rate limit is not taking part. */
	rounds: number;
	repairsLeft: number;
	omit: UnsupportedParam[];
	/** A repair that is due, in place of the request's own prompt. */
	prompt?: Prompt;
	/** When the wait that its provider asked for ends, on the run's clock. */
	notBefore?: number;
	/** Whether that wait is for a turn in the row's queue. */
	isPaced?: boolean;
	/** Whether it has been deferred, and is now asked with its whole timeout. */
	isLastResort?: boolean;
}

/** What to do with a row that gave no answer. */
export type Step =
	| { type: 'resend'; without: UnsupportedParam }
	| { type: 'repair' }
	/** Ask it again in this round, if all the others fail. */
	| { type: 'defer' }
	/** Ask it again in a later round, and not before `waitMs` has passed. */
	| { type: 'retry'; waitMs?: number }
	/** The same, for a rate limit. */
	| { type: 'wait'; waitMs: number }
	| { type: 'drop' }
	| { type: 'abort' };

/** The failures after which another row may go on from text that a person has seen. */
const CONTINUABLE = ['network_error', 'server_error', 'timeout', 'rate_limited', 'truncated'];

export function nextStep(
	failure: Failure,
	state: RowState,
	policy: Policy,
	hasShownText: boolean,
): Step {
	const { reason, unsupported, waitMs } = failure;
	if (hasShownText && !CONTINUABLE.includes(reason)) return { type: 'abort' };
	if (unsupported && !state.omit.some(({ param }) => param === unsupported.param)) {
		return { type: 'resend', without: unsupported };
	}
	if (reason === 'refusal' && policy.onRefusal === 'stop') return { type: 'abort' };
	if (failure.isEarlyCut) return { type: 'defer' };
	const outcome = outcomeOf(failure, policy);
	if (outcome.type === 'rateLimited') return { type: 'wait', waitMs: outcome.waitMs };

	const { retry } = FAILURES[reason];
	if (retry === 'repair' && state.repairsLeft > 0) return { type: 'repair' };
	return retry === 'later' ? { type: 'retry', waitMs } : { type: 'drop' };
}

/** The prompt, followed by the rejected answer and what was wrong with it. */
export function repairPrompt(prompt: Prompt, text: string, failure: Failure): Prompt {
	const turns = [
		// Providers refuse an empty turn, and some refuse a user's turn straight after a tool's.
		textMessage('assistant', clip(text, LONGEST_QUOTE_IN_REPAIR).trim() || '(no text)'),
		textMessage(
			'user',
			`That reply cannot be used. ${failure.correction ?? failure.message} Answer again in full, without remarking on this.`,
		),
	];
	return { ...prompt, messages: [...prompt.messages, ...turns] };
}
