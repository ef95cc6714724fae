/** What the protocols share in asking for a reasoning effort. */

import type { JsonObject } from '../base/json';
import type { Effort, Params } from '../chat/params';
import type { RequestArgs } from './protocol';

/** The parameters that one model takes, and the fields that say how much it is to think. */
export interface Tuning {
	params: Params;
	thinking?: JsonObject;
}

/** Vendors' own settings for thinking. One of these in a row's Extra Body stands in place of an effort. */
export const THINKING_FIELDS = [
	...['thinking', 'enable_thinking', 'chat_template_kwargs.enable_thinking'],
	...['reasoning.max_tokens', 'reasoning.enabled', 'extra_body.google.thinking_config'],
	'generationConfig.thinkingConfig.thinkingLevel',
	'generationConfig.thinkingConfig.thinkingBudget',
];

/** The effort to ask for. To a model that must think, `none` means as little as it can. */
export function effortFor(args: RequestArgs, mustThink: boolean): Effort | undefined {
	const { prompt, unlessRefused } = args;
	const effort = prompt.params?.reasoningEffort;
	if (!effort) return undefined;
	const isLowest = effort === 'none' || (effort === 'low' && mustThink);
	if (!isLowest && unlessRefused('moreThinking', true)) return effort;
	return !mustThink && unlessRefused('noThinking', true) ? 'none' : 'low';
}

const BUDGETS = { none: 0, low: 1024, medium: 8192, high: 24_576 };

/** For a model that takes a number of tokens. They count towards the output limit, so half of that is left for the answer. */
export const thinkingBudget = (effort: Effort, limit = Infinity): number =>
	Math.min(BUDGETS[effort], Math.floor(limit / 2));
