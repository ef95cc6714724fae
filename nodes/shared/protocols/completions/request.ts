import { asObject, asObjects, mergeDeep, type JsonObject } from '../../base/json';
import { stringifyJson } from '../../base/longNumber';
import { systemParts } from '../../chat/cacheMarks';
import {
	involvesTools,
	partsOf,
	stopTextsOf,
	textOf,
	type FilePart,
	type Message,
	type Part,
} from '../../chat/conversation';
import { AUDIO_FORMATS, dataUrl, isAudio, isImage } from '../../chat/media';
import { marksFor, type WriteMark } from '../cacheMarks';
import { someOf, writeParams } from '../paramNames';
import type { Quirks, RequestArgs, ParamNames } from '../protocol';
import { FOREIGN_SIGNATURE } from '../history';
import { jsonMode } from '../openai/jsonMode';
import { tuningFor } from '../openai/tuning';

export const PARAM_NAMES: ParamNames = {
	maxTokens: ['max_tokens', 'max_completion_tokens'],
	temperature: ['temperature'],
	stop: ['stop'],
	reasoningEffort: ['reasoning_effort', 'reasoning.effort'],
	topP: ['top_p'],
	seed: ['seed'],
	frequencyPenalty: ['frequency_penalty'],
	presencePenalty: ['presence_penalty'],
	verbosity: ['verbosity'],
	parallelToolCalls: ['parallel_tool_calls'],
};

const MOST_STOP_TEXTS = 4;

const imagePart = (url: string, detail?: string) => ({
	type: 'image_url',
	image_url: { url, detail },
});

export const audioPart = ({ base64: data, mediaType }: FilePart): JsonObject => ({
	type: 'input_audio',
	input_audio: { data, format: AUDIO_FORMATS[mediaType] },
});

function filePart(part: FilePart, quirks: Quirks): JsonObject {
	if (isImage(part)) return imagePart(dataUrl(part), part.detail);
	if (isAudio(part))
		return { ...audioPart(part), ...(quirks.plainAudio && { input_audio: part.base64 }) };
	if (quirks.documentUrls) return { type: 'document_url', document_url: dataUrl(part) };
	return {
		type: 'file',
		file: { filename: part.name ?? 'document.pdf', file_data: dataUrl(part) },
	};
}

function contentPart(part: Part, quirks: Quirks): JsonObject[] {
	if (part.type === 'text') return [{ type: 'text', text: part.text }];
	if (part.type === 'imageUrl') return [imagePart(part.url, part.detail)];
	return part.type === 'file' ? [filePart(part, quirks)] : [];
}

type WriteContent = (parts: Part[]) => string | JsonObject[];

/** Many servers take nothing but a string, so only files and marks make a list. */
const contentWriter =
	(quirks: Quirks, writeMark: WriteMark): WriteContent =>
	(parts) =>
		parts.every(({ type, cacheMark }) => type === 'text' && !cacheMark)
			? textOf(parts)
			: parts.flatMap((part) =>
					contentPart(part, quirks).map((one) => ({ ...one, ...writeMark(part.cacheMark) })),
				);

function userMessages({ parts }: Message, contentOf: WriteContent): JsonObject[] {
	const results = partsOf('toolResult', parts).map(({ callId, output: text, cacheMark }) => ({
		role: 'tool',
		tool_call_id: callId,
		content: cacheMark && text.trim() ? contentOf([{ type: 'text', text, cacheMark }]) : text,
	}));
	const own = parts.filter(({ type }) => type !== 'toolResult');
	return own.length === 0 ? results : [...results, { role: 'user', content: contentOf(own) }];
}

/** What stands in for the reasoning and the signature of a message that another model wrote. */
interface StandIns {
	reasoning?: string;
	extra?: JsonObject;
}

/** They are sent only to a server that demands them, since others refuse the fields. */
function standInsFor({ prompt, quirks: { demands }, unlessRefused }: RequestArgs): StandIns {
	const hasAnswers = prompt.messages.some(({ role }) => role === 'assistant');
	if (!hasAnswers || !involvesTools(prompt)) return {};
	const wantsReasoning = demands === 'reasoning' || !unlessRefused('noReasoning', true);
	const wantsSignature = demands === 'signature' || !unlessRefused('noSignature', true);
	return {
		// Kimi and some of DeepSeek's models take an empty text for none.
		reasoning: wantsReasoning ? ' ' : undefined,
		extra: wantsSignature ? { google: { thought_signature: FOREIGN_SIGNATURE } } : undefined,
	};
}

function assistantMessage(
	{ parts, native }: Message,
	standIns: StandIns,
	contentOf: WriteContent,
): JsonObject {
	const calls = partsOf('toolCall', parts);
	if (calls.length === 0) {
		return {
			role: 'assistant',
			content: contentOf(partsOf('text', parts)),
			reasoning_content: standIns.reasoning,
		};
	}

	const own = asObject(native?.data);
	const ownCalls = asObjects(own.tool_calls);
	const isSigned = ownCalls.some((call) => call.extra_content);
	// Mistral's thinking is a part of the content.
	const hasThinking = asObjects(own.content).some(({ type }) => type === 'thinking');
	return {
		role: 'assistant',
		content: hasThinking ? own.content : textOf(parts) || null,
		reasoning_content: own.reasoning_content || (standIns.reasoning ?? own.reasoning_content),
		reasoning_details: own.reasoning_details ?? undefined,
		tool_calls: calls.map(({ id, name, input }, index) => ({
			id,
			type: 'function',
			function: { name, arguments: stringifyJson(input) },
			extra_content: isSigned ? ownCalls[index]?.extra_content : standIns.extra,
		})),
	};
}

function limitName({ quirks, unlessRefused }: RequestArgs): string {
	const [likely, other] = quirks.newLimitName
		? ['max_completion_tokens', 'max_tokens']
		: ['max_tokens', 'max_completion_tokens'];
	return unlessRefused('limitName', likely) ?? other;
}

function paramsIn(args: RequestArgs): JsonObject {
	const { prompt, quirks, unlessRefused } = args;
	const { params, thinking = {} } = tuningFor(args);
	const stop = someOf(stopTextsOf(prompt), MOST_STOP_TEXTS);
	const maxTokens: ParamNames['maxTokens'] = params.maxTokens ? [limitName(args)] : undefined;
	const names = { ...PARAM_NAMES, ...quirks.paramNames, maxTokens };
	return mergeDeep(writeParams(names, { ...params, stop }, unlessRefused), thinking);
}

export function writeRequest(args: RequestArgs): JsonObject {
	const { prompt, writeMark } = marksFor(args);
	const { system, messages, tools, toolChoice } = prompt;
	const contentOf = contentWriter(args.quirks, writeMark);
	const standIns = standInsFor(args);
	return {
		model: args.model,
		messages: [
			// Some compatible servers refuse the newer role, `developer`.
			...(system ? [{ role: 'system', content: contentOf(systemParts(prompt)) }] : []),
			...messages.flatMap((message) =>
				message.role === 'user'
					? userMessages(message, contentOf)
					: [assistantMessage(message, standIns, contentOf)],
			),
		],
		...paramsIn(args),
		stream: args.stream,
		stream_options: args.unlessRefused(
			'streamOptions',
			args.stream ? { include_usage: true } : undefined,
		),
		tools:
			tools.length > 0 ? tools.map((tool) => ({ type: 'function', function: tool })) : undefined,
		tool_choice:
			typeof toolChoice === 'object' ? { type: 'function', function: toolChoice } : toolChoice,
		response_format: jsonMode(args, (format) => ({ json_schema: format })),
	};
}
