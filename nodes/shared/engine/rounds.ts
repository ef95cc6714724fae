import { sleep } from '../base/clock';
import { Contender, type Turn, type Win } from './contender';
import type { Run } from './run';

const BACKOFF_JITTER = 0.2;
/** Clears the end of a rate-limit wait on any clock, and spreads those who waited together. */
const AFTER_REST_MS = { least: 10, jitter: 90 };

async function anyCallable(contenders: Contender[]): Promise<boolean> {
	for (const contender of contenders) if (await contender.isCallable()) return true;
	return false;
}

/** Resolves to the turn that settled the request, or else to the rows worth another round. */
async function playRound(contenders: Contender[]): Promise<Win | 'stop' | Contender[]> {
	const later = [];
	for (const [index, contender] of contenders.entries()) {
		const isFollowed = () => anyCallable(contenders.slice(index + 1));
		const turn = await contender.takeTurn({ isFollowed });
		if (turn === 'later') later.push(contender);
		else if (turn !== 'out') return turn;
	}
	return later;
}

/** So that a short outage of every row does not cost a whole cooldown of 503s. */
async function probeEarly(run: Run, contenders: Contender[]): Promise<Turn> {
	const keys = await Promise.all(contenders.map((contender) => contender.circuitKey()));
	const chosen = await run.breaker.claimEarlyProbe(keys.filter((key) => key !== undefined));
	const contender = chosen === undefined ? undefined : contenders[keys.indexOf(chosen)];
	return contender?.takeTurn({ isFollowed: async () => false, early: true }) ?? 'out';
}

function waitBefore(run: Run, contenders: Contender[], backoffMs: number): number {
	const rests = contenders.map((contender) => contender.restsUntil);
	if (!rests.every((rest) => rest !== undefined)) {
		return backoffMs * (1 + BACKOFF_JITTER * run.random());
	}
	const untilFirstEndsMs = Math.max(0, Math.min(...rests) - run.clock.now());
	return untilFirstEndsMs + AFTER_REST_MS.least + AFTER_REST_MS.jitter * run.random();
}

/** Asks the rows one at a time, round after round, until one answers or nothing is left to try. */
export async function askRows(run: Run): Promise<Win | 'stop' | undefined> {
	const everyone = run.rows.map((row) => new Contender(run, row));
	let round = await playRound(everyone);

	if (Array.isArray(round) && run.log.attempts.length === 0) {
		const turn = await probeEarly(run, everyone);
		if (turn !== 'later' && turn !== 'out') return turn;
		round = everyone.filter((contender) => contender.restsUntil !== undefined);
	}

	for (const backoffMs of run.policy.retryBackoffMs) {
		if (!Array.isArray(round) || round.length === 0) break;
		const waitMs = waitBefore(run, round, backoffMs);
		if (!run.deadline.leavesTimeAfter(waitMs)) break;
		await sleep(waitMs, run);
		run.breaker.outdate();
		round = await playRound(round);
	}
	return Array.isArray(round) ? undefined : round;
}
