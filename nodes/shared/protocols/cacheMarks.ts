/** Which models take marks for the prompt cache, and in which words. */

import type { JsonObject } from '../base/json';
import { marksOf, withoutMarks, withOwnMarks } from '../chat/cacheMarks';
import type { CacheMark, Prompt } from '../chat/conversation';
import { gptVersionOf } from './openai/tuning';
import type { RequestArgs, UnlessRefused } from './protocol';

/** The fields that a mark adds to its block. */
export type WriteMark = (mark: CacheMark | undefined) => JsonObject | undefined;

export const cacheControl: WriteMark = (mark) =>
	mark && { cache_control: { type: 'ephemeral', ...mark } };

const breakpoint: WriteMark = (mark) => mark && { prompt_cache_breakpoint: { mode: 'explicit' } };

export function withMarksUnlessRefused(prompt: Prompt, unlessRefused: UnlessRefused): Prompt {
	const marks = marksOf(prompt);
	return marks.length === 0 || unlessRefused('cacheMarks', marks) ? prompt : withoutMarks(prompt);
}

/**
 * On OpenAI's APIs, GPT takes marks from 5.6 on, and gateways pass Anthropic's on to Claude. Other
 * models cache by themselves, so they get only a caller's marks, and only through a gateway.
 */
export function marksFor(args: RequestArgs): { prompt: Prompt; writeMark: WriteMark } {
	const { prompt, model, quirks, unlessRefused } = args;
	const version = gptVersionOf(model);
	const takesBreakpoints = version !== undefined && version >= 5.6;
	const writeMark = takesBreakpoints ? breakpoint : cacheControl;
	if (!takesBreakpoints && (version || quirks.noCacheControl)) {
		return { prompt: withoutMarks(prompt), writeMark };
	}
	const marked = takesBreakpoints || /claude/i.test(model) ? withOwnMarks(prompt) : prompt;
	return { prompt: withMarksUnlessRefused(marked, unlessRefused), writeMark };
}
