import { asArray, type JsonObject } from '../../base/json';
import { partsOf, textOf, type Message, type Part } from '../../chat/conversation';
import type { RequestArgs } from '../protocol';
import { dataUrl, isImage } from '../history';
import { jsonMode } from '../openai/jsonMode';

function inputPart(part: Part): JsonObject[] {
	if (part.type === 'text') return [{ type: 'input_text', text: part.text }];
	if (part.type === 'imageUrl') return [{ type: 'input_image', image_url: part.url }];
	if (part.type !== 'file') return [];
	if (isImage(part)) return [{ type: 'input_image', image_url: dataUrl(part) }];
	return [{ type: 'input_file', filename: part.name ?? 'document.pdf', file_data: dataUrl(part) }];
}

function userItems({ parts }: Message): unknown[] {
	const content = parts.flatMap(inputPart);
	return [
		...partsOf('toolResult', parts).map(({ callId, output }) => ({
			type: 'function_call_output',
			call_id: callId,
			output,
		})),
		...(content.length > 0 ? [{ role: 'user', content }] : []),
	];
}

function assistantItems({ parts, native }: Message): unknown[] {
	if (native) return asArray(native.data);
	const content = textOf(parts);
	return [
		// llama.cpp takes an assistant's turn only with its type.
		...(content ? [{ type: 'message', role: 'assistant', content }] : []),
		...partsOf('toolCall', parts).map(({ id, name, input }) => ({
			type: 'function_call',
			call_id: id,
			name,
			arguments: JSON.stringify(input),
		})),
	];
}

export function request(args: RequestArgs): JsonObject {
	const { system, messages, tools, toolChoice } = args.prompt;
	const format = jsonMode(args, (schema) => schema);
	return {
		model: args.model,
		input: [
			// Not `instructions`: the JSON mode wants the word "json" in the input itself.
			...(system ? [{ role: 'system', content: system }] : []),
			...messages.flatMap((one) => (one.role === 'user' ? userItems(one) : assistantItems(one))),
		],
		max_output_tokens: args.maxTokens,
		temperature: args.temperature,
		text: format && { format },
		stream: args.stream,
		// Unlike chat completions, this API keeps conversations and makes tools strict unless told not to.
		store: false,
		...(tools.length > 0 && {
			tools: tools.map((tool) => ({ type: 'function', ...tool, strict: false })),
			tool_choice:
				typeof toolChoice === 'object' ? { type: 'function', ...toolChoice } : toolChoice,
			include: args.offer('encryptedReasoning', ['reasoning.encrypted_content']),
		}),
	};
}
