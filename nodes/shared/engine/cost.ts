import type { Row, Tokens } from '../chat/model';

/** A call's cost in USD at a vendor's own address, if its model's price is known. */
export type ListPrice = (url: string, modelId: string, tokens: Tokens) => number | undefined;

/** The cost at the prices that the owner gave the row, if they cover the call. */
export function costAtRowPrices(tokens: Tokens, row: Row): number | undefined {
	const { input, output, cacheRead = 0 } = tokens;
	const { inputPrice, outputPrice, cachedInputPrice } = row;
	if ((input && inputPrice === undefined) || (output && outputPrice === undefined))
		return undefined;
	const cached = cachedInputPrice === undefined ? 0 : Math.min(cacheRead, input);
	const inputCost = (input - cached) * (inputPrice ?? 0) + cached * (cachedInputPrice ?? 0);
	return (inputCost + output * (outputPrice ?? 0)) / 1e6;
}
