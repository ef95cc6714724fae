import { asObject, asObjects, asString, isObject } from '../../base/json';
import type { FailReason } from '../../engine/failures';
import type { ApiFormat } from '../apiFormat';
import { count, stopped } from '../replyParts';

const FILTERS = [
	'SAFETY',
	'RECITATION',
	'BLOCKLIST',
	'PROHIBITED_CONTENT',
	'SPII',
	'ESCALATION',
	'MODEL_ARMOR',
	'IMAGE_SAFETY',
	'IMAGE_PROHIBITED_CONTENT',
	'IMAGE_RECITATION',
	'LANGUAGE',
];

const UNFINISHED = new Map<string, FailReason>([
	...FILTERS.map((filter) => [filter, 'refusal'] as const),
	['MAX_TOKENS', 'truncated'],
	['CONTINUATION', 'truncated'],
	['MISSING_THOUGHT_SIGNATURE', 'bad_request'],
	['PUP_LIMITED_DISABLED', 'auth_failed'],
]);

const BOTCHED_CALLS = ['MALFORMED_FUNCTION_CALL', 'UNEXPECTED_TOOL_CALL'];

export const read: ApiFormat['read'] = (body, toolsOffered) => {
	const blockReason = asString(asObject(body.promptFeedback).blockReason);
	const [candidate] = asObjects(body.candidates);
	if (!candidate)
		return blockReason ? stopped('refusal', `prompt blocked, ${blockReason}`) : undefined;

	const finishReason = asString(candidate.finishReason);
	if (toolsOffered && BOTCHED_CALLS.includes(finishReason))
		return stopped('invalid_json', finishReason);
	if (finishReason !== 'STOP' && finishReason !== '') {
		return stopped(UNFINISHED.get(finishReason) ?? 'bad_response', finishReason);
	}

	const parts = asObjects(asObject(candidate.content).parts);
	return {
		text: parts.map((part) => (part.thought ? '' : asString(part.text))).join(''),
		toolCalls: asObjects(parts.map((part) => part.functionCall)).map(({ id, name, args = {} }) => ({
			vendorId: asString(id),
			name: asString(name),
			input: isObject(args) ? args : undefined,
		})),
		native: parts,
	};
};

export const spent: ApiFormat['spent'] = (body) => {
	const usage = asObject(body.usageMetadata);
	return {
		input: count(usage.promptTokenCount) + count(usage.toolUsePromptTokenCount),
		output: count(usage.candidatesTokenCount) + count(usage.thoughtsTokenCount),
	};
};
