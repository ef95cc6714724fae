import { raiseAlerts, type Alerting } from './alerts/raise';
import { systemClock } from './base/clock';
import { getOrMake } from './base/collections';
import { yieldIfBusy } from './base/yieldIfBusy';
import type { Row } from './chat/model';
import { Affinity } from './engine/rows/affinity';
import { Batches } from './engine/cache/batches';
import { capsOf } from './engine/budgets/caps';
import { runChain } from './engine/chain';
import type { ResolvedRequest } from './engine/resolvedRequest';
import type { ChainResponse } from './engine/response';
import { RowMemories } from './engine/rows/rowMemory';
import { SharedCalls } from './engine/cache/sharedCalls';
import { recordHealth } from './health/record';
import { listPrice } from './models/prices';
import { claimRehearsal } from './rehearsals/claim';
import { Rehearser } from './rehearsals/rehearse';
import type { Storage } from './stores/storage';
import { rememberReply } from './chat/toolReplies';

const PROCESS = { listPrice, clock: systemClock, random: Math.random };

const newShared = () => ({
	memories: new RowMemories(systemClock),
	sharedCalls: new SharedCalls(),
	affinity: new Affinity(),
	batches: new Batches(),
	rehearser: new Rehearser(),
});

/** A chain is a name on a store, so two library chains of one name share nothing. */
const sharedByStorage = new WeakMap<Storage, ReturnType<typeof newShared>>();

/** What this process's requests to one store have in common. */
export function sharedBy(storage: Storage) {
	return getOrMake(sharedByStorage, storage, newShared);
}

export interface RouterDeps {
	storage: Storage;
	alerting: Alerting;
	/** What was noticed before the first call. */
	warnings: string[];
	signal?: AbortSignal;
	/** A row in a form that can be called after the request has ended. The row itself, if not given. */
	detach?: (row: Row) => Row;
}

/** The chain, with its store and its alerts. The nodes and the library answer through this. */
export async function route(request: ResolvedRequest, deps: RouterDeps): Promise<ChainResponse> {
	const { storage, alerting, warnings, signal, detach = (row) => row } = deps;
	const { rehearser, ...shared } = sharedBy(storage);
	const session = storage.open('request');
	const { store } = session;
	const { origin } = alerting;
	const report = async (response: ChainResponse) => {
		await recordHealth(store, request, response, origin);
		await raiseAlerts(response, { ...alerting, policy: request.policy, store });
	};
	// The chain starts by hashing a huge prompt, so it lets other work go first.
	const response = await yieldIfBusy(() =>
		runChain(request, { ...PROCESS, ...shared, store, origin, signal, onStopped: report }),
	);
	if (response.reply) rememberReply(response.reply);
	await report(response);

	const idleRows = await claimRehearsal(request, response, store, origin);
	if (idleRows.length > 0) {
		const engine = { ...PROCESS, memories: shared.memories };
		await rehearser.start(idleRows.map(detach), request, { storage, alerting, engine });
	}

	const { result } = response;
	const ofStore = session.warnings({ hasBudget: capsOf(request).length > 0 });
	result.warnings = [...new Set([...warnings, ...result.warnings, ...ofStore])];
	return response;
}
