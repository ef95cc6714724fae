import type { Clock } from '../../base/clock';
import { breakerPolicy } from './policy';
import type { Deadline } from '../timeouts/deadline';
import { FAILURES } from '../../chat/failures';
import { isDrill, type Policy } from '../policy';
import { withValue } from '../cells';
import type { Snapshot, Store } from '../store';
import { claimWindow } from '../windows';
import {
	NEW_CIRCUIT,
	isLastResort,
	recordOutcome,
	renewLease,
	statusOf,
	takeLease,
	type Circuit,
	type CircuitStatus,
	type CircuitUpdate,
} from './circuit';
import { circuitCell, circuitIn, updatingCircuit, type CircuitId } from './circuitCell';
import type { Outcome } from './trip';

const EARLY_PROBE_EVERY_MS = 5000;
/** A lease outlasts its call by the time that the store may take to record the outcome. */
const LEASE_MARGIN_MS = 3000;
/** While an outage is this young, a request with no other row waits a round for the next probe. */
const YOUNG_OUTAGE_MS = 30_000;

/** Permission for one call. */
export interface Permit {
	type: 'granted';
	id: CircuitId;
	generation: number;
	isProbe: boolean;
	leaseMs: number;
}

export interface Denial {
	type: 'denied';
	message: string;
	retryAt?: number;
	next: { type: 'wait'; waitMs: number } | { type: 'defer' } | { type: 'retry' } | { type: 'drop' };
}

export interface CircuitChange {
	id: CircuitId;
	circuit: Circuit;
}

interface Parts {
	store: Store;
	clock: Clock;
	deadline: Deadline;
}

