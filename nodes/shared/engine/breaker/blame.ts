import { FAILURES, type Failure } from '../../chat/failures';
import type { Policy } from '../policy';
import type { RowHistory } from '../rowHistory';
import type { CircuitBreaker, Permit } from './breaker';
import type { Outcome } from './trip';

/** What a failure says about the row, taken by itself. */
export function outcomeOf(failure: Failure, policy: Policy): Outcome {
	const { reason: cause, waitMs = policy.rateLimitCooldownMs, isEarlyCut } = failure;
	const type = failure.outcome ?? FAILURES[cause].outcome;
	if (type === 'rateLimited') return { type, waitMs };
	return type === 'failure' ? { type, cause, severity: isEarlyCut ? 'slow' : 'down' } : { type };
}

/** Failures that one odd request can cause, on every row. A refused key is not among them. */
const MAY_BE_THE_REQUEST = ['server_error', 'network_error', 'bad_response', 'timeout'];

interface Suspicion {
	permit: Permit;
	outcome: Extract<Outcome, { type: 'failure' }>;
	history: RowHistory;
}

/**
 * Decides whether a failure is the row's or the request's, by what the other rows made of the same
 * request. So such failures reach their circuits only once another row has shown that.
 */
export class Blame {
	/** Whether the request failed on rows that were answering others all the while. */
	isRequestAtFault = false;
	private readonly suspicions = new Map<string, Suspicion>();
	private hasBegun = false;
	private recording: Promise<unknown> = Promise.resolve();

	constructor(
		private readonly breaker: CircuitBreaker,
		private readonly policy: Policy,
		private readonly startedAt: number,
	) {}

	async record(permit: Permit, failure: Failure, history: RowHistory): Promise<void> {
		const { reason: cause } = failure;
		const isPoor = FAILURES[cause].retry === 'repair';
		const plain = outcomeOf(failure, this.policy);
		const isSuspect =
			plain.type === 'failure' &&
			plain.severity === 'down' &&
			MAY_BE_THE_REQUEST.includes(cause) &&
			!permit.isProbe;
		if (!isPoor && !isSuspect) {
			return this.breaker.record(permit, plain);
		}
		const severity = !isPoor ? 'down' : cause === 'empty' ? 'empty' : 'poor';
		const outcome = { type: 'failure', cause, severity } as const;
		this.suspicions.set(permit.id.key, { permit, outcome, history });
	}

	/** A row has begun to answer, so the request is sound, and earlier errors were their rows' own. */
	confirmErrors(): void {
		// Only the first to begin counts. If it breaks off, this request may make every row do that.
		if (!this.hasBegun) this.confirm(({ outcome }) => outcome.severity === 'down');
		this.hasBegun = true;
	}

	/** A row is writing text that no rule will reject, so another row's empty answer was its own fault. */
	confirmEmpties(writerKey: string): void {
		this.confirm(
			({ permit, outcome }) => outcome.severity === 'empty' && permit.id.key !== writerKey,
		);
	}

	/** Does not wait for the store, lest that hold up the answer. */
	private confirm(isProven: (suspicion: Suspicion) => boolean): void {
		for (const [key, suspicion] of this.suspicions) {
			if (!isProven(suspicion)) continue;
			this.suspicions.delete(key);
			const { permit, outcome } = suspicion;
			this.recording = this.recording.then(() => this.breaker.record(permit, outcome));
		}
	}

	/** `answeredBy` is the circuit key of the row that gave a valid answer, if one did. */
	async settle(answeredBy?: string): Promise<void> {
		await this.recording;
		for (const [key, { permit, outcome, history }] of this.suspicions) {
			if (outcome.severity !== 'down') {
				// A poor answer counts only if another row did better: the rules may be impossible.
				if (key === answeredBy) continue;
				await this.breaker.record(permit, answeredBy ? outcome : { type: 'success' });
			} else if (!answeredBy && history.answeredAt > this.startedAt) {
				this.isRequestAtFault = true;
			} else {
				await this.breaker.record(permit, outcome);
			}
		}
	}

	/** For a request that was aborted: it proves nothing, but may hold a probe's lease. */
	async withdraw(): Promise<void> {
		for (const { permit } of this.suspicions.values()) {
			await this.breaker.record(permit, { type: 'ignored' });
		}
	}
}
