import { asArray, asObject } from '../../base/json';
import { rounded, withDigitStrings } from '../../base/longNumber';
import {
	partsOf,
	textOf,
	type Message,
	type Part,
	type Prompt,
	type Tool,
} from '../../chat/conversation';
import { TOOL_RULES as ANTHROPIC_RULES } from '../../protocols/anthropic/request';
import { dataUrl, isImage } from '../../protocols/history';
import { STRICT_DIALECT } from '../../protocols/openai/jsonMode';
import { PORTABLE_KEY } from '../../protocols/tools/names';
import type { ToolRules } from '../../protocols/tools/toolRules';
import { forGemini, isGemini } from './gemini';
import type { ChatModel, Runnable } from './langChain';

/** In the shapes that n8n's own agent gives these models. */
function blocksOf(part: Part, usesResponsesApi: boolean): object[] {
	if (part.type === 'text') return [{ type: 'text', text: part.text }];
	if (part.type === 'imageUrl') return [{ type: 'image_url', image_url: { url: part.url } }];
	if (part.type !== 'file') return [];
	if (isImage(part)) return [{ type: 'image_url', image_url: { url: dataUrl(part) } }];
	const { mediaType: mime_type, base64: data, name: filename = 'document.pdf' } = part;
	return usesResponsesApi
		? [{ type: 'input_file', file_data: dataUrl(part), filename }]
		: [{ type: 'file', source_type: 'base64', mime_type, data, metadata: { filename } }];
}

function userMessages({ parts }: Message, usesResponsesApi: boolean): object[] {
	const results = partsOf('toolResult', parts).map(({ callId, name, output }) => ({
		role: 'tool',
		tool_call_id: callId,
		name,
		content: output,
	}));
	const own = parts.filter(({ type }) => type !== 'toolResult');
	if (own.length === 0) return results;
	const content = own.every(({ type }) => type === 'text')
		? textOf(own)
		: own.flatMap((part) => blocksOf(part, usesResponsesApi));
	return [...results, { role: 'user', content }];
}

const assistantMessage = ({ parts, native }: Message): object => ({
	role: 'assistant',
	content: textOf(parts),
	// A copy, since some models change the messages that they are given.
	...structuredClone(asObject(native?.data)),
	tool_calls: partsOf('toolCall', parts).map(({ id, name, input: args = {} }) => ({
		type: 'tool_call',
		id,
		name,
		args: withDigitStrings(args),
	})),
});

/** As plain objects, which LangChain turns into its own messages. */
export function messagesFor(model: ChatModel, { system, messages }: Prompt): object[] {
	const usesResponsesApi = model.lc_kwargs?.useResponsesApi === true;
	const adapted = isGemini(model) ? forGemini(messages) : messages;
	return [
		...(system ? [{ role: 'system', content: system }] : []),
		...adapted.flatMap((message) =>
			message.role === 'user' ? userMessages(message, usesResponsesApi) : assistantMessage(message),
		),
	];
}

/** By LangChain's name for the model. Any other may be any vendor's, as at Bedrock. */
const TOOL_RULES: Record<string, ToolRules> = {
	openai: { strict: STRICT_DIALECT },
	azure_openai: { strict: STRICT_DIALECT },
	anthropic: { ...ANTHROPIC_RULES, takesFilesInResults: false },
	// These send Gemini's older kind of schema.
	googlegenerativeai: { schemas: 'plain' },
	google: { schemas: 'plain' },
};

export const toolRulesOf = (model: ChatModel): ToolRules =>
	TOOL_RULES[model._llmType?.() ?? ''] ?? { key: PORTABLE_KEY };

/** For the Responses API, LangChain reads `strict` only beside `function`. */
const toolFor = (model: ChatModel, tool: Tool): object => ({
	type: 'function',
	function: structuredClone(rounded(tool)),
	...(tool.strict && model.lc_kwargs?.useResponsesApi === true && { strict: true }),
});

export function withTools(model: ChatModel, prompt: Prompt): Runnable {
	const tools = [
		...prompt.tools.map((tool) => toolFor(model, tool)),
		...asArray(model.metadata?.tools),
	];
	if (tools.length === 0) return model;
	if (!model.bindTools) throw new Error('This model takes no tools.');
	const { toolChoice: choice } = prompt;
	const tool_choice =
		typeof choice === 'object' ? choice.name : choice === 'required' ? 'any' : choice;
	return model.bindTools(tools, tool_choice ? { tool_choice } : {});
}