function whyOpen({ lastCause, openedBy }: Circuit, { type, until }: CircuitStatus): string {
	const probe = type === 'halfOpen' && until ? ' Another request is probing it.' : '';
	if (openedBy === 'slow') return `The circuit is open: the row is far slower than usual.${probe}`;
	const share = openedBy === 'failure_rate' ? 'a high share of failures, the last of them ' : '';
	const cause = lastCause ? ` after ${share}${lastCause}: ${FAILURES[lastCause].meaning}` : '';
	return `The circuit is open${cause}.${probe}`;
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
		private readonly parts: Parts,
		private view: Snapshot,
	) {}

	/** Call after any wait: another request may have opened a circuit. */
	invalidate(): void {
		this.isOutdated = true;
	}

	isCallable(key: string): boolean {
		const { type, until } = this.status(key);
		return until === undefined && (type === 'closed' || !isDrill(this.policy));
	}

	/** The store's time when the circuits were last read. */
	get now(): number {
		return this.view.now;
	}

	isDown(key: string): boolean {
		const circuit = this.circuit(key);
		return circuit.state === 'open' && !isLastResort(circuit);
	}

	async acquirePermission(
		id: CircuitId,
		callMs: number,
		{ early, isLastResort: insists }: { early: boolean; isLastResort?: boolean },
	): Promise<Permit | Denial> {
		if (this.isOutdated) {
			const { store, deadline } = this.parts;
			this.view = await deadline.pausedFor(store.read(this.policy.chainName));
			this.isOutdated = false;
		}
		const leaseMs = callMs + LEASE_MARGIN_MS;
		await this.updateIfNeeded(id, takeLease(this.holder, leaseMs, early));

		const circuit = this.circuit(id.key);
		const status = this.status(id.key);
		const isProbe = circuit.state === 'open' && circuit.lease?.holder === this.holder;
		// A row that this request cut is owed its whole timeout, whatever others have found since.
		const isOwed = insists && circuit.state === 'open';
		if (!isProbe && !isOwed && status.type !== 'closed') return this.deny(circuit, status);
		return { type: 'granted', id, isProbe, leaseMs, generation: circuit.generation };
	}

	/** Runs a permitted call. A probe keeps its lease for as long as its answer is being written. */
	async execute<T>(permit: Permit, call: () => Promise<T>): Promise<T> {
		const { store, clock } = this.parts;
		const { id, leaseMs } = permit;
		let cancelRenewal = () => {};
		const renewLater = () => {
			cancelRenewal = clock.after(leaseMs - LEASE_MARGIN_MS / 2, () => {
				const renewal = updatingCircuit(id, renewLease(this.holder, leaseMs));
				void store.update(circuitCell(this.policy.chainName, id.key), renewal);
				renewLater();
			});
		};
		if (permit.isProbe) renewLater();
		this.invalidate();
		try {
			return await this.releasingOnAbort(permit, call);
		} finally {
			cancelRenewal();
		}
	}

	/** If the request is aborted during `work`, a probe's lease is handed back. */
	async releasingOnAbort<T>(permit: Permit | Denial, work: () => Promise<T>): Promise<T> {
		try {
			return await work();
		} catch (aborted) {
			if (permit.type === 'granted') await this.record(permit, { type: 'ignored' });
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
	async recordAnswer(permit: Permit, isSlow: boolean, latest: Snapshot): Promise<void> {
		this.view = latest;
		const outcome: Outcome = isSlow
			? { type: 'failure', cause: 'timeout', severity: 'slow' }
			: { type: 'success' };
		await this.updateIfNeeded(permit.id, this.recording(permit, outcome));
	}

	/** The open circuits to probe ahead of time, if it is this request's turn to. */
	async claimEarlyProbe(keys: string[]): Promise<string[]> {
		const open = keys.filter((key) => this.status(key).type === 'open');
		if (open.length === 0 || isDrill(this.policy)) return [];
		const { won } = await this.parts.deadline.pausedFor(
			claimWindow(this.parts.store, this.policy.chainName, 'early_probe', EARLY_PROBE_EVERY_MS),
		);
		return won ? open : [];
	}

	private deny(circuit: Circuit, status: CircuitStatus): Denial {
		const { now } = this.view;
		const denial = { type: 'denied', retryAt: status.until } as const;
		if (status.type === 'rateLimited') {
			const next = { type: 'wait', waitMs: status.until - now } as const;
			return { ...denial, message: 'The row is waiting out a rate limit.', next };
		}
		const isYoung = now - (circuit.openedAt ?? -Infinity) < YOUNG_OUTAGE_MS;
		const mayPass = isYoung && FAILURES[circuit.lastCause ?? 'timeout'].retry === 'later';
		const type = isLastResort(circuit) ? 'defer' : mayPass ? 'retry' : 'drop';
		return { ...denial, message: whyOpen(circuit, status), next: { type } };
	}

	private circuit(key: string): Circuit {
		return circuitIn(this.view.cells, this.policy.chainName, key);
	}

	private status(key: string): CircuitStatus {
		return statusOf(this.circuit(key), this.view.now);
	}

	private recording({ generation }: Permit, outcome: Outcome): CircuitUpdate {
		return recordOutcome(outcome, { generation, holder: this.holder }, breakerPolicy(this.policy));
	}

	private async updateIfNeeded(id: CircuitId, next: CircuitUpdate): Promise<void> {
		const circuit = this.circuit(id.key);
		if (next(circuit, this.view.now) !== circuit) await this.update(id, next);
	}

	private async update(id: CircuitId, next: CircuitUpdate): Promise<void> {
		if (isDrill(this.policy)) return;
		const cell = circuitCell(this.policy.chainName, id.key);
		const updating = this.parts.store.update(cell, updatingCircuit(id, next));
		const change = await this.parts.deadline.pausedFor(updating);
		this.view = { now: change.now, cells: withValue(this.view.cells, cell, change.after) };
		const [before, circuit] = [change.before?.circuit ?? NEW_CIRCUIT, this.circuit(id.key)];

		const opened = circuit.generation > before.generation && before.state !== 'open';
		const closed = circuit.state === 'closed' && before.state !== 'closed';
		if (opened || closed) this.changes.push({ id, circuit });
	}
}
