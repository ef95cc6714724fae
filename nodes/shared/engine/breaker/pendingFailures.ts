import type { Failure } from '../../chat/failures';
import type { RowMemory } from '../rows/rowMemory';
import type { RunContext } from '../runContext';
import type { CircuitBreaker, Permit } from './breaker';
import { evidenceOf, type Failed } from './evidence';

/** Failures that one odd request can cause, on every row. A refused key is not among them. */
const MAY_BE_THE_REQUEST = ['server_error', 'network_error', 'bad_response', 'timeout'];

/** A probe's error counts at once, since others wait for its lease. */
const isRowsOwn = ({ severity, cause }: Failed, { leaseMs }: Permit): boolean =>
	severity === 'slow' ||
	(severity === 'down' && (leaseMs !== undefined || !MAY_BE_THE_REQUEST.includes(cause)));

interface Pending {
	permit: Permit;
	evidence: Failed;
	memory: RowMemory;
}

/**
 * Failures that the request itself may have caused. They are held back from their circuits until the
 * other rows show whether the row or the request was at fault.
 */
export class PendingFailures {
	/** Whether the request failed on rows that were answering others all the while. */
	isRequestAtFault = false;
	private readonly pending = new Map<string, Pending>();
	private hasBegun = false;
	private recording: Promise<unknown> = Promise.resolve();

	constructor(
		private readonly run: RunContext,
		private readonly breaker: CircuitBreaker,
	) {}

	async record(permit: Permit, failure: Failure, memory: RowMemory): Promise<void> {
		const evidence = evidenceOf(failure, this.run.request.policy);
		if (evidence.type !== 'failure' || isRowsOwn(evidence, permit))
			return this.breaker.record(permit, evidence);
		this.pending.set(permit.id.key, { permit, evidence, memory });
	}

	/** A row has begun to answer, so the request is sound, and earlier errors were their rows' own. */
	confirmErrors(): void {
		// Confirm once only: if this stream breaks too, the request may be the cause.
		if (!this.hasBegun) this.confirm(({ evidence }) => evidence.severity === 'down');
		this.hasBegun = true;
	}

	/** A row is writing text that no rule will reject, so another row's empty answer was its own fault. */
	confirmEmpties(writerKey: string): void {
		this.confirm(
			({ permit, evidence }) => evidence.severity === 'empty' && permit.id.key !== writerKey,
		);
	}

	/** Does not wait for the store, so that the answer is not held up. */
	private confirm(isProven: (one: Pending) => boolean): void {
		for (const [key, one] of this.pending) {
			if (!isProven(one)) continue;
			this.pending.delete(key);
			const { permit, evidence } = one;
			this.recording = this.recording.then(() => this.breaker.record(permit, evidence));
		}
	}

	/** `answeredBy` is the circuit key of the row that gave a valid answer, if one did. */
	async settle(answeredBy?: string): Promise<void> {
		await this.recording;
		for (const [key, { permit, evidence, memory }] of this.pending) {
			this.pending.delete(key);
			if (evidence.severity !== 'down') {
				// A poor answer counts only if another row did better: the rules may be impossible.
				if (key === answeredBy) continue;
				await this.breaker.record(permit, answeredBy ? evidence : { type: 'success' });
			} else if (!answeredBy && memory.answeredAt > this.run.deadline.startedAt) {
				this.isRequestAtFault = true;
			} else {
				await this.breaker.record(permit, evidence);
			}
		}
	}
}
