import type * as Prices from '@pydantic/genai-prices';
import type { ListPrice } from '../engine/budgets/cost';
import { serverAt } from '../protocols/openai/servers';

/** The list's IDs of the vendors that have more hosts than it knows, such as regional ones. */
const PROVIDER_IDS: Record<string, string | undefined> = {
	OpenAI: 'openai',
	xAI: 'x-ai',
	Mistral: 'mistral',
	Together: 'together',
};

const OLLAMA_PORT = /^\w+:\/\/[^/]+:11434(\/|$)/;

/** Gemini and Perplexity put these before a model's name, and the list does not. */
const PREFIX = /^(models|perplexity)\//;

/** From the list that comes with `@pydantic/genai-prices`, which is never updated over the network. */
export const listPrice: ListPrice = (url, modelId, tokens) => {
	if (OLLAMA_PORT.test(url)) return 0;
	// No vendor is reached without TLS, and a local model may bear a vendor's name.
	if (!url.startsWith('https:')) return undefined;
	// Not imported: loading it takes a tenth of a second, which a chain with its own prices is spared.
	// eslint-disable-next-line @typescript-eslint/no-require-imports
	const { calcPrice } = require('@pydantic/genai-prices') as typeof Prices;
	const usage = {
		input_tokens: tokens.input,
		output_tokens: tokens.output,
		cache_read_tokens: tokens.cacheRead,
		cache_write_tokens: tokens.cacheWrite,
		cache_write_1h_tokens: tokens.cacheWrite1h,
		web_searches: tokens.webSearches,
	};
	const providerId = PROVIDER_IDS[serverAt(new URL(url))?.vendor ?? ''];
	const options = {
		...(providerId ? { providerId } : { providerApiUrl: url }),
		...(tokens.serviceTier && { priceContext: { service_tier: tokens.serviceTier } }),
	};
	const priceOf = (id: string) => calcPrice(usage, id, options)?.total_price;
	try {
		return priceOf(modelId) ?? priceOf(modelId.replace(PREFIX, ''));
	} catch {
		// It throws on counts that contradict each other.
		return undefined;
	}
};
