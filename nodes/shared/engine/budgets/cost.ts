import type { Row, Tokens } from '../../chat/model';

/** A call's cost in USD at a vendor's own address, if its model's price is known. */
export type ListPrice = (url: string, modelId: string, tokens: Tokens) => number | undefined;

/** USD per million tokens. */
type Prices = Pick<Row, 'inputPrice' | 'outputPrice' | 'cachedInputPrice'>;

/** What a budget counts where no price is known. Only the dearest models cost more. */
const CAUTIOUS_PRICES = { inputPrice: 5, outputPrice: 25, cachedInputPrice: 1 };

export const NO_PRICE = `its price is not known, so budgets count it at $${CAUTIOUS_PRICES.inputPrice} per million input tokens and $${CAUTIOUS_PRICES.outputPrice} per million output tokens. Set the row's Price of Input and Price of Output, both to 0 if the model is free.`;

/** A cache write as a multiple of the input's price, by how long the entry is kept. */
const CACHE_WRITE = { fiveMinutes: 1.25, anHour: 2 };
const WEB_SEARCH_USD = 0.01;

/** A row, and where its calls go. */
interface Billed {
	row: Row;
	url?: string;
	/** As the provider named it, if it did. */
	modelId?: string;
}

function costAt(prices: Prices, tokens: Tokens): number {
	const { inputPrice = 0, outputPrice = 0, cachedInputPrice = inputPrice } = prices;
	const { input, output, cacheRead = 0, cacheWrite = 0, cacheWrite1h = 0 } = tokens;
	const plain = input - cacheRead - cacheWrite;
	const written =
		(cacheWrite - cacheWrite1h) * CACHE_WRITE.fiveMinutes + cacheWrite1h * CACHE_WRITE.anHour;
	const inputCost = (plain + written) * inputPrice + cacheRead * cachedInputPrice;
	const isFree = inputPrice === 0 && outputPrice === 0;
	const searchesUsd = isFree ? 0 : (tokens.webSearches ?? 0) * WEB_SEARCH_USD;
	return (inputCost + output * outputPrice) / 1e6 + searchesUsd;
}

/** At the row's prices, else as the server says, else by the list. A call that used nothing costs nothing. */
export function knownCost(
	{ row, url, modelId }: Billed,
	tokens: Tokens,
	listPrice?: ListPrice,
): number | undefined {
	const lacksPrice =
		(tokens.input > 0 && row.inputPrice === undefined) ||
		(tokens.output > 0 && row.outputPrice === undefined);
	if (!lacksPrice) return costAt(row, tokens);
	return tokens.costUsd ?? (url ? listPrice?.(url, modelId || row.model, tokens) : undefined);
}

/** With a cautious price in place of each that the row lacks. */
export function cautiousCost(row: Row, tokens: Tokens): number {
	const { inputPrice, outputPrice = CAUTIOUS_PRICES.outputPrice } = row;
	return costAt({ ...(inputPrice === undefined ? CAUTIOUS_PRICES : row), outputPrice }, tokens);
}
