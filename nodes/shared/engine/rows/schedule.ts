import type { Row } from '../../chat/model';
import type { Corrections, Setback } from './nextStep';

const BACKOFF_JITTER = 0.2;
/** Added to a wait that a provider asked for: it covers clock skew, and spreads the waiters. */
const AFTER_WAIT_MS = { least: 10, jitter: 90 };

/** When a row is to be asked next, within one request. */
type RowStatus =
	/** In this round, in its place. */
	| { type: 'ready' }
	/** In this round, once all the others have failed. */
	| { type: 'deferred' }
	/** In the next round. */
	| { type: 'failed' }
	/** In a round after `until`. For a `limited` row, the request may also queue. */
	| { type: 'backoff' | 'limited'; until: number }
	| { type: 'done' };

export interface RowState {
	row: Row;
	status: RowStatus;
	/** The rounds that it has failed in. Waiting for a rate limit uses none. */
	failedRounds: number;
	/** True once it has been deferred: from then on, no learned limit cuts it. */
	getsFullTimeout: boolean;
	/** Kept for `askRow`. The schedule does not read it. */
	corrections: Corrections;
}

type Move =
	/** `behind` are the rows still to come in this round. With nothing else left, a request may `queue`. */
	| { type: 'call' | 'queue'; state: RowState; behind: RowState[] }
	/** The next round begins after this wait. `isRetryAfter` if a provider named it. */
	| { type: 'wait'; ms: number; isRetryAfter: boolean }
	| { type: 'giveUp' };

interface Situation {
	now: number;
	/** The longest wait that still leaves time for a call. */
	leftMs: number;
	/** The same, for a wait that a provider asked for. */
	patienceMs: number;
	retryBackoffMs: readonly number[];
	/** From 0 to 1. */
	jitter: number;
}

export const firstStates = (rows: Row[], repairAttempts: number): RowState[] =>
	rows.map((row) => ({
		row,
		status: { type: 'ready' },
		failedRounds: 0,
		getsFullTimeout: false,
		corrections: { repairsLeft: row.repairAttempts ?? repairAttempts, omit: [] },
	}));

const having = (states: RowState[], ...types: Array<RowStatus['type']>) =>
	states.filter(({ status }) => types.includes(status.type));

const untilOf = ({ status }: RowState) => ('until' in status ? status.until : Infinity);

/** What a request does next. */
export function nextMove(states: RowState[], situation: Situation): Move {
	const { now, leftMs, patienceMs, retryBackoffMs, jitter } = situation;
	const [state, ...behind] = [...having(states, 'ready'), ...having(states, 'deferred')];
	if (state) return { type: 'call', state, behind };

	const [failed] = having(states, 'failed');
	if (failed) {
		const ms = (retryBackoffMs[failed.failedRounds - 1] ?? 0) * (1 + BACKOFF_JITTER * jitter);
		if (ms <= leftMs) return { type: 'wait', ms, isRetryAfter: false };
	}

	const [soonest] = having(states, 'backoff', 'limited').sort((a, b) => untilOf(a) - untilOf(b));
	if (!soonest) return { type: 'giveUp' };
	if (soonest.status.type === 'limited') return { type: 'queue', state: soonest, behind: [] };
	const ms =
		Math.max(0, untilOf(soonest) - now) + AFTER_WAIT_MS.least + AFTER_WAIT_MS.jitter * jitter;
	return ms <= patienceMs ? { type: 'wait', ms, isRetryAfter: true } : { type: 'giveUp' };
}

export function afterSetback(
	state: RowState,
	setback: Setback,
	{ now, retryBackoffMs }: Pick<Situation, 'now' | 'retryBackoffMs'>,
): RowState {
	const done: RowState = { ...state, status: { type: 'done' } };
	switch (setback.type) {
		case 'drop':
			return done;
		case 'defer':
			if (state.getsFullTimeout) return done;
			return { ...state, status: { type: 'deferred' }, getsFullTimeout: true };
		case 'rateLimited':
			return { ...state, status: { type: 'limited', until: now + setback.waitMs } };
		case 'retry': {
			if (state.failedRounds >= retryBackoffMs.length) return done;
			const { waitMs } = setback;
			const status: RowStatus =
				waitMs === undefined ? { type: 'failed' } : { type: 'backoff', until: now + waitMs };
			return { ...state, status, failedRounds: state.failedRounds + 1 };
		}
	}
}

/** A final refusal spares the earlier rows that were deferred: they would have answered first. */
export const afterRefusal = (states: RowState[], refusing: RowState): RowState[] =>
	having(states.slice(0, states.indexOf(refusing)), 'deferred');

export const madeReady = (states: RowState[], isDue: (state: RowState) => boolean): RowState[] =>
	states.map((state) => (isDue(state) ? { ...state, status: { type: 'ready' } } : state));

/** A new round takes the rows that failed, and those whose wait is over. */
export const nextRound = (states: RowState[], now: number): RowState[] =>
	madeReady(states, (state) => state.status.type === 'failed' || untilOf(state) <= now);
