import { valueAt, withValueAt, type JsonObject } from '../../base/json';
import { mergeParams, PARAM_KEYS, type Params } from '../../chat/params';
import { THINKING_FIELDS } from '../../protocols/effort';
import { namesSetIn } from '../../protocols/paramNames';
import type { Api, Client } from '../../protocols/protocol';
import type { OutputLimit } from '../stopped';

/** What a row asks its provider for. Its parameters include those that it has from the chain. */
export interface Target extends Params {
	name: string;
	model: string;
	api: Api;
	extraBody: JsonObject;
	stream: boolean;
}

export interface CallParams {
	params: Params;
	extraBody: JsonObject;
	limit?: OutputLimit;
}

/**
 * The parameters of one call, from the row and the caller. One that the row's Extra Body sets is
 * sent from there alone, even if a server refuses it. A caller, or the model's ceiling, can still
 * lower its output limit.
 */
export function paramsFor(
	row: Target,
	caller: Params | undefined,
	client: Client,
	ceiling = Infinity,
): CallParams {
	const { paramNames, defaultMaxTokens, leastMaxTokens = 1 } = client;
	let { extraBody } = row;
	const limitNames = namesSetIn(extraBody, paramNames.maxTokens);
	const limitInBody = limitNames
		.map((name) => valueAt(extraBody, name))
		.find((value) => typeof value === 'number');
	const ownersLimit = limitNames.length > 0 ? limitInBody : (row.maxTokens ?? defaultMaxTokens);

	const params = mergeParams({ ...row, maxTokens: ownersLimit }, caller);
	const isCeiling = (params.maxTokens ?? 0) > ceiling;
	if (isCeiling) params.maxTokens = ceiling;
	const isLowered = params.maxTokens !== ownersLimit;
	params.maxTokens &&= Math.max(params.maxTokens, leastMaxTokens);
	const { maxTokens } = params;
	const isCallers = isLowered && !isCeiling;
	for (const name of isLowered ? limitNames : []) {
		extraBody = withValueAt(extraBody, name, maxTokens);
	}
	if (Object.keys(extraBody).length > 0) {
		for (const key of PARAM_KEYS) {
			if (namesSetIn(extraBody, paramNames[key]).length > 0) params[key] = undefined;
		}
		if (namesSetIn(extraBody, THINKING_FIELDS).length > 0) params.reasoningEffort = undefined;
	}

	const limit = maxTokens ? { tokens: maxTokens, isCallers, isCeiling } : undefined;
	return { params, extraBody, limit };
}
