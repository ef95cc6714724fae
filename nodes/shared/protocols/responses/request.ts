import { asArray, mergeDeep, type JsonObject } from '../../base/json';
import { stringifyJson } from '../../base/longNumber';
import { systemParts } from '../../chat/cacheMarks';
import {
	isResults,
	partsOf,
	resultsIn,
	textOf,
	textParts,
	type Message,
	type Part,
} from '../../chat/conversation';
import { dataUrl, isImage } from '../../chat/media';
import { marksFor, type WriteMark } from '../cacheMarks';
import { writeParams } from '../paramNames';
import type { RequestArgs, ParamNames } from '../protocol';
import { jsonMode } from '../openai/jsonMode';
import { tuningFor } from '../openai/tuning';

export const PARAM_NAMES: ParamNames = {
	maxTokens: ['max_output_tokens'],
	temperature: ['temperature'],
	reasoningEffort: ['reasoning.effort'],
	topP: ['top_p'],
	verbosity: ['text.verbosity'],
	parallelToolCalls: ['parallel_tool_calls'],
};

function inputPart(part: Part): JsonObject[] {
	if (part.type === 'text') return [{ type: 'input_text', text: part.text }];
	if (part.type === 'imageUrl')
		return [{ type: 'input_image', image_url: part.url, detail: part.detail }];
	if (part.type !== 'file') return [];
	if (isImage(part))
		return [{ type: 'input_image', image_url: dataUrl(part), detail: part.detail }];
	return [{ type: 'input_file', filename: part.name ?? 'document.pdf', file_data: dataUrl(part) }];
}

const markedParts = (parts: Part[], writeMark: WriteMark): JsonObject[] =>
	parts.flatMap((part) => inputPart(part).map((one) => ({ ...one, ...writeMark(part.cacheMark) })));

function userItems(message: Message, writeMark: WriteMark): unknown[] {
	if (!isResults(message))
		return [{ role: 'user', content: markedParts(message.parts, writeMark) }];
	return resultsIn(message.parts).map(({ result: { callId, output }, files }) => ({
		type: 'function_call_output',
		call_id: callId,
		output: files.length > 0 ? [...textParts(output), ...files].flatMap(inputPart) : output,
	}));
}

function assistantItems({ parts, native }: Message): unknown[] {
	if (native) return asArray(native.data);
	const content = textOf(parts);
	return [
		// llama.cpp takes an assistant's message only with its type.
		...(content ? [{ type: 'message', role: 'assistant', content }] : []),
		...partsOf('toolCall', parts).map(({ id, name, input }) => ({
			type: 'function_call',
			call_id: id,
			name,
			arguments: stringifyJson(input),
		})),
	];
}

export function writeRequest(args: RequestArgs): JsonObject {
	const { prompt, writeMark } = marksFor(args);
	const { system, markedSystem, messages, tools, toolChoice } = prompt;
	const instructions = markedSystem?.length ? markedParts(systemParts(prompt), writeMark) : system;
	const { params } = tuningFor({ ...args, quirks: { ...args.quirks, thinkingSwitch: false } });
	const format = jsonMode(args, (schema) => schema);
	const body = {
		model: args.model,
		input: [
			// Not `instructions`: the JSON mode wants the word "json" in the input itself.
			...(system ? [{ role: 'system', content: instructions }] : []),
			...messages.flatMap((one) =>
				one.role === 'user' ? userItems(one, writeMark) : assistantItems(one),
			),
		],
		text: format && { format },
		stream: args.stream,
		// Unlike chat completions, this API keeps conversations and makes tools strict unless told not to.
		store: false,
		...(tools.length > 0 && {
			tools: tools.map((tool) => ({ type: 'function', ...tool, strict: tool.strict ?? false })),
			tool_choice:
				typeof toolChoice === 'object' ? { type: 'function', ...toolChoice } : toolChoice,
			include: args.unlessRefused('encryptedReasoning', ['reasoning.encrypted_content']),
		}),
	};
	return mergeDeep(body, writeParams(PARAM_NAMES, params, args.unlessRefused));
}
