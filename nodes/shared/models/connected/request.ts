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
import { systemOf, TOOL_RULES as ANTHROPIC_RULES } from '../../protocols/anthropic/request';
import { cacheControl } from '../../protocols/cacheMarks';
import { STRICT_DIALECT } from '../../protocols/openai/jsonMode';
import { PORTABLE_KEY } from '../../protocols/tools/names';
import type { ToolRules } from '../../protocols/tools/toolRules';
import { fileBlock, usesResponsesApi } from './files';
import { forGemini, isGemini } from './gemini';
import { integrationOf, type ChatModel, type Runnable } from './langChain';

function blocksOf(model: ChatModel, part: Part): object[] {
	if (part.type === 'text')
		return [{ type: 'text', text: part.text, ...cacheControl(part.cacheMark) }];
	if (part.type === 'imageUrl')
		return [{ type: 'image_url', image_url: { url: part.url, detail: part.detail } }];
	return part.type === 'file' ? [fileBlock(model, part)] : [];
}

function userMessages({ parts }: Message, model: ChatModel): object[] {
	const results = partsOf('toolResult', parts).map(({ callId, name, output }) => ({
		role: 'tool',
		tool_call_id: callId,
		name,
		content: output,
	}));
	const own = parts.filter(({ type }) => type !== 'toolResult');
	if (own.length === 0) return results;
	const content = own.every(({ type, cacheMark }) => type === 'text' && !cacheMark)
		? textOf(own)
		: own.flatMap((part) => blocksOf(model, part));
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
export function messagesFor(model: ChatModel, prompt: Prompt): object[] {
	const { system, messages } = prompt;
	const adapted = isGemini(model) ? forGemini(messages) : messages;
	return [
		...(system ? [{ role: 'system', content: systemOf(prompt) }] : []),
		...adapted.flatMap((message) =>
			message.role === 'user' ? userMessages(message, model) : assistantMessage(message),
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
	TOOL_RULES[integrationOf(model)] ?? { key: PORTABLE_KEY };

/** For the Responses API, LangChain reads `strict` only beside `function`. */
const toolFor = (model: ChatModel, tool: Tool): object => ({
	type: 'function',
	function: structuredClone(rounded(tool)),
	...(tool.strict && usesResponsesApi(model) && { strict: true }),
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
	// On Chat Completions, n8n's node overrides each tool's `strict` with one value for all.
	const strict = prompt.tools.length > 0 && prompt.tools.every((tool) => tool.strict);
	return model.bindTools(tools, { ...(tool_choice && { tool_choice }), ...(strict && { strict }) });
}
