import type { Clock } from '../../base/clock';
import { withValue } from '../cells';
import { isDrill, type Policy } from '../policy';
import type { PromptHash } from '../cache/promptHash';
import type { RowState } from '../rows/schedule';
import type { Snapshot, Store } from '../store';
import type { Deadline } from '../timeouts/deadline';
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
import { circuitCell, circuitIn, updatingCircuit, type CircuitId } from './circuitCell';
import { denial, type Denial } from './denial';
import { claimEarlyProbe } from './earlyProbes';
import type { Evidence } from './evidence';

/** A lease outlasts its call by the time that the store may take to record its end. */
const LEASE_MARGIN_MS = 3000;
/** A longer probe renews its lease, so that a process which dies holds the row no longer than this. */
const LONGEST_LEASE_MS = 60_000;

/** Permission for one call. */
export interface Permit {
	type: 'granted';
	id: CircuitId;
	generation: number;
	isProbe: boolean;
	leaseMs: number;
}

export interface CircuitChange {
	id: CircuitId;
	circuit: Circuit;
}

/** The two ways past an open circuit: an early probe, and the full try of a deferred row. */
type Exceptions = Pick<RowState, 'status' | 'getsFullTimeout'>;

/** One request's view of the chain's circuits. A drill reads them and never writes. */
export class CircuitBreaker {
	/** The circuits that this request opened or closed. */
	readonly changes: CircuitChange[] = [];
	/** A request counts against a circuit once, however many rounds it takes. */
	private readonly counted = new Set<string>();
	/** The names of the rows that were skipped for their cooldown, and not yet probed early. */
	private readonly coolingDown = new Set<string>();
	private isOutdated = false;

	constructor(
		private readonly request: { id: string; policy: Policy; promptHash: PromptHash },
		private readonly parts: { store: Store; clock: Clock; deadline: Deadline },
		private view: Snapshot,
	) {}

	/** The store's time when the circuits were last read. */
	get now(): number {
		return this.view.now;
	}

	/** Call after any wait: another request may have opened a circuit. */
	invalidate(): void {
		this.isOutdated = true;
	}

	async refresh(): Promise<void> {
		if (!this.isOutdated) return;
		const { store, deadline } = this.parts;
		this.view = await deadline.pausedFor(store.read(this.request.policy.chainName));
		this.isOutdated = false;
	}

	isCallable(key: string): boolean {
		const { type, until } = this.status(key);
		return until === undefined && (type === 'closed' || !isDrill(this.request.policy));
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

	/** Why an open circuit bars the row, if it does. It takes no lease, so it can be asked before a wait. */
	denialFor(id: CircuitId, { status, getsFullTimeout }: Exceptions): Denial | undefined {
		const circuit = this.circuit(id.key);
		const isExempt = getsFullTimeout || isHeldBy(circuit, this.request.id);
		if (circuit.state !== 'open' || isExempt || this.isCallable(id.key)) return undefined;
		const isCoolingDown = this.status(id.key).type === 'open';
		if (isCoolingDown && status.type === 'early') return undefined;
		if (isCoolingDown) this.coolingDown.add(id.provider);
		return denial(circuit, this.now);
	}

	async acquire(id: CircuitId, callMs: number, exceptions: Exceptions): Promise<Permit | Denial> {
		await this.refresh();
		const leaseMs = Math.min(callMs, LONGEST_LEASE_MS) + LEASE_MARGIN_MS;
		const isEarly = exceptions.status.type === 'early';
		await this.updateIfNeeded(id, takeLease(this.request.id, leaseMs, isEarly));

		const circuit = this.circuit(id.key);
		const isProbe = isHeldBy(circuit, this.request.id);
		// We passed this row over, so allow one full try even though its circuit is open.
		const isFullTry = circuit.state === 'open' && exceptions.getsFullTimeout;
		const isClosed = this.status(id.key).type === 'closed';
		if (!isClosed && !isProbe && !isFullTry) return denial(circuit, this.now);
		return { type: 'granted', id, isProbe, leaseMs, generation: circuit.generation };
	}

	/** The names of the skipped rows that this request may probe before their cooldown ends. */
	async claimEarlyProbes(): Promise<string[]> {
		const { policy, promptHash } = this.request;
		const { store, deadline } = this.parts;
		const names = [...this.coolingDown];
		this.coolingDown.clear();
		if (names.length === 0 || isDrill(policy)) return [];
		return (await deadline.pausedFor(claimEarlyProbe(store, policy, promptHash()))) ? names : [];
	}

	/** Runs a permitted call. A probe keeps its lease while it lasts, and hands it back if it is stopped. */
	async execute<T>(permit: Permit, call: () => Promise<T>): Promise<T> {
		const { id, leaseMs } = permit;
		let cancelRenewal = () => {};
		const renewLater = () => {
			cancelRenewal = this.parts.clock.after(leaseMs - LEASE_MARGIN_MS / 2, () => {
				void this.write(id, renewLease(this.request.id, leaseMs));
				renewLater();
			});
		};
		if (permit.isProbe) renewLater();
		this.invalidate();
		try {
			return await call();
		} catch (stop) {
			await this.record(permit, { type: 'ignored' });
			throw stop;
		} finally {
			cancelRenewal();
		}
	}

	async record(permit: Permit, evidence: Evidence): Promise<void> {
		const isRepeat = evidence.type === 'failure' && this.counted.has(permit.id.key);
		if (!permit.isProbe && (isRepeat || evidence.type === 'ignored')) return;
		if (evidence.type === 'failure') this.counted.add(permit.id.key);
		await this.update(permit.id, this.recording(permit, evidence));
	}

	/** `latest` was read after the answer came, so a healthy row needs no write at all. */
	async recordAnswer(permit: Permit, latest: Snapshot): Promise<void> {
		this.view = latest;
		await this.updateIfNeeded(permit.id, this.recording(permit, { type: 'success' }));
	}

	private circuit(key: string): Circuit {
		return circuitIn(this.view.cells, this.request.policy.chainName, key);
	}

	private status(key: string): CircuitStatus {
		return statusOf(this.circuit(key), this.now);
	}

	private recording({ generation }: Permit, evidence: Evidence): CircuitUpdate {
		return recordEvidence(evidence, { generation, holder: this.request.id }, this.request.policy);
	}

	private write(id: CircuitId, next: CircuitUpdate) {
		const cell = circuitCell(this.request.policy.chainName, id.key);
		return this.parts.store.update(cell, updatingCircuit(id, next));
	}

	private async updateIfNeeded(id: CircuitId, next: CircuitUpdate): Promise<void> {
		const circuit = this.circuit(id.key);
		if (next(circuit, this.now) !== circuit) await this.update(id, next);
	}

	private async update(id: CircuitId, next: CircuitUpdate): Promise<void> {
		const { policy } = this.request;
		if (isDrill(policy)) return;
		const { now, ...change } = await this.parts.deadline.pausedFor(this.write(id, next));
		const cell = circuitCell(policy.chainName, id.key);
		this.view = { now, cells: withValue(this.view.cells, cell, change.after) };

		const [before, circuit] = [change.before?.circuit ?? NEW_CIRCUIT, this.circuit(id.key)];
		const opened = circuit.generation > before.generation && before.state !== 'open';
		const closed = circuit.state === 'closed' && before.state !== 'closed';
		if (opened || closed) this.changes.push({ id, circuit });
	}
}
