/** Reads a caller's request in the shape of Chat Completions, for the endpoint and the JSON request. */

import { isDeepStrictEqual } from 'node:util';
import { asArray, parseJson } from '../../base/json';
import { Field, type Group } from '../../options/field';
import { cacheMarkOn } from '../inbound/cacheMark';
import { readText } from '../inbound/content';
import { ConversationReader, messagesIn } from '../inbound/conversation';
import { readCommonFields } from '../inbound/fields';
import { readFormat } from '../inbound/format';
import { readParts } from '../inbound/parts';
import { readToolOutput } from '../inbound/toolOutput';
import { functionOf } from '../inbound/tools';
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
	for (const message of messagesIn(request.fieldInAnyCase('messages'))) addMessage(message, reader);
	const question = {
		...reader.finish(),
		...readCommonFields(request, paramNames),
		format: readFormat(request.fieldInAnyCase('response_format'), 'json_schema'),
	};
	refuseUnlessNeutral(request, NEUTRAL);
	return question;
}
