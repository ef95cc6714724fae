import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { UnsupportedParam } from '../chat/failures';
import type { OptionalParam, UnlessRefused } from '../protocols/protocol';
import { findRefusedLimit } from './errors/refusedLimit';
import { findRefusedParam, type Rejection } from './errors/refusedParam';
import { isHint, TUNING_REFUSALS } from './errors/refusedTuning';

/** Remembered refusals. They expire, since a provider may come to support the parameter. */
const refusals = new LRUCache<string, true>({ max: 2000, ttl: 24 * 3600 * 1000 });
/** Remembered ceilings on the output limit. */
const ceilings = new LRUCache<string, number>({ max: 2000, ttl: 24 * 3600 * 1000 });

const digest = (value: unknown) => hash('sha256', JSON.stringify(value));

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

	/** What to go without after thinking has used up the output limit, unless the model cannot think less. */
	get lessThinking(): UnsupportedParam | undefined {
		if (!this.wasSent('moreThinking') || !this.wasSent('reasoningEffort')) return undefined;
		return { param: 'moreThinking', warning: TUNING_REFUSALS.moreThinking.warning };
	}

	private wasSent(param: OptionalParam): boolean {
		return this.sent.has(param);
	}

	/** The highest output limit that the row takes, if it has refused one. */
	get ceiling(): number | undefined {
		return this.omit.find(({ ceiling }) => ceiling)?.ceiling ?? ceilings.get(this.row);
	}

	unsupportedIn(rejection: Rejection): UnsupportedParam | undefined {
		const refused = findRefusedParam(rejection, (param) => this.wasSent(param));
		// These two are also what an error about the limit's value may be taken for.
		const mayBeLimit = !refused || refused.param === 'limitName' || refused.param === 'jsonMode';
		const limit = mayBeLimit ? findRefusedLimit(rejection) : undefined;
		if (limit) {
			const { ceiling, warning, isLasting } = limit;
			return {
				param: 'maxTokens',
				warning,
				ceiling,
				unsupportedKey: isLasting ? this.row : undefined,
			};
		}
		if (!refused) return undefined;
		const { param, scope, warning } = refused;
		const [anyValue, thisValue] = this.memoryKeys(param, this.sent.get(param));
		const keys = { 'any value': anyValue, 'this value': thisValue, none: undefined };
		return { param, warning, unsupportedKey: keys[scope] };
	}

	/** Call this when a resend gets through, which proves what was refused. Later requests leave it out. */
	rememberRefusals(): void {
		for (const { unsupportedKey, ceiling } of this.omit) {
			if (!unsupportedKey) continue;
			if (ceiling) ceilings.set(unsupportedKey, ceiling);
			else refusals.set(unsupportedKey, true).set(this.row, true);
		}
	}

	/** A row that has refused anything has an entry of its own, so that other rows skip the hashing. */
	private wasRefused(param: OptionalParam, value: unknown): boolean {
		return refusals.has(this.row) && this.memoryKeys(param, value).some((key) => refusals.has(key));
	}

	private memoryKeys(param: OptionalParam, value: unknown): [string, string] {
		return [`${this.row} ${param}`, `${this.row} ${param} ${digest(value)}`];
	}
}
