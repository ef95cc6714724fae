import { isObject, type JsonObject } from '../shared/base/json';
import { DEFAULT_MAX_TOKENS } from '../shared/options/row';
import { tuningOf, type RowSettings } from '../shared/settings/rows';

/** What a caller may change about a row. */
export interface Tuning {
	temperature?: number;
	maxTokens?: number;
	/** Whether a text that the caller's limit cut off is still of use. */
	acceptsCut: boolean;
}

/** The output limit, as each protocol calls it. */
const LIMIT_KEY = /^(max_tokens|max_completion_tokens|max_output_tokens|maxOutputTokens)$/;

const limitsIn = (body: JsonObject): number[] =>
	Object.entries(body).flatMap(([key, value]) => {
		if (isObject(value)) return key === 'generationConfig' ? limitsIn(value) : [];
		return LIMIT_KEY.test(key) && typeof value === 'number' ? value : [];
	});

const withLimit = (body: JsonObject, limit: number): JsonObject =>
	Object.fromEntries(
		Object.entries(body).map(([key, value]) => {
			if (key === 'generationConfig' && isObject(value)) return [key, withLimit(value, limit)];
			return [key, LIMIT_KEY.test(key) ? limit : value];
		}),
	);

/** A limit in the row's Extra Body beats its option, as it does in the request that is sent. */
const ownersLimit = ({ extraBody, maxTokens, provider }: RowSettings): number =>
	limitsIn(extraBody)[0] ?? maxTokens ?? (provider === 'anthropic' ? DEFAULT_MAX_TOKENS : Infinity);

/** The row as one caller wants it. The owner's output limit can only be lowered. */
export function tuned(row: RowSettings, caller: Tuning): RowSettings {
	const { temperature = row.temperature, maxTokens = Infinity, acceptsCut } = caller;
	const changed = {
		...row,
		temperature,
		...(maxTokens < ownersLimit(row) && {
			maxTokens,
			acceptsCut,
			extraBody: withLimit(row.extraBody, maxTokens),
		}),
	};
	return { ...changed, tuning: tuningOf(changed) };
}
