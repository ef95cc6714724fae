import { raiseAlerts, type Alerting } from './alerts/raise';
import { systemClock } from './base/clock';
import { runChain, type ChainResponse } from './engine/chain';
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
export async function route(request: ResolvedRequest, deps: RouterDeps): Promise<ChainResponse> {
	const { storage, alerting, warnings, signal } = deps;
	const session = storage.open('request');
	const { store } = session;
	const time = { clock: systemClock, signal };
	const response = await runChain(request, { ...time, store, random: Math.random });
	await raiseAlerts(response, request.policy, store, alerting);
	const { result } = response;
	result.warnings = [...new Set([...warnings, ...result.warnings, ...session.warnings()])];
	return response;
}
