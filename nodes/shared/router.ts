import { raiseAlerts, type Alerting } from './alerts/raise';
import { systemClock } from './base/clock';
import { inTurn } from './base/inTurn';
import { hasBudget } from './engine/budgets';
import { runChain, type ChainResponse } from './engine/chain';
import type { ResolvedRequest } from './engine/request';
import { RowHistories } from './engine/rowHistory';
import { SharedCalls } from './engine/sharedCalls';
import { listPrice } from './models/prices';
import type { Storage } from './stores/storage';
import { rememberTurn } from './chat/turns';

/** What all the requests of this process share. */
const PROCESS = {
	listPrice,
	clock: systemClock,
	random: Math.random,
	histories: new RowHistories(systemClock),
	sharedCalls: new SharedCalls(),
};

/** Drops what this process has learned of some rows: their speed, and a wait for a rate limit. */
export function forgetRows(chain: string, circuits: Array<{ key: string }>): void {
	for (const { key } of circuits) PROCESS.histories.forget(chain, key);
}

export interface RouterDeps {
	storage: Storage;
	alerting: Alerting;
	/** What was noticed before the first call. */
	warnings: string[];
	signal?: AbortSignal;
}

/** The chain, with its store and its alerts. The nodes and the library answer through this. */
export async function route(request: ResolvedRequest, deps: RouterDeps): Promise<ChainResponse> {
	const { storage, alerting, warnings, signal } = deps;
	const session = storage.open('request');
	const { store } = session;
	const origin = alerting.origin();
	// The chain waits its turn, since it starts by hashing the prompt, which may be huge.
	const response = await inTurn(() => runChain(request, { ...PROCESS, store, origin, signal }));
	if (response.reply) rememberTurn(response.reply);
	await raiseAlerts(response, request.policy, store, { ...alerting, origin: () => origin });
	const { result } = response;
	const ofStore = session.warnings({ hasBudget: hasBudget(request) });
	result.warnings = [...new Set([...warnings, ...result.warnings, ...ofStore])];
	return response;
}
