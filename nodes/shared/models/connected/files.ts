/** Which files each of LangChain's integrations passes on, and in which shape. */

import { asArray } from '../../base/json';
import type { FilePart } from '../../chat/conversation';
import { dataUrl, isAudio, isImage, type FileKind } from '../../chat/media';
import { audioPart } from '../../protocols/completions/request';
import { integrationOf, type ChatModel } from './langChain';

/** By LangChain's name for the model. Some of these drop such a file without a word. */
const LACKING: Record<string, FileKind[]> = {
	googlegenerativeai: ['imageUrl'],
	google: [],
	ollama: ['imageUrl', 'pdf', 'audio'],
	mistral_ai: ['pdf', 'audio'],
	cohere: ['image', 'imageUrl', 'pdf', 'audio'],
};

export const usesResponsesApi = (model: ChatModel): boolean =>
	model.lc_kwargs?.useResponsesApi === true;

/** OpenAI's integration also turns to the Responses API by itself, for some models and for the vendor's own tools. */
function usesChatCompletions(model: ChatModel & { _useResponsesApi?(options: object): boolean }) {
	const tools = asArray(model.metadata?.tools);
	const isOpenAi = /^(azure_)?openai$/.test(integrationOf(model));
	return isOpenAi && !usesResponsesApi(model) && !model._useResponsesApi?.({ tools });
}

export const filesLacking = (model: ChatModel): FileKind[] =>
	LACKING[integrationOf(model)] ?? (usesChatCompletions(model) ? [] : ['audio']);

export function fileBlock(model: ChatModel, file: FilePart): object {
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
