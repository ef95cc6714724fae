import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { raiseRehearsalAlerts, type Alerting } from '../alerts/raise';
import { messageOf } from '../base/text';
import type { Row } from '../chat/model';
import { holdsCaps } from '../engine/budgets/capsInForce';
import { runChain } from '../engine/chain';
import { loadModel, LOOK_AHEAD_MS } from '../engine/rows/loadModel';
import type { Policy } from '../engine/policy';
import type { ResolvedRequest } from '../engine/resolvedRequest';
import type { Result } from '../engine/result';
import { nodeKeyOf, type Store } from '../engine/store';
import { recordHealth } from '../health/record';
import type { Storage } from '../stores/storage';
import { rehearsalsCell, type Rehearsal } from './record';
import type { Deps } from '../engine/deps';

interface Parts {
	storage: Storage;
	alerting: Alerting;
	engine: Pick<Deps, 'clock' | 'random' | 'listPrice' | 'memories'>;
}

/** The request for one row alone, with no listener, and with no use of our caches or the provider's. */
const aloneOn = (row: Row, { prompt, rules, policy }: ResolvedRequest): ResolvedRequest => ({
	rules,
	rows: [row],
	prompt: { ...prompt, reuse: undefined },
	policy: { ...policy, cacheWindowMs: 0, freshCacheMs: 0 },
});

/**
 * Logs as a drill, which is charged but is in no statistics. The log gets the node's own policy,
 * since a store deletes old answers by it. The stored caps stay too: one row's are not the node's.
 */
const loggingAsDrill = (store: Store, policy: Policy): Store => ({
	read: store.read.bind(store),
	update: store.update.bind(store),
	append: (record) =>
		store.append({
			...record,
			policy,
			cells: record.cells?.filter((cell) => !holdsCaps(cell)),
			result: { ...record.result, drill: true },
		}),
});

function verdictOf({ status, attempts, skipped }: Result): Pick<Rehearsal, 'outcome' | 'cause'> {
	if (status === 'success') return { outcome: 'passed' };
	const cause = attempts.at(-1)?.fail_reason ?? skipped[0]?.reason;
	const isSkipped = ['over_budget', 'circuit_open', 'budget_exhausted'].includes(cause ?? '');
	return { outcome: isSkipped ? 'skipped' : 'failed', cause };
}

async function rehearseOn(row: Row, request: ResolvedRequest, parts: Parts): Promise<void> {
	const { policy } = request;
	const { storage, alerting, engine } = parts;
	const { origin } = alerting;
	const { store } = storage.open('request');
	const deps = { ...engine, origin, store: loggingAsDrill(store, policy) };
	const response = await runChain(aloneOn(row, request), deps);

	// As a drill, it tells of the row and not of an outage.
	const result = { ...response.result, drill: true };
	await recordHealth(store, request, { ...response, result }, origin);
	const verdict = verdictOf(result);
	await store.update(rehearsalsCell(policy.chainName, nodeKeyOf(origin)), (rehearsals, now) => {
		const others = rehearsals?.rows.filter(({ name }) => name !== row.name) ?? [];
		const own = { name: row.name, model: row.model, at: now, ...verdict };
		return { startedAt: rehearsals?.startedAt ?? now, rows: [...others, own] };
	});
	if (verdict.outcome === 'skipped') return;
	await raiseRehearsalAlerts(response, row, { ...alerting, policy, store });
}

/** The rehearsals that are under way on one store. */
export class Rehearser {
	private readonly rounds = new Set<Promise<void>>();

	/**
	 * Puts the request to each row in turn, in the background. It resolves once the credentials are
	 * loaded, since n8n may no longer hand them out when the execution has ended.
	 */
	async start(rows: Row[], request: ResolvedRequest, parts: Parts): Promise<void> {
		await Promise.all([
			...rows.map((row) => loadModel(row, request.policy, LOOK_AHEAD_MS, parts.engine)),
			parts.alerting.slack?.prepare?.(),
		]);
		const run = async () => {
			await yieldToOthers();
			for (const row of rows) await rehearseOn(row, request, parts);
		};
		const round: Promise<void> = run()
			// Nobody awaits it, and an unhandled rejection would end the process.
			.catch((error: unknown) => process.emitWarning(`A rehearsal stopped: ${messageOf(error)}`))
			.finally(() => this.rounds.delete(round));
		this.rounds.add(round);
	}

	async finished(): Promise<void> {
		await Promise.all(this.rounds);
	}
}
