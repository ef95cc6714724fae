import { sleep } from '../../base/clock';
import { sumBy } from '../../base/collections';
import { DRILL } from '../../chat/model';
import type { Position } from './admit';
import { askRow, type Answer } from './askRow';
import { loadModel, LOOK_AHEAD_MS } from './loadModel';
import type { Halt } from './nextStep';
import type { Run } from '../run';
import {
	afterRefusal,
	afterSetback,
	firstStates,
	nextMove,
	nextRound,
	probingEarly,
} from './schedule';
import type { RowState } from './schedule';

/** Whether one of these rows could be called now. It loads credentials, so ask only when it matters. */
async function anyCallable(run: Run, states: RowState[]): Promise<boolean> {
	const { request, deps, deadline, budgets, breaker } = run;
	for (const { row, getsFullTimeout } of states) {
		// A row that was already cut for being slow is no reason to cut another.
		if (getsFullTimeout) continue;
		const limitMs = Math.min(LOOK_AHEAD_MS, deadline.remainingMs / 10);
		const model = await loadModel(row, request.policy, limitMs, deps);
		if ('problem' in model || model === DRILL || model.fileProblem?.(request.prompt)) continue;
		const call = { row, url: model.url, prompt: request.prompt };
		if (breaker.isCallable(model.circuitKey) && budgets.allows(call)) return true;
	}
	return false;
}

function positionOf(run: Run, state: RowState, behind: RowState[]): Position {
	const deferred = behind.filter(({ status }) => status.type === 'deferred');
	const reserveMs = sumBy(deferred, ({ row }) => row.timeoutMs);
	return { ...state, reserveMs, hasBackup: () => anyCallable(run, behind) };
}

/** Asks the rows one at a time, until one answers, a failure ends the request, or nothing is left. */
export async function askRows(run: Run): Promise<Answer | Halt | { type: 'unanswered' }> {
	const { request, order, deps, deadline, breaker, log } = run;
	const { retryBackoffMs } = request.policy;
	const situation = () => ({
		retryBackoffMs,
		now: deps.clock.now(),
		leftMs: deadline.longestWaitMs,
		patienceMs: deadline.patienceMs,
		jitter: deps.random(),
	});
	let states = firstStates(order.rows, request.policy.repairAttempts);
	let wasRefused = false;

	for (;;) {
		const move = nextMove(states, situation());
		// Open circuits alone must not end a request that has called nobody.
		if (move.type !== 'call' && log.attempts.length === 0) {
			const names = await breaker.claimEarlyProbes();
			states = probingEarly(states, names);
			if (names.length > 0) continue;
		}
		if (move.type === 'giveUp') return { type: wasRefused ? 'refused' : 'unanswered' };
		if (move.type === 'wait') {
			await sleep(move.ms, deps);
			if (move.isRetryAfter) deadline.countWait(move.ms);
			breaker.invalidate();
			states = nextRound(states, deps.clock.now());
			continue;
		}

		const { state, behind } = move;
		const ending = await askRow(run, state, positionOf(run, state, behind));
		if (ending.type === 'ok' || ending.type === 'brokenOff') return ending;
		if (ending.type === 'refused') {
			wasRefused = true;
			states = afterRefusal(states, state);
		} else {
			states = states.with(states.indexOf(state), afterSetback(state, ending, situation()));
		}
	}
}
