import type * as Prices from '@pydantic/genai-prices';
import type { ListPrice } from '../engine/cost';

/** From the list that comes with `@pydantic/genai-prices`, which is never updated over the network. */
export const listPrice: ListPrice = (url, modelId, { input, output, cacheRead, cacheWrite }) => {
	// No vendor is reached without TLS, and a local model may bear a vendor's name.
	if (!url.startsWith('https:')) return undefined;
	// Not imported: loading it takes a tenth of a second, which a chain with its own prices is spared.
	// eslint-disable-next-line @typescript-eslint/no-require-imports
	const { calcPrice } = require('@pydantic/genai-prices') as typeof Prices;
	const usage = {
		input_tokens: input,
		output_tokens: output,
		cache_read_tokens: cacheRead,
		cache_write_tokens: cacheWrite,
	};
	try {
		return calcPrice(usage, modelId, { providerApiUrl: url })?.total_price;
	} catch {
		// It throws on counts that contradict each other.
		return undefined;
	}
};
