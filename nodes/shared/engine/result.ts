import { sumBy } from '../base/collections';
import type { JsonObject } from '../base/json';
import { withDigitStrings } from '../base/longNumber';
import type { AlertEvent } from '../options/chain';
import type { FailReason } from '../chat/failures';

export interface Attempt {
	provider: string;
	model: string;
	http_status: number | null;
	valid: boolean;
	fail_reason?: FailReason;
	message?: string;
	latency_ms: number;
	/** Null if the model wrote nothing. */
	first_token_ms: number | null;
}

export interface ToolCall {
	id: string;
	name: string;
	arguments: JsonObject;
}

export interface Skip {
	provider: string;
	reason:
		'circuit_open' | 'not_configured' | 'budget_exhausted' | 'over_budget' | 'unsupported_file';
	message: string;
	retry_at: string | null;
}

export interface Usage {
	input_tokens: number;
	output_tokens: number;
	cost_usd: number | null;
	/** The calls that `cost_usd` leaves out, as their price is not known. */
	unpriced_calls: number;
	/** Set if the tokens of a call were estimated, since its provider did not report them. */
	estimated?: true;
}

export interface Alert {
	event: AlertEvent;
	text: string;
}

const STATUS_CODES = { success: 200, stale: 200, degraded: 503, invalid: 400 };
export type Status = keyof typeof STATUS_CODES;

/** The node's output item, and what the library returns. */
export interface Result {
	status: Status;
	status_code: number;
	stale: boolean;
	degraded: boolean;
	cached: boolean;
	drill: boolean;
	output: string;
	parsed: unknown;
	tool_calls: ToolCall[];
	final_provider: string | null;
	model: string | null;
	attempts: Attempt[];
	skipped: Skip[];
	usage: Usage;
	latency_ms: number;
	prompt_hash: string | null;
	request_id: string;
	cache_age_seconds: number | null;
	alerts: Alert[];
	warnings: string[];
}

export interface CallUsage extends Omit<Usage, 'unpriced_calls'> {
	/** What a budget counted for a call whose price is not known. */
	assumed_cost_usd?: number;
}

export const countedUsd = (usage: CallUsage): number =>
	usage.cost_usd ?? usage.assumed_cost_usd ?? 0;

/** The cost is that of the priced calls, and null only if none of those cost anything. */
export function totalUsage(usages: CallUsage[]): Usage {
	const sum = (key: 'input_tokens' | 'output_tokens' | 'cost_usd') =>
		sumBy(usages, (usage) => usage[key] ?? 0);
	const unpriced_calls = usages.filter(({ cost_usd }) => cost_usd === null).length;
	const cost = Number(sum('cost_usd').toPrecision(12));
	return {
		input_tokens: sum('input_tokens'),
		output_tokens: sum('output_tokens'),
		cost_usd: unpriced_calls > 0 && cost === 0 ? null : cost,
		unpriced_calls,
		...(usages.some(({ estimated }) => estimated) && { estimated: true }),
	};
}

export function resultOf(status: Status, known: Partial<Result>): Result {
	// The answer comes early, as the editor shows an item's keys from left to right.
	const blank: Result = {
		status,
		output: '',
		parsed: null,
		final_provider: null,
		model: null,
		status_code: STATUS_CODES[status],
		stale: status === 'stale',
		degraded: status === 'degraded',
		cached: false,
		drill: false,
		attempts: [],
		skipped: [],
		usage: totalUsage([]),
		latency_ms: 0,
		prompt_hash: null,
		request_id: '',
		cache_age_seconds: null,
		alerts: [],
		warnings: [],
		tool_calls: [],
	};
	const { parsed = null, tool_calls = [] } = known;
	return { ...blank, ...known, ...withDigitStrings({ parsed, tool_calls }) };
}
