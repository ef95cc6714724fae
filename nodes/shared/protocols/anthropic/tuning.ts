/** Each generation of Claude has its own way to ask for thinking, and its own rules on sampling. */

import type { JsonObject } from '../../base/json';
import { currentLoop, type Prompt } from '../../chat/conversation';
import type { Effort } from '../../chat/params';
import { effortFor, thinkingBudget, type Tuning } from '../effort';
import type { RequestArgs } from '../protocol';

const LEAST_BUDGET = 1024;

/** 4.5 for `claude-haiku-4-5-20251001`. A name that does not say is taken for a current model. */
function versionOf(model: string): number {
	const [, major, minor = 0] = /claude-(?:[a-z]+-)?(\d)(?:[-.](\d)(?!\d))?/i.exec(model) ?? [];
	return major ? Number(`${major}.${minor}`) : 5;
}

const mustThink = (model: string): boolean =>
	/fable/i.test(model) || (/sonnet|opus/i.test(model) && versionOf(model) >= 5.5);

const forcesTool = ({ toolChoice }: Prompt): boolean =>
	Boolean(toolChoice && toolChoice !== 'none');

/** With a budget, each step of a tool loop must begin with thinking, which another model's steps lack. */
const hasForeignSteps = ({ messages }: Prompt): boolean =>
	currentLoop(messages).some(({ role, native }) => role === 'assistant' && !native);

function thinkingFor(effort: Effort, version: number, args: RequestArgs): JsonObject | undefined {
	const { prompt, outputLimit } = args;
	const level = { output_config: { effort } };
	// From version 5 on, a model thinks unless it is told not to.
	if (version >= 5) return effort === 'none' ? { thinking: { type: 'disabled' } } : level;
	if (effort === 'none' || version < 3.7) return undefined;
	if (version >= 4.6) {
		return forcesTool(prompt) ? level : { ...level, thinking: { type: 'adaptive' } };
	}

	const budget_tokens = thinkingBudget(effort, outputLimit);
	const canThink = budget_tokens >= LEAST_BUDGET && !forcesTool(prompt) && !hasForeignSteps(prompt);
	return canThink ? { thinking: { type: 'enabled', budget_tokens } } : undefined;
}

export function tuningFor(args: RequestArgs): Tuning {
	const { prompt, model, unlessRefused } = args;
	const version = versionOf(model);
	const effort = effortFor(args, mustThink(model));
	const thinking = unlessRefused('reasoningEffort', effort && thinkingFor(effort, version, args));

	const params = { ...prompt.params, reasoningEffort: undefined };
	if (!/claude/i.test(model)) return { params, thinking };
	const isThinking = effort !== 'none' && thinking?.thinking !== undefined;
	if (isThinking) params.temperature = undefined;
	// Claude takes a temperature or top_p, never both.
	if (isThinking || version >= 4.7 || params.temperature !== undefined) params.topP = undefined;
	return { params, thinking };
}
