import { raiseAlerts, type Alerting } from './alerts/raise';
import { systemClock } from './base/clock';
import { runChain, type Conclusion } from './engine/chain';
import type { ResolvedRequest } from './engine/run';
import type { Storage } from './stores/storage';

export interface RouterDeps {
	storage: Storage;
	alerting: Alerting;
	/** What was noticed before the first call. */
	warnings: string[];
	signal?: AbortSignal;
}

/** The chain, with its store and its alerts. Both nodes and the library answer through this. */
export async function route(job: ResolvedRequest, surroundings: RouterDeps): Promise<Conclusion> {
	const { storage, alerting, warnings, signal } = surroundings;
	const session = storage.open('request');
	const { store } = session;
	const conclusion = await runChain(job, {
		store,
		signal,
		clock: systemClock,
		random: Math.random,
	});
	await raiseAlerts(conclusion, job.policy, store, alerting);
	const { result } = conclusion;
	result.warnings = [...new Set([...warnings, ...result.warnings, ...session.warnings()])];
	return conclusion;
}
