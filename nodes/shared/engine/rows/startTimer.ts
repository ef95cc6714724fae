import type { Run } from '../run';

import { factsOf } from '../speed/speed';
import { SpeedWatch } from '../speed/speedWatch';
import { CallTimer } from '../timeouts/callTimer';
import type { PlannedCall } from './admit';

/**
 * The time limits of a call that is about to begin. One whose text was shown is never cut early,
 * since no row may be able to go on from it. So the text of a row that may stall is held back.
 */
export async function startTimer(
	{ request, deps, store, snapshot, deadline, breaker, speeds, output }: Run,
	{ row, model, prompt, memory: { speed }, hasBackup, reserveMs, getsFullTimeout }: PlannedCall,
): Promise<{ timer: CallTimer; holdsBack: boolean }> {
	const { policy, onText } = request;
	speeds.add(speed);
	speed.adopt(snapshot.cells);
	if (!speed.hasAnswered && model.server) await speed.borrow(store, model.server, row.model);

	const isAdaptive = policy.adaptiveTimeout && !getsFullTimeout;
	const watch = new SpeedWatch(speed, deps.clock, factsOf(row, prompt, policy, breaker.now));
	const holdsBack = isAdaptive && onText !== undefined && watch.mayStall && (await hasBackup());
	const timer = new CallTimer(deps.clock, {
		firstToken: await deadline.firstTokenLimit(row.timeoutMs, hasBackup, reserveMs),
		availableMs: deadline.remainingMs,
		timeoutMs: row.timeoutMs,
		hasBackup,
		watch,
		mayCut: () => isAdaptive && !output.hasForwarded,
	});
	return { timer, holdsBack };
}
