import { SHORTEST_CALL_MS } from '../timeouts/deadline';
import type { Row } from '../../chat/model';
import type { Run } from '../run';
import type { Pacer, Turn } from './pacer';
import { countCall } from './perMinute';

/** How much longer this request may wait for providers that asked it to. */
export function patienceMs({ deadline, longestWaitMs = Infinity, waitedMs }: Run): number {
	const leftMs = deadline.remainingMs - SHORTEST_CALL_MS * 2;
	return Math.min(leftMs, longestWaitMs - waitedMs);
}

/**
 * A turn to call a row, or undefined if it is more than `limitMs` away. Where nothing else is left,
 * an estimate of ours does not stop a call: only the provider's word or the owner's limit does.
 */
export async function waitTurn(
	run: Run,
	{ row, circuitKey, pacer }: { row: Row; circuitKey: string; pacer: Pacer },
	limitMs: number,
	isLastChance: boolean,
): Promise<Turn | undefined> {
	const { clock, deadline, store, policy } = run;
	const until = clock.now() + limitMs;
	for (;;) {
		const [before, { waitMs }] = [clock.now(), pacer];
		let turn = waitMs === 0 ? pacer.take() : undefined;
		// The queue may hold younger requests, so only a hold shows that waiting is hopeless.
		if (!turn && before + (isLastChance ? pacer.heldMs : waitMs) < until) {
			turn = await pacer.wait(run.startedAt, until - before, run);
			run.waitedMs += clock.now() - before;
			run.breaker.invalidate();
		}
		if (!turn && isLastChance && pacer.heldMs === 0) turn = pacer.take();
		if (!turn || row.requestsPerMinute === undefined) return turn;

		const counting = countCall(store, policy.chainName, circuitKey, row.requestsPerMinute);
		const holdMs = await deadline.pausedFor(counting);
		if (holdMs === 0) return turn;
		pacer.giveBack();
		pacer.hold(holdMs);
	}
}
