/** Gemini 2.5 takes a budget of tokens for thinking, and later models take a level. */

import type { JsonObject } from '../../base/json';
import { effortFor, thinkingBudget, type Tuning } from '../effort';
import type { RequestArgs } from '../protocol';

/** The lowest that all of the 2.5 models take, other than 0. */
const LEAST_BUDGET = 512;
/** Pro cannot stop thinking. */
const LEAST_BUDGET_OF_PRO = 128;

/** A name that does not say, such as `gemini-flash-latest`, is taken for a current model. */
const versionOf = (model: string): number => Number(/gemini-(\d(\.\d+)?)\b/i.exec(model)?.[1] ?? 4);

function thinkingConfig(args: RequestArgs, version: number): JsonObject | undefined {
	const { model, outputLimit } = args;
	if (version < 2.5 || /gemma/i.test(model)) return undefined;
	const isPro = /-pro\b/i.test(model);
	const effort = effortFor(args, version >= (isPro ? 3 : 3.8));
	if (!effort) return undefined;
	if (version < 3) {
		const budget = thinkingBudget(effort, outputLimit);
		if (budget >= LEAST_BUDGET) return { thinkingBudget: budget };
		return { thinkingBudget: isPro ? LEAST_BUDGET_OF_PRO : 0 };
	}
	if (effort === 'none') return { thinkingLevel: 'MINIMAL' };
	const lacksLevel = effort === 'medium' && version === 3 && isPro;
	return { thinkingLevel: lacksLevel ? 'HIGH' : effort.toUpperCase() };
}

export function tuningFor(args: RequestArgs): Tuning {
	const version = versionOf(args.model);
	const config = args.unlessRefused('reasoningEffort', thinkingConfig(args, version));
	const params = { ...args.prompt.params };
	// A seed has 32 bits here.
	params.seed &&= params.seed % 2 ** 31;
	if (version >= 2.5) params.frequencyPenalty = params.presencePenalty = undefined;
	return { params, thinking: config && { generationConfig: { thinkingConfig: config } } };
}
