import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { raiseRehearsalAlerts, type Alerting } from '../alerts/raise';
import { messageOf } from '../base/text';
import type { Row } from '../chat/model';
import { runChain } from '../engine/chain';
import type { Deps } from '../engine/deps';
import type { ResolvedRequest } from '../engine/resolvedRequest';
import { loadModel, LOOK_AHEAD_MS } from '../engine/rows/loadModel';
import { rehearsalOutcome } from '../health/health';
import { recordHealth } from '../health/record';
import type { Storage } from '../stores/storage';

interface Parts {
	storage: Storage;
	alerting: Alerting;
	engine: Pick<Deps, 'clock' | 'random' | 'listPrice' | 'memories'>;
}

/** The rehearsals that are under way on one store. */
export class Rehearser {
	private readonly rounds = new Set<Promise<void>>();
	private readonly stopper = new AbortController();

	/**
	 * Puts the request to each row in turn, in the background. It resolves once the credentials are
	 * loaded, since n8n may no longer hand them out when the execution has ended.
	 */
	async start(rows: Row[], request: ResolvedRequest, parts: Parts): Promise<void> {
		await Promise.all([
			...rows.map((row) => loadModel(row, LOOK_AHEAD_MS, parts.engine)),
			parts.alerting.slack?.prepare?.(),
		]);
		const run = async () => {
			await yieldToOthers();
			for (const row of rows) await this.rehearse(row, request, parts);
		};
		const round: Promise<void> = run()
			// Nobody awaits it, and an unhandled rejection would end the process.
			.catch((error: unknown) => {
				if (this.stopper.signal.aborted) return;
				process.emitWarning(`A rehearsal stopped: ${messageOf(error)}`);
			})
			.finally(() => this.rounds.delete(round));
		this.rounds.add(round);
	}

	async finished(): Promise<void> {
		await Promise.all(this.rounds);
	}

	/** Ends the calls in flight, for good, and resolves once they are logged and charged. */
	readonly stop = (): Promise<void> => {
		this.stopper.abort();
		return this.finished();
	};

	private async rehearse(row: Row, real: ResolvedRequest, parts: Parts): Promise<void> {
		const { rules, rows, policy } = real;
		const { storage, alerting, engine } = parts;
		const { origin } = alerting;
		const { store } = storage.open('request');
		// No later call will read the provider's cache, so nothing is marked for it.
		const prompt = { ...real.prompt, reuse: undefined };
		const request = { rules, rows, policy, prompt, rehearsedRow: row };
		const { signal } = this.stopper;
		const response = await runChain(request, { ...engine, origin, store, signal });

		await recordHealth(store, request, response, origin);
		if (rehearsalOutcome(response.result).outcome === 'skipped') return;
		await raiseRehearsalAlerts(response, row, { ...alerting, policy, store });
	}
}
