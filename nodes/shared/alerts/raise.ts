import type { ChainResponse } from '../engine/chain';
import type { Policy } from '../engine/policy';
import type { Windows } from '../engine/store';
import { alertText, draftAlerts, type Origin } from './compose';

/** The wait before a failed alert is tried again, so that a dead Slack does not slow every request. */
const WINDOW_AFTER_FAILURE_MS = 30_000;

export interface Alerting {
	/** Lazy: most requests raise nothing. */
	origin: () => Origin;
	/** Resolves to a warning if the alert did not arrive. */
	deliver?: (text: string) => Promise<string | undefined>;
}

/** Adds to the result the alerts whose window this request wins, and delivers them. */
export async function raiseAlerts(
	response: ChainResponse,
	{ chainName: chain, alertOn, alertWindowMs }: Policy,
	store: Windows,
	{ origin, deliver }: Alerting,
): Promise<void> {
	const won = [];
	for (const draft of draftAlerts(response, chain).filter(({ event }) => alertOn.includes(event))) {
		const claim = await store.claimWindow(chain, draft.window, alertWindowMs);
		if (claim.won)
			won.push({ ...draft, ...claim, text: alertText(draft, claim.heldBack, origin()) });
	}

	const { alerts, warnings } = response.result;
	alerts.push(...won.map(({ event, text }) => ({ event, text })));

	// Side by side, so that Slack's time limit holds for all of them together.
	const failures = await Promise.all(won.map(async ({ text }) => deliver?.(text)));
	for (const [index, { window, heldBack }] of won.entries()) {
		const failure = failures[index];
		if (failure === undefined) continue;
		warnings.push(failure);
		await store.shortenWindow(chain, window, WINDOW_AFTER_FAILURE_MS, heldBack);
	}
}
