import { sleep } from '../../base/clock';
import { askRow, type Answer } from './askRow';
import type { Halt } from './nextStep';
import type { Run } from '../run';
import {
	afterRefusal,
	afterSetback,
	firstStates,
	nextMove,
	nextRound,
	madeReady,
} from './schedule';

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
			const names = await breaker.claimEarlyProbes(run.cache.promptHash);
			states = madeReady(states, ({ row }) => names.includes(row.name));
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
		const ending = await askRow(run, state, behind);
		if (ending.type === 'ok' || ending.type === 'brokenOff') return ending;
		if (ending.type === 'refused') {
			wasRefused = true;
			states = afterRefusal(states, state);
		} else {
			states = states.with(states.indexOf(state), afterSetback(state, ending, situation()));
		}
	}
}
