import { LRUCache } from 'lru-cache';
import { digest } from '../base/digest';
import { FAILURES, type Failure, type UnsupportedParam } from '../chat/failures';
import type { OptionalParam, UnlessRefused } from '../protocols/protocol';
import type { Diagnosis } from './errors/diagnose';
import { isHint, REFUSALS } from './errors/refusals';
import { findCeiling } from './errors/refusedLimit';
import { findRefusedParam } from './errors/refusedParam';

/** Remembered refusals. They expire, since a provider may come to support the parameter. */
const refusals = new LRUCache<string, UnsupportedParam>({ max: 4000, ttl: 24 * 3600 * 1000 });

/** The optional parameters of one call: which may be sent, which were, and which one was refused. */
export class OptionalParams {
	private readonly sent = new Map<OptionalParam, unknown>();

	constructor(
		private readonly row: string,
		private readonly omit: readonly UnsupportedParam[],
	) {}

	readonly unlessRefused: UnlessRefused = (param, value) => {
		if (value === undefined || this.omits(param) || this.wasRefused(param, value)) return undefined;
		if (isHint(param)) {
			if (this.omits('hints')) return undefined;
			this.sent.set('hints', true);
		}
		this.sent.set(param, value);
		return value;
	};

	/** Whether this request has found that it must go without something. */
	omits(param: string): boolean {
		return this.omit.some((one) => one.param === param);
	}

	/** The highest output limit that the row takes, if it has refused one. */
	get ceiling(): number | undefined {
		return (this.omit.find(({ ceiling }) => ceiling) ?? refusals.get(this.keyOf('maxTokens')))
			?.ceiling;
	}

	/** Adds the parameter to go without, if the failure is about one. That is no fault of the row. */
	withRemedy(diagnosis: Diagnosis, status: number, limit?: number): Failure {
		const { objection: _objection, isCutByThinking, ...failure } = diagnosis;
		if (isCutByThinking && this.sent.has('moreThinking') && this.sent.has('reasoningEffort')) {
			const { warning } = REFUSALS.moreThinking;
			return { ...failure, unsupported: { param: 'moreThinking', warning } };
		}
		if (FAILURES[failure.reason].countsAs === 'success') {
			if (status < 300) this.rememberRefusals();
			return failure;
		}
		const unsupported = this.unsupportedIn(diagnosis, status, limit);
		return unsupported ? { reason: 'bad_request', message: failure.message, unsupported } : failure;
	}

	/** Call this when a resend gets through, which proves what was refused. Later requests leave it out. */
	rememberRefusals(): void {
		for (const one of this.omit) {
			if (one.unsupportedKey) refusals.set(one.unsupportedKey, one).set(this.row, one);
		}
	}

	private unsupportedIn(
		diagnosis: Diagnosis,
		status: number,
		limit?: number,
	): UnsupportedParam | undefined {
		const [param, scope] = findRefusedParam(diagnosis, status, (one) => this.sent.has(one)) ?? [];
		// These two are also what an error about the limit's value may be taken for.
		if (limit && (!param || param === 'limitName' || param === 'jsonMode')) {
			const { ceiling = limit, isLasting } = findCeiling(diagnosis, limit) ?? {};
			const warning = `the model refuses an output limit of ${limit} tokens, so the request was sent again with ${ceiling}.`;
			const unsupportedKey = isLasting ? this.keyOf('maxTokens') : undefined;
			if (ceiling < limit) return { param: 'maxTokens', warning, ceiling, unsupportedKey };
		}
		if (!param) return undefined;
		const value = scope === 'this value' ? this.sent.get(param) : undefined;
		const unsupportedKey = scope === 'none' ? undefined : this.keyOf(param, value);
		return { param, warning: REFUSALS[param].warning, unsupportedKey };
	}

	/** A row that has refused anything has an entry of its own, so that other rows skip the hashing. */
	private wasRefused(param: OptionalParam, value: unknown): boolean {
		if (!refusals.has(this.row)) return false;
		return refusals.has(this.keyOf(param)) || refusals.has(this.keyOf(param, value));
	}

	/** Without a value, the key stands for every value. */
	private keyOf(param: string, value?: unknown): string {
		return `${this.row} ${param} ${value === undefined ? '' : digest(value)}`;
	}
}
