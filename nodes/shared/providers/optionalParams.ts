import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { UnsupportedParam } from '../engine/failures';

const UNSUPPORTED =
	/unsupported|not support|n't support|unavailable|not available|unknown|unrecogni[sz]ed|unexpected|not (permitted|allowed|enabled)|extra.forbidden|extra (input|field)|deprecated|instead/i;
const ABOUT_THE_VALUE = /invalid schema|too complex|keyword|propert(y|ies)|range|between/i;

/** The parameters that we add and can do without, and how a provider's error names each. */
const PARAMS = {
	temperature: {
		named: /temperature/i,
		warning: 'the model refuses this temperature, so the request was sent again without it.',
	},
	limitName: {
		named: /max_(completion_)?tokens/i,
		warning:
			'the server refuses our name for the output limit, so the request was sent again with the other (max_tokens, max_completion_tokens).',
	},
	jsonMode: {
		named:
			/response_?format|json_(schema|object)|output_(config|format)|response_?(json_?schema|mime_?type)|text\.format|structured output|json mode|\bschema\b/i,
		warning:
			'the model refuses our JSON mode, so the request was sent again without it. The answer is still checked.',
	},
	streamOptions: {
		named: /stream_?options|include_usage/i,
		warning: 'the server refuses stream_options, so the request was sent again without it.',
	},
	stream: {
		named: /\bstream(ing|ed)?\b/i,
		warning: 'the server refuses to stream, so the request was sent again for a whole reply.',
	},
	encryptedReasoning: {
		named: /encrypted.content|\binclude\b/i,
		warning: 'the model keeps no encrypted reasoning, so the request was sent again without it.',
	},
	nativeTurns: {
		named: /thinking|signature|different conversation|encrypted.content/i,
		warning:
			'the model refused its own earlier reasoning, so the request was sent again without it.',
	},
};

type Param = keyof typeof PARAMS;

/** Returns `value` if it may be sent, and notes that it was. */
export type Offer = <T>(param: Param, value: T | undefined) => T | undefined;

/** Remembered refusals. They expire, since a provider may come to support the parameter. */
const refusals = new LRUCache<string, true>({ max: 2000, ttl: 24 * 3600 * 1000 });

const digest = (value: unknown) => hash('sha256', JSON.stringify(value));

/** The optional parameters of one call: which were sent, and which one an error is about. */
export class OptionalParams {
	private readonly sent = new Map<Param, unknown>();

	constructor(
		private readonly row: string,
		private readonly omit: readonly UnsupportedParam[],
	) {}

	readonly offer: Offer = (param, value) => {
		if (value === undefined || this.omit.some((one) => one.param === param)) return undefined;
		if (this.memoryKeys(param, value).some((key) => refusals.has(key))) return undefined;
		this.sent.set(param, value);
		return value;
	};

	unsupportedIn(providerError: string): UnsupportedParam | undefined {
		const [param] = [...this.sent.keys()]
			// A limit that is too high stays too high under another name.
			.filter((sent) => sent !== 'limitName' || UNSUPPORTED.test(providerError))
			.filter((sent) => PARAMS[sent].named.test(providerError))
			.sort(
				(a, b) => providerError.search(PARAMS[a].named) - providerError.search(PARAMS[b].named),
			);
		if (!param) return undefined;

		// One caller's awkward schema must not cost every other caller the JSON mode.
		const unsupported = UNSUPPORTED.test(providerError) && !ABOUT_THE_VALUE.test(providerError);
		const [anyValue, thisValue] = this.memoryKeys(param, this.sent.get(param));
		const unsupportedKey = param === 'nativeTurns' ? undefined : unsupported ? anyValue : thisValue;
		return { param, unsupportedKey, warning: PARAMS[param].warning };
	}

	/** Only a resend that gets through proves what was refused. Later requests are then spared it. */
	accepted(): void {
		for (const { unsupportedKey } of this.omit)
			if (unsupportedKey) refusals.set(unsupportedKey, true);
	}

	private memoryKeys(param: Param, value: unknown): [string, string] {
		return [`${this.row} ${param}`, `${this.row} ${param} ${digest(value)}`];
	}
}
