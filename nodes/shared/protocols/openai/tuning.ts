/** What the names of OpenAI's models give away. Any other model is sent everything, until it refuses. */

import type { Params } from '../../chat/params';
import { effortFor, type Tuning } from '../effort';
import type { RequestArgs } from '../protocol';

/** 5.6 for `gpt-5.6-sol`. Azure writes 3.5 as 35. */
export function gptVersionOf(model: string): number | undefined {
	const [, version] = /\bgpt-(\d(\.\d+)?)/i.exec(model) ?? [];
	return version ? Number(version) : undefined;
}

const O_SERIES = /(^|\/)o\d\b/i;
const MUST_THINK = /\bgpt-(oss|5(?![.\d])|5.*-(pro|codex)|6.*-astra|6\.\d+-sol)/i;

/** While OpenAI's models reason, they refuse all of these. */
const NO_SAMPLING: Params = {
	temperature: undefined,
	topP: undefined,
	frequencyPenalty: undefined,
	presencePenalty: undefined,
};

export function tuningFor(args: RequestArgs): Tuning {
	const { prompt, model, quirks, unlessRefused } = args;
	const params = { ...prompt.params };
	if (prompt.tools.length === 0) params.parallelToolCalls = undefined;
	const version = gptVersionOf(model);
	if (version && version < 5) {
		return { params: { ...params, reasoningEffort: undefined, verbosity: undefined } };
	}

	const isOSeries = O_SERIES.test(model);
	if (isOSeries) params.verbosity = undefined;
	const effort = effortFor(args, isOSeries || MUST_THINK.test(model));
	if (effort === 'none' && quirks.thinkingSwitch) {
		const thinking = unlessRefused('reasoningEffort', { thinking: { type: 'disabled' } });
		return { params: { ...params, reasoningEffort: undefined }, thinking };
	}
	const isReasoning = (version || isOSeries) && effort && effort !== 'none';
	return { params: { ...params, ...(isReasoning && NO_SAMPLING), reasoningEffort: effort } };
}
