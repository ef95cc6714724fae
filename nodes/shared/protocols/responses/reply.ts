import { asObject, asObjects, asString, type JsonObject } from '../../base/json';
import type { Client } from '../protocol';
import { endingOf } from '../finishReasons';
import { count, searchesInOutput, tokensOf } from '../usage';

export const isAnswer = (item: JsonObject): boolean =>
	item.type === 'message' && item.phase !== 'commentary';

const textOf = (item: JsonObject): string =>
	asObjects(item.content)
		.map((part) => (part.type === 'output_text' ? asString(part.text) : ''))
		.join('');

/** Some models send their message twice in a row. It counts once. */
export const answerIn = (items: JsonObject[]): string =>
	items
		.filter(isAnswer)
		.map(textOf)
		.filter(Boolean)
		.filter((text, at, texts) => text !== texts[at - 1])
		.join('');

export const refusalsIn = (items: JsonObject[]): JsonObject[] =>
	items
		.filter(isAnswer)
		.flatMap((item) => asObjects(item.content))
		.filter((part) => part.type === 'refusal');

export const readReply: Client['readReply'] = (body) => {
	if (!Array.isArray(body.output)) return undefined;
	const items = asObjects(body.output);
	const status = asString(asObject(body.incomplete_details).reason) || asString(body.status);
	return {
		text: answerIn(items),
		toolCalls: items
			.filter((item) => item.type === 'function_call')
			.map((call) => ({ vendorId: call.call_id, name: call.name, input: call.arguments })),
		native: items,
		ending: endingOf([status === 'completed' ? '' : status], refusalsIn(items).length > 0),
	};
};

export const readUsage: Client['readUsage'] = (body) => {
	const usage = asObject(body.usage);
	const details = asObject(usage.input_tokens_details);
	const counts = {
		input: count(usage.input_tokens),
		output: count(usage.output_tokens),
		cacheRead: count(details.cached_tokens),
		cacheWrite: count(details.cache_write_tokens),
		webSearches: searchesInOutput(body.output),
		serviceTier: asString(body.service_tier),
	};
	return tokensOf(counts, usage);
};
