import { asObject, asObjects, asString, type JsonObject } from '../../base/json';
import type { Client } from '../protocol';
import { count, tokensOf } from '../usage';

/** Compatible servers may leave the reason out. */
const FINISHED = ['end_turn', 'stop_sequence', 'tool_use', ''];

/** Anthropic sends empty text blocks, but does not take them back. */
export const blocksToSendBack = ({ content }: JsonObject): JsonObject[] =>
	asObjects(content).filter((block) => block.type !== 'text' || asString(block.text).trim());

export const readReply: Client['readReply'] = (body) => {
	const stopReason = asString(body.stop_reason);
	const category = asString(asObject(body.stop_details).category);
	const detail = category ? `${stopReason}, ${category}` : stopReason;
	const ending = FINISHED.includes(stopReason) ? undefined : detail;
	if (!ending && !Array.isArray(body.content)) return undefined;

	const blocks = asObjects(body.content);
	const ofType = (type: string) => blocks.filter((block) => block.type === type);
	return {
		text: ofType('text')
			.map((block) => asString(block.text))
			.join(''),
		toolCalls: ofType('tool_use').map(({ id, name, input }) => ({ vendorId: id, name, input })),
		native: blocksToSendBack(body),
		ending,
		stopText: asString(body.stop_sequence),
	};
};

export const readUsage: Client['readUsage'] = (body) => {
	const usage = asObject(body.usage);
	const cacheRead = count(usage.cache_read_input_tokens);
	const cacheWrite = count(usage.cache_creation_input_tokens);
	const input = count(usage.input_tokens) + cacheRead + cacheWrite;
	return tokensOf({ input, output: count(usage.output_tokens), cacheRead, cacheWrite }, usage);
};
