import { clip } from '../base/text';
import { attempt, type Answer, type Call, type Rejection } from './attempt';
import type { Blocked, Permit } from './breaker/breaker';
import { textMessage, type Prompt } from './conversation';
import { FAILURES, type UnsupportedParam } from './failures';
import type { Connection, Row } from './model';
import type { Run } from './run';

const LONGEST_QUOTE_IN_REPAIR = 32_000;

export type Win = Answer & { row: Row; pass: Permit };

/** How a turn ends: with the answer, with a place in a later round, out, or ending the request. */
export type Turn = Win | 'later' | 'out' | 'stop';

interface Position {
	isFollowed: () => Promise<boolean>;
	/** Whether the row may be probed before its cooldown ends. */
	early?: boolean;
}

function repairOf(prompt: Prompt, { text, failure }: Rejection): Prompt {
	const turns = [
		// Providers refuse an empty turn, and some refuse a user's turn straight after a tool's.
		textMessage('assistant', clip(text, LONGEST_QUOTE_IN_REPAIR).trim() || '(no text)'),
		textMessage(
			'user',
			`That reply cannot be used. ${failure.correction ?? failure.message} Answer again in full, without remarking on this.`,
		),
	];
	return { ...prompt, messages: [...prompt.messages, ...turns] };
}

function whyBlocked({ standing, lastCause }: Blocked): string {
	if (standing.is === 'resting') return 'The row is waiting out a rate limit.';
	const cause = lastCause ? ` after ${lastCause}: ${FAILURES[lastCause].meaning}` : '';
	const probe = standing.is === 'beingProbed' ? ' Another request is probing it.' : '';
	return `The circuit is open${cause}.${probe}`;
}

/** A row, and what one request has learnt about it. */
export class Contender {
	/** When its rate-limit wait ends, on the run's clock. Undefined if it is not waiting. */
	restsUntil: number | undefined;
	private repairsLeft: number;
	private readonly omit: UnsupportedParam[] = [];

	constructor(
		private readonly run: Run,
		private readonly row: Row,
	) {
		this.repairsLeft = run.policy.repairAttempts;
	}

	async circuitKey(): Promise<string | undefined> {
		const connection = await this.row.connect();
		return 'problem' in connection ? undefined : connection.circuitKey;
	}

	async isCallable(): Promise<boolean> {
		if (this.isSimulated() || this.isResting()) return false;
		const key = await this.circuitKey();
		return key !== undefined && this.run.breaker.isCallable(key);
	}

	async takeTurn(position: Position): Promise<Turn> {
		const { run, row } = this;
		if (this.isSimulated()) {
			const message = 'This is a drill: the row is named in simulateFailure and was not called.';
			const failure = { reason: 'simulated', message } as const;
			run.log.called(row, { httpStatus: null, latencyMs: 0, failure });
			return 'out';
		}
		if (this.isResting()) return 'later';
		this.restsUntil = undefined;

		const connection = await row.connect();
		if ('problem' in connection) {
			run.log.skipped(row, 'not_configured', connection.problem);
			return 'out';
		}

		let next: Turn | { again: Prompt } = { again: run.prompt };
		while (typeof next === 'object' && 'again' in next) {
			next = await this.callOnce(connection, next.again, position);
		}
		return next;
	}

	private async callOnce(
		connection: Connection,
		prompt: Prompt,
		{ isFollowed, early = false }: Position,
	): Promise<Turn | { again: Prompt }> {
		const { run, row } = this;
		if (!run.deadline.leavesTimeAfter(0)) {
			const message = 'The total timeout (totalTimeoutSeconds) ran out before its turn.';
			run.log.skipped(row, 'budget_exhausted', message);
			return 'out';
		}

		const id = { key: connection.circuitKey, provider: row.name, model: row.model };
		const pass = await run.breaker.admit(
			id,
			Math.min(row.timeoutMs, run.deadline.remainingMs),
			early,
		);
		if ('standing' in pass) return this.skip(pass);

		const allowance = await run.deadline.allow(row.timeoutMs, isFollowed);
		const omit = this.omit;
		const ending = await this.attemptWith(pass, { row, connection, prompt, omit, allowance });
		if ('reply' in ending) return { ...ending, row, pass };

		await run.breaker.report(pass, ending.finding);
		return this.afterFailure(ending, prompt, id.key);
	}

	private async attemptWith(pass: Permit, call: Call): Promise<Answer | Rejection> {
		const { breaker } = this.run;
		breaker.outdate();
		try {
			return await attempt(this.run, call);
		} catch (stopped) {
			// Says nothing about the row, but hands back the lease if this was the probe.
			await breaker.report(pass, { type: 'unknown' });
			throw stopped;
		}
	}

	private afterFailure(
		rejection: Rejection,
		prompt: Prompt,
		key: string,
	): Turn | { again: Prompt } {
		const { run, row } = this;
		const { reason, unsupported } = rejection.failure;
		if (unsupported && !this.omit.some(({ param }) => param === unsupported.param)) {
			this.omit.push(unsupported);
			run.log.warnings.push(`${row.name}: ${unsupported.warning}`);
			return { again: prompt };
		}
		if (reason === 'refusal' && run.policy.onRefusal === 'stop') return 'stop';
		if (rejection.finding.type === 'limited') return this.rest(rejection.finding.waitMs);

		const { again } = FAILURES[reason];
		if (again === 'repair' && this.repairsLeft > 0) {
			this.repairsLeft -= 1;
			return { again: repairOf(run.prompt, rejection) };
		}
		return again === 'laterRound' && !run.breaker.isOpen(key) ? 'later' : 'out';
	}

	private skip(blocked: Blocked): Turn {
		const { standing, waitMs } = blocked;
		const retryAt = 'until' in standing ? standing.until : undefined;
		this.run.log.skipped(this.row, 'circuit_open', whyBlocked(blocked), retryAt);
		return standing.is === 'resting' ? this.rest(waitMs) : 'out';
	}

	private rest(waitMs: number): Turn {
		this.restsUntil = this.run.clock.now() + waitMs;
		return 'later';
	}

	private isResting(): boolean {
		return this.restsUntil !== undefined && this.run.clock.now() < this.restsUntil;
	}

	private isSimulated(): boolean {
		return this.run.policy.simulateFailure.includes(this.row.name);
	}
}
