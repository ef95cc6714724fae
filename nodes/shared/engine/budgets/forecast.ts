/** What a call will cost, judged by its prompt and by the row's last calls. */

/** A finished call: what its prompt was estimated to cost, and what the whole call did. */
export type Sample = [promptUsd: number, costUsd: number];

export interface Forecast {
	promptUsd: number;
	/** If it goes like the cheapest of the last calls. A call is turned away only if this does not fit. */
	leastUsd: number;
	/** If it goes like the dearest of them. This much is reserved. */
	likelyUsd: number;
}

/** Cost beyond the prompt's, such as the answer, is taken to recur. So is a discount, such as a cache's. */
const goingLike = ([thenUsd, costUsd]: Sample, promptUsd: number): number =>
	costUsd >= thenUsd ? promptUsd + costUsd - thenUsd : (promptUsd * costUsd) / thenUsd;

/** `atLimitUsd` is the cost with the longest answer, which is reserved until a call has been seen. */
export function forecast(promptUsd: number, atLimitUsd: number, samples: Sample[]): Forecast {
	if (samples.length === 0) return { promptUsd, leastUsd: promptUsd, likelyUsd: atLimitUsd };
	const costs = samples.map((sample) => goingLike(sample, promptUsd));
	return {
		promptUsd,
		leastUsd: Math.min(atLimitUsd, ...costs),
		likelyUsd: Math.max(promptUsd, ...costs),
	};
}
