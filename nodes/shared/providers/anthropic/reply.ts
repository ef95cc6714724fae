import { asObject, asObjects, asString, isObject } from '../../base/json';
import type { FailReason } from '../../engine/failures';
import type { ApiFormat } from '../apiFormat';
import { count, stopped } from '../replyParts';

/** Compatible servers may leave the reason out. */
const FINISHED = ['end_turn', 'stop_sequence', 'tool_use', ''];

const UNFINISHED = new Map<string, FailReason>([
	['max_tokens', 'truncated'],
	['model_context_window_exceeded', 'truncated'],
	['refusal', 'refusal'],
	['schema_enforcement_failed', 'schema_mismatch'],
]);

export const read: ApiFormat['read'] = (body) => {
	const stopReason = asString(body.stop_reason);
	if (!FINISHED.includes(stopReason)) {
		const category = asString(asObject(body.stop_details).category);
		const detail = category ? `${stopReason}, ${category}` : stopReason;
		return stopped(UNFINISHED.get(stopReason) ?? 'bad_response', detail);
	}
	if (!Array.isArray(body.content)) return undefined;

	const blocks = asObjects(body.content);
	const ofType = (type: string) => blocks.filter((block) => block.type === type);
	return {
		text: ofType('text')
			.map((block) => asString(block.text))
			.join(''),
		toolCalls: ofType('tool_use').map(({ id, name, input }) => ({
			vendorId: asString(id),
			name: asString(name),
			input: isObject(input) ? input : undefined,
		})),
		// It sends empty text blocks, but does not take them back.
		native: blocks.filter((block) => block.type !== 'text' || asString(block.text).trim()),
	};
};

export const spent: ApiFormat['spent'] = (body) => {
	const usage = asObject(body.usage);
	const cached = count(usage.cache_read_input_tokens) + count(usage.cache_creation_input_tokens);
	return { input: count(usage.input_tokens) + cached, output: count(usage.output_tokens) };
};
