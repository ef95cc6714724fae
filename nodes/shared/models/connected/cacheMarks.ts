import { asObject, type JsonObject } from '../../base/json';
import { lastMarkOn, withoutMarks, withOwnMarks } from '../../chat/cacheMarks';
import type { Prompt } from '../../chat/conversation';
import { cacheControl, withMarksUnlessRefused } from '../../protocols/cacheMarks';
import type { UnlessRefused } from '../../protocols/protocol';
import { integrationOf, type ChatModel } from './langChain';

/** Only Anthropic's node gets marks, and only while its own Prompt Caching is off. */
export function markedFor(model: ChatModel, prompt: Prompt, unlessRefused: UnlessRefused): Prompt {
	const cachesItself = asObject(model.lc_kwargs?.invocationKwargs).cache_control !== undefined;
	if (integrationOf(model) !== 'anthropic' || cachesItself) return withoutMarks(prompt);
	return withMarksUnlessRefused(withOwnMarks(prompt), unlessRefused);
}

/** The call option with which Anthropic marks the end of the conversation. */
export const cacheOption = ({ messages }: Prompt): JsonObject | undefined =>
	cacheControl(lastMarkOn(messages.at(-1)?.parts ?? []));
