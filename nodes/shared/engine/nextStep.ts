import { clip } from '../base/text';
import type { Outcome } from './breaker/trip';
import { textMessage, type Prompt } from './conversation';
import { FAILURES, type Failure, type UnsupportedParam } from './failures';
import type { Row } from './model';
import type { Policy } from './policy';

const LONGEST_QUOTE_IN_REPAIR = 32_000;

/** A row, and what one request has learnt about it. */
export interface RowState {
	row: Row;
	/** The rounds that it has taken part in. Waiting out a rate limit is not taking part. */
	rounds: number;
	repairsLeft: number;
	omit: UnsupportedParam[];
	/** When its rate-limit wait ends, on the run's clock. */
	notBefore?: number;
}

/** What to do with a row that gave no answer. */
export type Step =
	| { type: 'resend'; without: UnsupportedParam }
	| { type: 'repair' }
	/** In a later round, and not before `waitMs` has passed. */
	| { type: 'retry'; waitMs?: number }
	| { type: 'drop' }
	| { type: 'abort' };

/** What a failure says about the row, for its circuit. */
export function outcomeOf(failure: Failure, policy: Policy): Outcome {
	const { reason, waitMs = policy.rateLimitCooldownMs } = failure;
	const type = failure.outcome ?? FAILURES[reason].outcome;
	if (type === 'rateLimited') return { type, waitMs };
	return type === 'failure' ? { type, cause: reason } : { type };
}

export function nextStep(failure: Failure, state: RowState, policy: Policy): Step {
	const { reason, unsupported } = failure;
	if (unsupported && !state.omit.some(({ param }) => param === unsupported.param)) {
		return { type: 'resend', without: unsupported };
	}
	if (reason === 'refusal' && policy.onRefusal === 'stop') return { type: 'abort' };
	const outcome = outcomeOf(failure, policy);
	if (outcome.type === 'rateLimited') return { type: 'retry', waitMs: outcome.waitMs };

	const { retry } = FAILURES[reason];
	if (retry === 'repair' && state.repairsLeft > 0) return { type: 'repair' };
	return { type: retry === 'later' ? 'retry' : 'drop' };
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
