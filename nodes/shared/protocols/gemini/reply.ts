import { asObject, asObjects, asString, type JsonObject } from '../../base/json';
import type { Client } from '../protocol';
import { count, searchesInGrounding, tokensOf } from '../usage';

export const readReply: Client['readReply'] = (body) => {
	const blockReason = asString(asObject(body.promptFeedback).blockReason);
	const blocked = blockReason ? { finishReason: `prompt blocked, ${blockReason}` } : undefined;
	const candidate: JsonObject | undefined = asObjects(body.candidates)[0] ?? blocked;
	if (!candidate) return undefined;

	const parts = asObjects(asObject(candidate.content).parts);
	const calls = asObjects(parts.map((part) => part.functionCall));
	return {
		text: parts.map((part) => (part.thought ? '' : asString(part.text))).join(''),
		toolCalls: calls.map(({ id, name, args }) => ({ vendorId: id, name, input: args })),
		native: parts,
		ending: candidate.finishReason === 'STOP' ? undefined : asString(candidate.finishReason),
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
