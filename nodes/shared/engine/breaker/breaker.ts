import type { Deadline } from '../deadline';
import { FAILURES } from '../failures';
import { isDrill, type Policy } from '../policy';
import type { ChainState, CircuitId, CircuitStore, Windows } from '../store';
import {
	NEW_CIRCUIT,
	recordOutcome,
	statusOf,
	takeLease,
	type Circuit,
	type CircuitStatus,
	type CircuitUpdate,
} from './circuit';
import { consecutiveFailures, type Outcome } from './trip';

const EARLY_PROBE_EVERY_MS = 5000;
/** A lease outlasts its call by the time that the store may take to record the outcome. */
const LEASE_MARGIN_MS = 3000;

/** Permission for one call. */
export interface Permit {
	type: 'granted';
	id: CircuitId;
	generation: number;
	isProbe: boolean;
}

export interface Denial {
	type: 'denied';
	message: string;
	retryAt?: number;
	/** What remains of a rate-limit wait, if that is the cause. */
	waitMs?: number;
}

export interface CircuitChange {
	id: CircuitId;
	circuit: Circuit;
}

function deny({ lastCause }: Circuit, { type, until }: CircuitStatus, now: number): Denial {
	const denial = { type: 'denied', retryAt: until } as const;
	if (type === 'rateLimited') {
		return { ...denial, message: 'The row is waiting out a rate limit.', waitMs: until - now };
	}
	const cause = lastCause ? ` after ${lastCause}: ${FAILURES[lastCause].meaning}` : '';
	const probe = type === 'halfOpen' && until ? ' Another request is probing it.' : '';
	return { ...denial, message: `The circuit is open${cause}.${probe}` };
}

/** One request's view of the chain's circuits. A drill reads them and never writes. */
export class CircuitBreaker {
	/** The circuits that this request opened or closed. */
	readonly changes: CircuitChange[] = [];
	/** A request counts against a circuit once, however many rounds it takes. */
	private readonly counted = new Set<string>();
	private isOutdated = false;

	constructor(
		private readonly holder: string,
		private readonly policy: Policy,
		private readonly store: CircuitStore & Windows,
		private readonly deadline: Deadline,
		private view: ChainState,
	) {}

	/** Call after any wait: another request may have opened a circuit. */
	invalidate(): void {
		this.isOutdated = true;
	}

	isCallable(key: string): boolean {
		const { type, until } = this.status(key);
		return until === undefined && (type === 'closed' || !isDrill(this.policy));
	}

	isOpen(key: string): boolean {
		return this.circuit(key).state === 'open';
	}

	async acquirePermission(id: CircuitId, callMs: number, early: boolean): Promise<Permit | Denial> {
		if (this.isOutdated) {
			this.view = await this.deadline.pausedFor(this.store.readChain(this.policy.chainName));
			this.isOutdated = false;
		}
		await this.updateIfNeeded(id, takeLease(this.holder, callMs + LEASE_MARGIN_MS, early));

		const circuit = this.circuit(id.key);
		const status = this.status(id.key);
		const isProbe = circuit.state === 'open' && circuit.lease?.holder === this.holder;
		if (!isProbe && status.type !== 'closed') return deny(circuit, status, this.view.now);
		return { type: 'granted', id, isProbe, generation: circuit.generation };
	}

	/** Runs a permitted call. If the request is aborted, a probe's lease is handed back. */
	async execute<T>(permit: Permit, call: () => Promise<T>): Promise<T> {
		this.invalidate();
		try {
			return await call();
		} catch (aborted) {
			await this.record(permit, { type: 'ignored' });
			throw aborted;
		}
	}

	async record(permit: Permit, outcome: Outcome): Promise<void> {
		const isRepeat = outcome.type === 'failure' && this.counted.has(permit.id.key);
		if (!permit.isProbe && (isRepeat || outcome.type === 'ignored')) return;
		if (outcome.type === 'failure') this.counted.add(permit.id.key);
		await this.update(permit.id, this.recording(permit, outcome));
	}

	/** `latest` was read after the answer came, so a healthy row needs no write at all. */
	async recordAnswer(permit: Permit, latest: ChainState): Promise<void> {
		this.view = latest;
		await this.updateIfNeeded(permit.id, this.recording(permit, { type: 'success' }));
	}

	/** The open circuits to probe ahead of time, if it is this request's turn to. */
	async claimEarlyProbe(keys: string[]): Promise<string[]> {
		const open = keys.flatMap((key) => {
			const circuit = this.circuit(key);
			const isOpen = circuit.state === 'open' && this.status(key).type === 'open';
			return isOpen ? [{ key, triedAt: circuit.triedAt }] : [];
		});
		const [longestUntried] = open.sort((a, b) => a.triedAt - b.triedAt);
		if (!longestUntried || isDrill(this.policy)) return [];
		const { won } = await this.deadline.pausedFor(
			this.store.claimWindow(this.policy.chainName, 'early_probe', EARLY_PROBE_EVERY_MS),
		);
		return won ? [longestUntried.key] : [];
	}

	private circuit(key: string): Circuit {
		return this.view.circuits.get(key)?.circuit ?? NEW_CIRCUIT;
	}

	private status(key: string): CircuitStatus {
		return statusOf(this.circuit(key), this.view.now);
	}

	private recording({ generation }: Permit, outcome: Outcome): CircuitUpdate {
		const { failureThreshold, cooldownMs } = this.policy;
		const trip = consecutiveFailures(failureThreshold);
		return recordOutcome(outcome, { generation, holder: this.holder }, { trip, cooldownMs });
	}

	private async updateIfNeeded(id: CircuitId, next: CircuitUpdate): Promise<void> {
		const circuit = this.circuit(id.key);
		if (next(circuit, this.view.now) !== circuit) await this.update(id, next);
	}

	private async update(id: CircuitId, next: CircuitUpdate): Promise<void> {
		if (isDrill(this.policy)) return;
		const updating = this.store.updateCircuit(this.policy.chainName, id, next);
		const { now, before, after: circuit } = await this.deadline.pausedFor(updating);
		this.view = { now, circuits: new Map(this.view.circuits).set(id.key, { ...id, circuit }) };

		const opened = circuit.generation > before.generation && before.state !== 'open';
		const closed = circuit.state === 'closed' && before.state !== 'closed';
		if (opened || closed) this.changes.push({ id, circuit });
	}
}
