/** Reads a caller's request in the shape of Chat Completions, for the endpoint and the JSON request. */

import { isDeepStrictEqual } from 'node:util';
import { asArray, asObject, isObject, parseJson } from '../../base/json';
import { textParts, type Conversation, type Part } from '../../chat/conversation';
import { Field, type Group } from '../../options/field';
import { cacheMarkOn, markedLike } from '../inbound/cacheMark';
import { readAudio, readDataUrl, readImage, readText, textIn } from '../inbound/content';
import { ConversationReader, messagesIn } from '../inbound/conversation';
import { readModel, refuseFileElsewhere } from '../inbound/fields';
import { readFormat } from '../inbound/format';
import { functionOf, readTools } from '../inbound/tools';
import { readToolOutput } from '../inbound/toolOutput';
import { readParams } from '../paramNames';
import type { Question } from '../server';
import { PARAM_NAMES } from './request';

const ROLES = {
	user: 'user',
	assistant: 'assistant',
	system: 'system',
	developer: 'system',
	human: 'user',
	ai: 'assistant',
	model: 'assistant',
	tool: 'tool',
} as const;

const ROLE_NAMES = Object.keys(ROLES) as Array<keyof typeof ROLES>;

/** Parameters that not every row could honour, each with the value that asks for nothing. */
const NEUTRAL = {
	n: 1,

	logit_bias: {},
	logprobs: false,
	top_logprobs: 0,
	modalities: ['text'],
};

function readPart(part: unknown, name: string): Part[] {
	const text = textIn(part);
	if (typeof text === 'string') return textParts(text);

	const { type, image_url: image, file, input_audio: audio } = asObject(part);
	switch (new Field(`${name}.type`, type).oneOf(['text', 'image_url', 'file', 'input_audio'])) {
		case 'input_audio':
			return [readAudio(new Field(`${name}.input_audio`, audio))];
		case 'image_url': {
			const { url, detail } = isObject(image) ? image : { url: image, detail: undefined };
			return [readImage(new Field(`${name}.image_url.url`, url), detail)];
		}
		case 'file': {
			const fields = new Field(`${name}.file`, file).group();
			refuseFileElsewhere(fields.field('file_id'));
			return [
				{ ...readDataUrl(fields.field('file_data')), name: fields.field('filename').label() },
			];
		}
		default:
			return new Field(name, part).fail(
				'must hold a "text", an "image_url", a "file" or an "input_audio"',
			);
	}
}

const isPlainText = (part: unknown) => typeof textIn(part) === 'string' && !cacheMarkOn(part);

/** A user's content, which may hold files and cache marks. Several plain texts alone become one part. */
function readParts(content: Field): Part[] {
	const { name, value } = content;
	if (!Array.isArray(value) || value.every(isPlainText)) return textParts(readText(content));
	return value.flatMap((part: unknown, index) =>
		markedLike(part, readPart(part, `${name}[${index}]`)),
	);
}

function addAnswer(message: Group, into: ConversationReader): void {
	const field = message.field('tool_calls', 'toolCalls');
	const entries = field.value ?? [];
	if (!Array.isArray(entries)) return field.fail('must be a list');
	const calls = entries.map((value: unknown, index) => {
		const entry = new Field(`${field.name}[${index}]`, value);
		const call = functionOf(entry);
		return into.readCall(entry.group().field('id'), call, call.field('arguments'));
	});
	into.addAnswer(readText(message.field('content', 'refusal')), calls, field);
}

function addMessage(message: Group, into: ConversationReader): void {
	const roleField = message.field('role');
	const role = ROLES[roleField.oneOf(ROLE_NAMES) ?? roleField.fail('is missing')];
	const content = message.field('content');
	const isAsked = role === 'system' || role === 'user';
	if (isAsked && !content.isGiven) content.fail('is missing');

	if (role === 'system') into.addSystemContent(content);
	else if (role === 'user') into.addQuestion(readParts(content));
	else if (role === 'assistant') addAnswer(message, into);
	else into.addResult(message.field('tool_call_id', 'toolCallId'), readToolOutput(content));

	if (!isAsked) into.markLike(asArray(content.value).findLast(cacheMarkOn));
	into.markLike(message.values);
}

function readMessages(field: Field, reader: ConversationReader): Conversation {
	for (const message of messagesIn(field)) addMessage(message, reader);
	return reader.finish();
}

function isNeutral(field: Field, neutral: unknown): boolean {
	if (typeof neutral === 'boolean') return field.boolean() === neutral;
	const { value } = field;
	return isDeepStrictEqual(typeof value === 'string' ? parseJson(value) : value, neutral);
}

/** Refuses each of these parameters that is given, unless it has its neutral value. */
export function refuseUnlessNeutral(request: Group, neutralValues: object): void {
	for (const [name, neutral] of Object.entries(neutralValues)) {
		const field = request.fieldInAnyCase(name);
		if (field.isBlank || isNeutral(field, neutral)) continue;
		field.fail(`is not supported. Leave it out, or send ${JSON.stringify(neutral)}`);
	}
}

export function readQuestion(
	request: Group,
	paramNames = PARAM_NAMES,
	reader = new ConversationReader('movesUp'),
): Question {
	const question = {
		...readMessages(request.fieldInAnyCase('messages'), reader),
		...readTools(request),
		params: readParams(paramNames, request),
		format: readFormat(request.fieldInAnyCase('response_format'), 'json_schema'),
		model: readModel(request),
	};
	refuseUnlessNeutral(request, NEUTRAL);
	return question;
}
