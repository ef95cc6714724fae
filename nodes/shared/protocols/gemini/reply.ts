import { asObject, asObjects, asString, isObject } from '../../base/json';
import type { Client } from '../protocol';
import { isCut, stopped, unfinished } from '../finishReasons';
import { count, searchesInGrounding, tokensOf } from '../usage';

const BOTCHED_CALLS = ['MALFORMED_FUNCTION_CALL', 'UNEXPECTED_TOOL_CALL'];

export const readReply: Client['readReply'] = (body, { hasTools, acceptsCut }) => {
	const blockReason = asString(asObject(body.promptFeedback).blockReason);
	const [candidate] = asObjects(body.candidates);
	if (!candidate)
		return blockReason ? stopped('refusal', `prompt blocked, ${blockReason}`) : undefined;

	const finishReason = asString(candidate.finishReason);
	if (hasTools && BOTCHED_CALLS.includes(finishReason))
		return stopped('invalid_json', finishReason);
	if (finishReason !== 'STOP' && finishReason !== '' && !(acceptsCut && isCut(finishReason))) {
		return stopped(unfinished(finishReason) ?? 'bad_response', finishReason);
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

export const readUsage: Client['readUsage'] = (body) => {
	const usage = asObject(body.usageMetadata);
	const input = count(usage.promptTokenCount) + count(usage.toolUsePromptTokenCount);
	const output = count(usage.candidatesTokenCount) + count(usage.thoughtsTokenCount);
	const cacheRead = count(usage.cachedContentTokenCount);
	const webSearches = searchesInGrounding(asObjects(body.candidates)[0]?.groundingMetadata);
	return tokensOf({ input, output, cacheRead, webSearches }, usage);
};
