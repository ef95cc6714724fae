import { asObject, asObjects, asString } from '../../base/json';
import type { FailReason } from '../../engine/failures';
import type { ApiFormat } from '../apiFormat';
import { count, stopped, toolArguments } from '../replyParts';

const UNFINISHED = new Map<string, FailReason>([
	['max_output_tokens', 'truncated'],
	['content_filter', 'refusal'],
	['failed', 'server_error'],
]);

export const read: ApiFormat['read'] = (body) => {
	if (!Array.isArray(body.output)) return undefined;
	const ending = asString(asObject(body.incomplete_details).reason) || asString(body.status);
	if (ending !== 'completed' && ending !== '') {
		return stopped(UNFINISHED.get(ending) ?? 'bad_response', ending);
	}

	const items = asObjects(body.output);
	const content = items
		.filter((item) => item.type === 'message' && item.phase !== 'commentary')
		.flatMap((item) => asObjects(item.content));
	if (content.some((part) => part.type === 'refusal')) return stopped('refusal', 'refusal');

	return {
		text: content.map((part) => (part.type === 'output_text' ? asString(part.text) : '')).join(''),
		toolCalls: items
			.filter((item) => item.type === 'function_call')
			.map((call) => ({
				vendorId: asString(call.call_id),
				name: asString(call.name),
				input: toolArguments(call.arguments),
			})),
		native: items,
	};
};

export const spent: ApiFormat['spent'] = (body) => {
	const usage = asObject(body.usage);
	return { input: count(usage.input_tokens), output: count(usage.output_tokens) };
};
