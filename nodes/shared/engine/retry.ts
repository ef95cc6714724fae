import { sleep } from '../base/clock';
import { loadModel, LOOK_AHEAD_MS } from './loadModel';
import { DRILL } from './model';
import type { RowState } from './nextStep';
import type { Run } from './run';
import { tryRow, type Answer, type Position } from './tryRow';

const BACKOFF_JITTER = 0.2;
/** Added to a rate-limit wait: it covers clock skew, and spreads those who waited together. */
const AFTER_WAIT_MS = { least: 10, jitter: 90 };

/** `pending` holds the rows that are worth another round. */
export type Round = Answer | { type: 'abort' } | { type: 'unanswered'; pending: RowState[] };

const isWaiting = (run: Run, { notBefore = -Infinity }: RowState) => run.clock.now() < notBefore;

async function circuitKeyOf(run: Run, { row }: RowState): Promise<string | undefined> {
	const model = await loadModel(run, row, Math.min(LOOK_AHEAD_MS, run.deadline.remainingMs / 10));
	return 'problem' in model || model === DRILL ? undefined : model.circuitKey;
}

async function anyCallable(run: Run, states: RowState[]): Promise<boolean> {
	for (const state of states) {
		const key = isWaiting(run, state) ? undefined : await circuitKeyOf(run, state);
		if (key !== undefined && run.breaker.isCallable(key)) return true;
	}
	return false;
}

/** One pass over the rows, in order. */
async function tryRows(run: Run, states: RowState[], early?: Position['early']): Promise<Round> {
	const pending = [];
	for (const [index, state] of states.entries()) {
		if (isWaiting(run, state)) {
			pending.push(state);
			continue;
		}
		const isFollowed = () => anyCallable(run, states.slice(index + 1));
		const step = await tryRow(run, state, { isFollowed, early });
		if (step.type === 'ok' || step.type === 'abort') return step;
		const waitMs = step.type === 'retry' ? step.waitMs : undefined;
		state.notBefore = waitMs === undefined ? undefined : run.clock.now() + waitMs;
		if (!early) state.rounds += 1;
		if (step.type === 'retry') pending.push(state);
	}
	return { type: 'unanswered', pending };
}

/** Probes before the cooldown ends, so that a short outage of every row costs few 503s. */
async function probeEarly(run: Run, states: RowState[]): Promise<Round> {
	const keys = await Promise.all(states.map((state) => circuitKeyOf(run, state)));
	const chosen = await run.breaker.claimEarlyProbe(keys.filter((key) => key !== undefined));
	const probed = states.filter((_, index) => chosen.includes(keys[index] ?? ''));
	const round = await tryRows(run, probed, true);
	if (round.type !== 'unanswered') return round;
	return { ...round, pending: states.filter(({ notBefore }) => notBefore !== undefined) };
}

/** The backoff of the rows that failed, or if all are rate-limited, the time until the first is free. */
function waitBeforeRound(run: Run, states: RowState[]): number {
	const failed = states.find(({ notBefore }) => notBefore === undefined);
	if (failed) {
		const backoffMs = run.policy.retryBackoffMs[failed.rounds - 1] ?? 0;
		return backoffMs * (1 + BACKOFF_JITTER * run.random());
	}
	const firstFree = Math.min(...states.map(({ notBefore = 0 }) => notBefore));
	const waitMs = Math.max(0, firstFree - run.clock.now());
	return waitMs + AFTER_WAIT_MS.least + AFTER_WAIT_MS.jitter * run.random();
}

/** Asks the rows one at a time, round after round, until one answers or nothing is left to try. */
export async function askRows(run: Run): Promise<Round> {
	const { repairAttempts, retryBackoffMs } = run.policy;
	const states = run.rows.map((row) => ({ row, rounds: 0, repairsLeft: repairAttempts, omit: [] }));
	let round = await tryRows(run, states);
	if (round.type === 'unanswered' && run.log.attempts.length === 0) {
		round = await probeEarly(run, states);
	}

	while (round.type === 'unanswered') {
		const pending = round.pending.filter(({ rounds }) => rounds <= retryBackoffMs.length);
		if (pending.length === 0) break;
		const waitMs = waitBeforeRound(run, pending);
		if (run.deadline.leavesTimeAfter(waitMs)) {
			await sleep(waitMs, run);
			run.breaker.invalidate();
			round = await tryRows(run, pending);
		} else {
			// The backoff is too long, but a rate limit may end sooner.
			const limited = pending.filter(({ notBefore }) => notBefore !== undefined);
			round = { ...round, pending: limited.length < pending.length ? limited : [] };
		}
	}
	return round;
}
