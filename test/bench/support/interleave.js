const { randomInt } = require('node:crypto');
const { setTimeout: sleep } = require('node:timers/promises');

/** Two equal costs never measure quite the same. */
const NOISE_RATIO = 1.1;

function shuffled(list) {
	const rest = [...list];
	return list.map(() => rest.splice(randomInt(rest.length), 1)[0]);
}

function figuresOf(samplesMs) {
	const sorted = samplesMs.toSorted((a, b) => a - b);
	const at = (share) => sorted[Math.round((sorted.length - 1) * share)];
	const meanMs = samplesMs.reduce((sum, ms) => sum + ms) / samplesMs.length;
	return { lowMs: at(0.25), medianMs: at(0.5), highMs: at(0.75), meanMs };
}

/**
 * Times each contender once a round, one at a time. The order is new every round, so that none
 * always pays for the garbage of the same other. A contender is `{ prepare, run, check }`: only
 * `run(prepare())` is timed, and `check(outcome, prepared)` throws at a wrong answer.
 * Resolves to the contenders, each with `medianMs`, `lowMs`, `highMs` and `meanMs`.
 */
async function interleave(
	contenders,
	{ warmUpRounds, rounds, pauseMs = 0, now = () => performance.now() },
) {
	const samplesMs = new Map(contenders.map((contender) => [contender, []]));
	for (let round = -warmUpRounds; round < rounds; round++) {
		for (const contender of shuffled(contenders)) {
			if (pauseMs > 0) await sleep(pauseMs);
			const prepared = contender.prepare();
			const startedAt = now();
			const outcome = await contender.run(prepared);
			const elapsedMs = now() - startedAt;
			await contender.check(outcome, prepared);
			if (round >= 0) samplesMs.get(contender).push(elapsedMs);
		}
	}
	return contenders.map((contender) => ({ ...contender, ...figuresOf(samplesMs.get(contender)) }));
}

module.exports = { NOISE_RATIO, interleave };
