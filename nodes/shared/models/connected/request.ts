import { asArray, asObject } from '../../base/json';
import { rounded, withDigitStrings } from '../../base/longNumber';
import { partsOf, textOf, type Message, type Part, type Prompt } from '../../chat/conversation';
import { dataUrl, isImage } from '../../protocols/history';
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

export function withTools(model: ChatModel, prompt: Prompt): Runnable {
	const tools = [
		...prompt.tools.map((tool) => ({ type: 'function', function: structuredClone(rounded(tool)) })),
		...asArray(model.metadata?.tools),
	];
	if (tools.length === 0) return model;
	if (!model.bindTools) throw new Error('This model takes no tools.');
	const { toolChoice: choice } = prompt;
	const tool_choice =
		typeof choice === 'object' ? choice.name : choice === 'required' ? 'any' : choice;
	return model.bindTools(tools, tool_choice ? { tool_choice } : {});
}
