import { asArray, asObject } from '../../base/json';
import { rounded, withDigitStrings } from '../../base/longNumber';
import { quoted } from '../../base/text';
import { lastMarkOn, withoutMarks, withOwnMarks } from '../../chat/cacheMarks';
import { partsOf, textOf } from '../../chat/conversation';
import type { FilePart, Message, Part, Prompt, Tool } from '../../chat/conversation';
import { dataUrl, isAudio, isImage } from '../../chat/media';
import { PARAM_KEYS } from '../../chat/params';
import { systemOf } from '../../protocols/anthropic/request';
import { cacheControl, withMarksUnlessRefused } from '../../protocols/cacheMarks';
import { audioPart, PARAM_NAMES } from '../../protocols/completions/request';
import type { UnlessRefused } from '../../protocols/protocol';
import { forGemini, isGemini } from './gemini';
import { usesResponsesApi } from './integrations';
import { integrationOf, type ChatModel, type Runnable } from './langChain';

function fileBlock(model: ChatModel, file: FilePart): object {
	const { mediaType, base64: data, name: filename = 'document.pdf', detail } = file;
	// Gemini's integration takes the usual blocks only for models whose names it knows.
	const isGoogles = integrationOf(model).startsWith('google');
	if (isGoogles) return { type: 'media', mimeType: mediaType, data };
	if (isAudio(file)) return audioPart(file);
	if (isImage(file)) return { type: 'image_url', image_url: { url: dataUrl(file), detail } };
	return usesResponsesApi(model)
		? { type: 'input_file', file_data: dataUrl(file), filename }
		: { type: 'file', source_type: 'base64', mime_type: mediaType, data, metadata: { filename } };
}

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
function messagesFor(model: ChatModel, prompt: Prompt): object[] {
	const { system, messages } = prompt;
	const adapted = isGemini(model) ? forGemini(messages) : messages;
	return [
		...(system ? [{ role: 'system', content: systemOf(prompt) }] : []),
		...adapted.flatMap((message) =>
			message.role === 'user' ? userMessages(message, model) : assistantMessage(message),
		),
	];
}

/** For the Responses API, LangChain reads `strict` only beside `function`. */
const toolFor = (model: ChatModel, tool: Tool): object => ({
	type: 'function',
	function: structuredClone(rounded(tool)),
	...(tool.strict && usesResponsesApi(model) && { strict: true }),
});

function withTools(model: ChatModel, prompt: Prompt): Runnable {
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

/** Only Anthropic's node gets marks, and only while its own Prompt Caching is off. */
function markedFor(model: ChatModel, prompt: Prompt, unlessRefused: UnlessRefused): Prompt {
	const cachesItself = asObject(model.lc_kwargs?.invocationKwargs).cache_control !== undefined;
	if (integrationOf(model) !== 'anthropic' || cachesItself) return withoutMarks(prompt);
	return withMarksUnlessRefused(withOwnMarks(prompt), unlessRefused);
}

/** What to call, with which messages and options. */
export function writeCall(model: ChatModel, original: Prompt, unlessRefused: UnlessRefused) {
	const prompt = markedFor(model, original, unlessRefused);
	return {
		runnable: withTools(model, prompt),
		messages: messagesFor(model, prompt),
		// Anthropic marks the end of the conversation with an option of the call.
		options: cacheControl(lastMarkOn(prompt.messages.at(-1)?.parts ?? [])),
	};
}

/** No node is sent these either, but its reply is held to them. */
const ENFORCED = ['stop', 'parallelToolCalls'];

/** A connected node has its own settings for how the model writes, so the caller's are not sent. */
export function ignoredParams({ params = {} }: Prompt): string | undefined {
	const keys = PARAM_KEYS.filter((key) => params[key] !== undefined && !ENFORCED.includes(key));
	const names = quoted(keys.map((key) => PARAM_NAMES[key]?.[0] ?? key));
	return names && `the connected node used its own settings in place of the request's ${names}.`;
}
