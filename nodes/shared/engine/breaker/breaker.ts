import { repeat } from '../../base/clock';
import { valueOf, withValue } from '../cells';
import { isDrill } from '../policy';
import type { PromptHash } from '../cache/promptHash';
import type { Denial } from '../denial';
import type { RunContext } from '../runContext';
import type { Snapshot } from '../store';
import {
	isHeldBy,
	isOnlyFlaky,
	NEW_CIRCUIT,
	recordEvidence,
	renewLease,
	statusOf,
	takeLease,
} from './circuit';
import type { Circuit, CircuitStatus, CircuitUpdate } from './circuit';
import { circuitCell, updatingCircuit, type CircuitChange, type CircuitId } from './circuitCell';
import { denial } from './denial';
import { claimEarlyProbe } from './earlyProbes';
import type { Evidence } from './evidence';

/** A lease outlasts its call by the time that the store may take to record its end. */
const LEASE_MARGIN_MS = 3000;
/** A longer probe renews its lease, so that a process which dies holds the row no longer than this. */
const LONGEST_LEASE_MS = 60_000;

/** Permission for one call. A probe has a lease. */
export interface Permit {
	id: CircuitId;
	generation: number;
	leaseMs?: number;
}

/** One request's view of the chain's circuits. A drill reads them and never writes. */
export class CircuitBreaker {
	/** The circuits that this request opened or closed. */
	readonly changes: CircuitChange[] = [];
	/** A request counts against a circuit once, however many rounds it takes. */
	private readonly counted = new Set<string>();
	/** The names of the rows that were skipped for their cooldown, and of those that may be probed before it ends. */
	private readonly coolingDown = new Set<string>();
	private early = new Set<string>();
	private view: Snapshot;
	private isOutdated = false;

	constructor(private readonly run: RunContext) {
		this.view = run.snapshot;
	}

	/** The store's time when the circuits were last read. */
	get now(): number {
		return this.view.now;
	}

	/** Call after any wait: another request may have opened a circuit. */
	invalidate(): void {
		this.isOutdated = true;
	}

	isCallable(key: string): boolean {
		const { type, until } = this.status(key);
		return until === undefined && (type === 'closed' || !isDrill(this.run.request.policy));
	}

	isDown(key: string): boolean {
		const circuit = this.circuit(key);
		return circuit.state === 'open' && !isOnlyFlaky(circuit);
	}

	/** What is left of the wait that any process was told by the row's provider. */
	rateLimitMs(key: string): number {
		const status = this.status(key);
		return status.type === 'rateLimited' ? status.until - this.now : 0;
	}

	/**
	 * Why an open circuit bars the row, if it does. It takes no lease, so it can be asked before a wait.
	 * A row that this request has deferred gets its full try all the same.
	 */
	async denialFor(id: CircuitId, wasDeferred: boolean): Promise<Denial | undefined> {
		await this.refresh();
		const circuit = this.circuit(id.key);
		const isExempt = wasDeferred || isHeldBy(circuit, this.run.request.id);
		if (circuit.state !== 'open' || isExempt || this.isCallable(id.key)) return undefined;
		if (this.status(id.key).type === 'open') {
			if (this.early.has(id.provider)) return undefined;
			this.coolingDown.add(id.provider);
		}
		return denial(circuit, this.now);
	}

	async acquire(id: CircuitId, callMs: number, wasDeferred: boolean): Promise<Permit | Denial> {
		await this.refresh();
		const holder = this.run.request.id;
		const leaseMs = Math.min(callMs, LONGEST_LEASE_MS) + LEASE_MARGIN_MS;
		await this.updateIfNeeded(id, takeLease(holder, leaseMs, this.early.delete(id.provider)));

		const circuit = this.circuit(id.key);
		const { generation, state } = circuit;
		if (isHeldBy(circuit, holder)) return { id, generation, leaseMs };
		const isAllowed = state === 'open' ? wasDeferred : this.status(id.key).type === 'closed';
		return isAllowed ? { id, generation } : denial(circuit, this.now);
	}

	/** The names of the skipped rows that this request may probe before their cooldown ends. */
	async claimEarlyProbes(promptHash: PromptHash): Promise<string[]> {
		const { request, store } = this.run;
		const names = [...this.coolingDown];
		this.coolingDown.clear();
		if (names.length === 0 || isDrill(request.policy)) return [];
		if (!(await claimEarlyProbe(store, request.policy, promptHash()))) return [];
		this.early = new Set(names);
		return names;
	}

	/** Runs a permitted call. A probe keeps its lease while it lasts, and hands it back if it is stopped. */
	async execute<T>(permit: Permit, call: () => Promise<T>): Promise<T> {
		const { id, leaseMs } = permit;
		const { request, deps } = this.run;
		this.invalidate();
		if (leaseMs === undefined) return call();
		const renewal = updatingCircuit(id, renewLease(request.id, leaseMs));
		const renew = () => void deps.store.update(this.cell(id.key), renewal);
		const stopRenewing = repeat(deps.clock, leaseMs - LEASE_MARGIN_MS / 2, renew);
		try {
			return await call().finally(stopRenewing);
		} catch (stop) {
			await this.record(permit, { type: 'ignored' });
			throw stop;
		}
	}

	async record(permit: Permit, evidence: Evidence): Promise<void> {
		const isRepeat = evidence.type === 'failure' && this.counted.has(permit.id.key);
		if (!permit.leaseMs && (isRepeat || evidence.type === 'ignored')) return;
		if (evidence.type === 'failure') this.counted.add(permit.id.key);
		await this.update(permit.id, this.recording(permit, evidence));
	}

	/** `latest` was read after the answer came, so a healthy row needs no write at all. */
	async recordAnswer(permit: Permit, latest: Snapshot): Promise<void> {
		this.view = latest;
		await this.updateIfNeeded(permit.id, this.recording(permit, { type: 'success' }));
	}

	private async refresh(): Promise<void> {
		if (this.isOutdated) this.view = await this.run.store.read(this.run.request.policy.chainName);
		this.isOutdated = false;
	}

	private cell(key: string) {
		return circuitCell(this.run.request.policy.chainName, key);
	}

	private circuit(key: string): Circuit {
		return valueOf(this.view.cells, this.cell(key))?.circuit ?? NEW_CIRCUIT;
	}

	private status(key: string): CircuitStatus {
		return statusOf(this.circuit(key), this.now);
	}

	private recording({ generation }: Permit, evidence: Evidence): CircuitUpdate {
		const { id: holder, policy } = this.run.request;
		return recordEvidence(evidence, { generation, holder }, policy);
	}

	private async updateIfNeeded(id: CircuitId, next: CircuitUpdate): Promise<void> {
		const circuit = this.circuit(id.key);
		if (next(circuit, this.now) !== circuit) await this.update(id, next);
	}

	private async update(id: CircuitId, next: CircuitUpdate): Promise<void> {
		if (isDrill(this.run.request.policy)) return;
		const cell = this.cell(id.key);
		const { now, ...change } = await this.run.store.update(cell, updatingCircuit(id, next));
		this.view = { now, cells: withValue(this.view.cells, cell, change.after) };

		const [before, circuit] = [change.before?.circuit ?? NEW_CIRCUIT, this.circuit(id.key)];
		const opened = circuit.generation > before.generation && before.state !== 'open';
		const closed = circuit.state === 'closed' && before.state !== 'closed';
		if (opened || closed) this.changes.push({ id, circuit });
	}
}
