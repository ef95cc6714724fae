import { sleep } from '../base/clock';
import type { Position } from './admit';
import { loadModel, LOOK_AHEAD_MS } from './loadModel';
import { DRILL } from '../chat/model';
import type { RowState } from './nextStep';
import { patienceMs } from './pacing/waitTurn';
import type { Run } from './run';
import { tryRow, type Answer } from './tryRow';

const BACKOFF_JITTER = 0.2;
/** Added to a wait that a provider asked for: it covers clock skew, and spreads the waiters. */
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
		if (isWaiting(run, state) || state.isLastResort || run.budgets.refusalFor(state.row)) continue;
		const key = await circuitKeyOf(run, state);
		if (key !== undefined && run.breaker.isCallable(key)) return true;
	}
	return false;
}

/** One pass over the rows, in order. A row that is deferred goes to the back of the same pass. */
async function tryRows(
	run: Run,
	states: RowState[],
	mode?: Pick<Position, 'early' | 'isQueueing'>,
): Promise<Round> {
	const line = [...states];
	const pending = new Set<RowState>();
	for (let state = line.shift(); state; state = line.shift()) {
		if (isWaiting(run, state) && !mode?.isQueueing) {
			pending.add(state);
			continue;
		}
		const behind = [...line];
		const step = await tryRow(run, state, {
			...mode,
			isFollowed: () => anyCallable(run, behind),
			reserveMs: behind.reduce((ms, one) => ms + (one.isLastResort ? one.row.timeoutMs : 0), 0),
		});
		if (step.type === 'ok' || step.type === 'abort') return step;
		if (step.type === 'defer' && !state.isLastResort) {
			state.isLastResort = true;
			line.push(state);
			continue;
		}
		const waitMs = step.type === 'retry' || step.type === 'wait' ? step.waitMs : undefined;
		state.notBefore = waitMs === undefined ? undefined : run.clock.now() + waitMs;
		state.isPaced = step.type === 'wait';
		if (!mode?.early && !state.isPaced) state.rounds += 1;
		if (step.type === 'retry' || step.type === 'wait') pending.add(state);
	}
	return { type: 'unanswered', pending: states.filter((state) => pending.has(state)) };
}

/** Probes before the cooldown ends, so that a short outage of every row costs few 503s. */
async function probeEarly(run: Run, states: RowState[], pending: RowState[]): Promise<Round> {
	const keys = await Promise.all(states.map((state) => circuitKeyOf(run, state)));
	const chosen = await run.breaker.claimEarlyProbe(keys.filter((key) => key !== undefined));
	const probed = states.filter((_, index) => chosen.includes(keys[index] ?? ''));
	const round = await tryRows(run, probed, { early: true });
	if (round.type !== 'unanswered') return round;
	const isPending = (state: RowState) =>
		probed.includes(state) ? state.notBefore !== undefined : pending.includes(state);
	return { ...round, pending: states.filter(isPending) };
}

/** The backoff of the rows that failed, or if all were told to wait, the time until the first is free. */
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

/** Waits as long as the pending rows need, and then tries them again. */
async function nextRound(run: Run, pending: RowState[]): Promise<Round> {
	const waiting = pending.filter(({ notBefore }) => notBefore !== undefined);
	const [soonest] = waiting.toSorted((a, b) => (a.notBefore ?? 0) - (b.notBefore ?? 0));
	const isOnlyWaiting = waiting.length === pending.length;
	if (isOnlyWaiting && soonest?.isPaced) {
		const round = await tryRows(run, [soonest], { isQueueing: true });
		if (round.type !== 'unanswered') return round;
		const isPending = (state: RowState) => state !== soonest || round.pending.length > 0;
		return { ...round, pending: pending.filter(isPending) };
	}

	const waitMs = waitBeforeRound(run, pending);
	const isTooLongForAPerson =
		run.longestWaitMs !== undefined && isOnlyWaiting && waitMs > patienceMs(run);
	if (!run.deadline.leavesTimeAfter(waitMs) || isTooLongForAPerson) {
		// This wait is too long, but a rate limit may end sooner.
		return { type: 'unanswered', pending: isOnlyWaiting ? [] : waiting };
	}
	await sleep(waitMs, run);
	if (isOnlyWaiting) run.waitedMs += waitMs;
	run.breaker.invalidate();
	return tryRows(run, pending);
}

/** Asks the rows one at a time, round after round, until one answers or nothing is left to try. */
export async function askRows(run: Run): Promise<Round> {
	const { repairAttempts, retryBackoffMs } = run.policy;
	const states = run.rows.map((row) => {
		return { row, rounds: 0, repairsLeft: row.repairAttempts ?? repairAttempts, omit: [] };
	});
	let round = await tryRows(run, states);
	if (round.type === 'unanswered' && run.log.attempts.length === 0) {
		round = await probeEarly(run, states, round.pending);
	}
	while (round.type === 'unanswered') {
		const pending = round.pending.filter(({ rounds }) => rounds <= retryBackoffMs.length);
		if (pending.length === 0) break;
		round = await nextRound(run, pending);
	}
	return round;
}
