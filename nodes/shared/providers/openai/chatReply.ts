import { asObject, asObjects, asString, isObject } from '../../base/json';
import type { FailReason } from '../../engine/failures';
import type { ApiFormat } from '../apiFormat';
import { count, stopped, toolArguments } from '../replyParts';

/** Compatible servers invent reasons freely, so a reply with any other is judged by its content. */
const UNFINISHED = new Map<string, FailReason>([
	['length', 'truncated'],
	['model_length', 'truncated'],
	['max_tokens', 'truncated'],
	['model_context_window_exceeded', 'truncated'],
	['content_filter', 'refusal'],
	['refusal', 'refusal'],
	['sensitive', 'refusal'],
	['error', 'server_error'],
	['abort', 'server_error'],
	['network_error', 'server_error'],
	['insufficient_system_resource', 'server_error'],
]);

export const read: ApiFormat['read'] = (body) => {
	const [choice] = asObjects(body.choices);
	if (!choice) return undefined;

	// A gateway may say "stop" and keep the upstream's reason beside it.
	for (const finishReason of [choice.finish_reason, choice.native_finish_reason].map(asString)) {
		const reason = UNFINISHED.get(finishReason.toLowerCase().replace(/:.*/s, ''));
		if (reason) return stopped(reason, finishReason);
	}

	const { message } = choice;
	if (!isObject(message)) return undefined;
	const chunks = asObjects(message.content);
	if (asString(message.refusal).trim() || chunks.some((chunk) => chunk.type === 'refusal')) {
		return stopped('refusal', 'refusal');
	}

	const texts = chunks
		.filter((chunk) => chunk.type === 'text')
		.map((chunk) => asString(chunk.text));
	return {
		text: asString(message.content) || texts.join(''),
		toolCalls: asObjects(message.tool_calls).map((call) => ({
			vendorId: asString(call.id),
			name: asString(asObject(call.function).name),
			input: toolArguments(asObject(call.function).arguments),
		})),
		native: message,
	};
};

export const spent: ApiFormat['spent'] = (body) => {
	const usage = asObject(body.usage);
	const input = count(usage.prompt_tokens);
	// xAI counts reasoning in the total only.
	return {
		input,
		output: Math.max(count(usage.completion_tokens), count(usage.total_tokens) - input),
	};
};
