import type { Deadline } from '../deadline';
import type { FailReason } from '../failures';
import { isDrill, type Policy } from '../policy';
import type { CircuitId, ChainState, Store } from '../store';
import {
	NEW_CIRCUIT,
	nextCircuit,
	statusOf,
	type Circuit,
	type CircuitEvent,
	type Outcome,
	type CircuitStatus,
} from './circuit';

const EARLY_PROBE_EVERY_MS = 5000;
/** A lease outlasts its call by the time that the store may take to hear of the outcome. */
const LEASE_MARGIN_MS = 3000;

/** Permission for one call. Its outcome is reported with it. */
export interface Permit {
	id: CircuitId;
	generation: number;
	isProbe: boolean;
}

export interface Blocked {
	standing: CircuitStatus;
	lastCause: FailReason | null;
	waitMs: number;
}

export interface CircuitChange {
	id: CircuitId;
	circuit: Circuit;
	now: number;
}

/** One request's dealings with the circuits. A drill looks at them and changes nothing. */
export class CircuitBreaker {
	/** The circuits that this request opened or closed. */
	readonly changes: CircuitChange[] = [];
	private readonly counted = new Set<string>();
	private outdated = false;

	constructor(
		private readonly holder: string,
		private readonly policy: Policy,
		private readonly store: Store,
		private readonly deadline: Deadline,
		private view: ChainState,
	) {}

	/** To be called once time has passed, so that the next admission looks again. */
	outdate(): void {
		this.outdated = true;
	}

	isCallable(key: string): boolean {
		const { is } = this.standing(key);
		return is === 'callable' || (is === 'probeDue' && !isDrill(this.policy));
	}

	async admit(id: CircuitId, callMs: number, early: boolean): Promise<Permit | Blocked> {
		if (this.outdated) {
			this.view = await this.deadline.pausedFor(this.store.read(this.policy.chainName));
			this.outdated = false;
		}
		const leaseMs = callMs + LEASE_MARGIN_MS;
		const probe = { type: 'probe', holder: this.holder, leaseMs, early } as const;
		if (this.wouldChange(id, probe)) await this.apply(id, probe);

		const circuit = this.circuit(id.key);
		const standing = this.standing(id.key);
		const isProbe = circuit.state === 'open' && circuit.lease?.holder === this.holder;
		if (isProbe || standing.is === 'callable')
			return { id, isProbe, generation: circuit.generation };
		const waitMs = 'until' in standing ? standing.until - this.view.now : 0;
		return { standing, lastCause: circuit.lastCause, waitMs };
	}

	async report(pass: Permit, finding: Outcome): Promise<void> {
		const repeated = finding.type === 'down' && this.counted.has(pass.id.key);
		if (!pass.isProbe && (repeated || finding.type === 'unknown')) return;
		if (finding.type === 'down') this.counted.add(pass.id.key);
		await this.apply(pass.id, this.eventOf(pass, finding));
	}

	/** Reports an answer. Given circuits read after it came, a healthy row needs no write at all. */
	async reportAnswer(pass: Permit, latest: ChainState): Promise<void> {
		this.view = latest;
		const event = this.eventOf(pass, { type: 'up' });
		if (this.wouldChange(pass.id, event)) await this.apply(pass.id, event);
	}

	/** The key of the circuit to probe ahead of time, if it is this request's turn to probe one. */
	async claimEarlyProbe(keys: string[]): Promise<string | undefined> {
		const [longestUntried] = keys
			.flatMap((key) => {
				const circuit = this.circuit(key);
				const eligible = circuit.state === 'open' && this.standing(key).is === 'coolingDown';
				return eligible ? [{ key, triedAt: circuit.triedAt }] : [];
			})
			.sort((a, b) => a.triedAt - b.triedAt);
		if (!longestUntried || isDrill(this.policy)) return undefined;
		const claim = this.store.claimWindow(
			this.policy.chainName,
			'early_probe',
			EARLY_PROBE_EVERY_MS,
		);
		return (await this.deadline.pausedFor(claim)).won ? longestUntried.key : undefined;
	}

	isOpen(key: string): boolean {
		return this.circuit(key).state === 'open';
	}

	private circuit(key: string): Circuit {
		return this.view.circuits.get(key)?.circuit ?? NEW_CIRCUIT;
	}

	private standing(key: string): CircuitStatus {
		return statusOf(this.circuit(key), this.view.now);
	}

	private eventOf({ generation }: Permit, finding: Outcome): CircuitEvent {
		return { ...finding, generation, holder: this.holder };
	}

	private wouldChange({ key }: CircuitId, event: CircuitEvent): boolean {
		const circuit = this.circuit(key);
		return nextCircuit(circuit, event, this.view.now) !== circuit;
	}

	private async apply(id: CircuitId, event: CircuitEvent): Promise<void> {
		if (isDrill(this.policy)) return;
		const applied = this.store.apply(this.policy.chainName, id, event);
		const { now, before, after: circuit } = await this.deadline.pausedFor(applied);
		this.view = { now, circuits: new Map(this.view.circuits).set(id.key, { ...id, circuit }) };

		const opened = circuit.generation > before.generation && before.state !== 'open';
		const closed = circuit.state === 'closed' && before.state !== 'closed';
		if (opened || closed) this.changes.push({ id, circuit, now });
	}
}
