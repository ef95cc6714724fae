import { asArray, asObject, asObjects, type JsonObject } from '../base/json';
import { rounded } from '../base/longNumber';
import type { Tokens } from '../chat/model';

const XAI_TICKS_PER_USD = 1e10;

export const count = (value: unknown): number =>
	typeof value === 'number' && value > 0 && value < 2 ** 31 ? Math.round(value) : 0;

const isAmount = (value: unknown): value is number =>
	typeof value === 'number' && value >= 0 && Number.isFinite(value);

function reasoningIn(usage: JsonObject): number {
	const details = asObject(usage.completion_tokens_details ?? usage.output_tokens_details);
	return count(details.reasoning_tokens ?? details.thinking_tokens ?? usage.thoughtsTokenCount);
}

/** What the server says that the call cost, in USD. */
function statedCost(usage: JsonObject): number | undefined {
	const { cost, cost_in_usd_ticks: ticks } = usage;
	// With the owner's own vendor key, OpenRouter's cost is only its fee.
	const upstream = usage.is_byok && asObject(usage.cost_details).upstream_inference_cost;
	if (isAmount(cost)) return cost + (isAmount(upstream) ? upstream : 0);
	if (isAmount(ticks)) return ticks / XAI_TICKS_PER_USD;
	// Perplexity's and DeepInfra's.
	return [asObject(cost).total_cost, usage.estimated_cost].find(isAmount);
}

/** The vendors' names for the tier that costs the usual price. */
const USUAL_TIERS = ['', 'auto', 'default', 'standard', 'on_demand'];

/** Anthropic's field, which gateways pass on. */
const searchesInUsage = (usage: JsonObject): number =>
	count(asObject(usage.server_tool_use).web_search_requests);

/** Among the output items of Responses. Opening a page, or looking through one, is free. */
export const searchesInOutput = (items: unknown): number =>
	asObjects(items).filter(
		({ type, action }) =>
			type === 'web_search_call' && (asObject(action).type ?? 'search') === 'search',
	).length;

/** In Gemini's `groundingMetadata`. */
export const searchesInGrounding = (grounding: unknown): number =>
	asArray(asObject(grounding).webSearchQueries).filter(Boolean).length;

/** Adds what `usage` says under the same name everywhere. Cached tokens are part of the input, so they never exceed it. */
export function tokensOf(counts: Tokens, usage: JsonObject): Tokens {
	const { input, output, serviceTier = '' } = counts;
	const cacheRead = Math.min(counts.cacheRead ?? 0, input);
	const cacheWrite = Math.min(counts.cacheWrite ?? 0, input - cacheRead);
	const forAnHour = count(asObject(usage.cache_creation).ephemeral_1h_input_tokens);
	const cacheWrite1h = Math.min(forAnHour, cacheWrite);
	const webSearches = counts.webSearches || searchesInUsage(usage);
	const reasoning = Math.min(reasoningIn(usage), output);
	const costUsd = statedCost(rounded(usage));
	return {
		input,
		output,
		...(reasoning > 0 && { reasoning }),
		...(cacheRead > 0 && { cacheRead }),
		...(cacheWrite > 0 && { cacheWrite }),
		...(cacheWrite1h > 0 && { cacheWrite1h }),
		...(webSearches > 0 && { webSearches }),
		...(!USUAL_TIERS.includes(serviceTier) && { serviceTier }),
		...(costUsd !== undefined && { costUsd }),
	};
}
