/** How servers refuse the parameters that tune a model's answer or its price. */

import { ALWAYS, either, NEVER, type Rule } from './refusalRule';

const without = (name: string) =>
	`the model refuses this ${name}, so the request was sent again without it.`;

/** Hints: parameters that only tune the answer or its price, so that none is worth a failure. */
const HINT_REFUSALS = {
	cacheMarks: {
		named: /cache.?control|prompt.cach|cache.?(break)?point/i,
		warning: 'the server refuses these cache marks, so the request was sent again without them.',
	},
	topP: { named: /top.?p\b/i, warning: without('top_p') },
	seed: { named: /(\b|_)seed\b/i, warning: without('seed') },
	frequencyPenalty: {
		named: /frequency.?penalty|\bpenalt(y|ies)/i,
		warning: without('frequency_penalty'),
	},
	presencePenalty: {
		named: /presence.?penalty|\bpenalt(y|ies)/i,
		warning: without('presence_penalty'),
	},
	verbosity: { named: /verbosity/i, thisValueOnly: ALWAYS, warning: without('verbosity') },
	parallelToolCalls: { named: /parallel.tool/i, warning: without('parallel_tool_calls') },
	reasoningEffort: {
		named: /effort|budget.?tokens|\bthink(?!ing\W{0,2} ?blocks?)|\breasoning\b/i,
		thisValueOnly: ALWAYS,
		warning: without('reasoning effort'),
	},
} satisfies Record<string, Rule>;

export const isHint = (param: string): boolean => Object.hasOwn(HINT_REFUSALS, param);

const EFFORT = /(effort|thinking|reasoning|budget)/.source;

export const TUNING_REFUSALS = {
	temperature: { named: /temperature/i, warning: without('temperature') },
	...HINT_REFUSALS,
	noThinking: {
		named: either(
			new RegExp(`${EFFORT}.{0,80}(support|value|invalid).{0,20}\\b(none|minimal|disabled)\\b`),
			new RegExp(
				`${EFFORT}.{0,20}\\b(none|minimal|disabled)\\W{1,3}(is )?(not |unsupported|invalid)`,
			),
			new RegExp(
				`${EFFORT}.{0,40}((must|should) be (one of )?\\W{0,2}low|cannot be (disabled|turned off))`,
			),
			/value\W{1,3}none\W{1,3}is not supported|only works in thinking mode|reasoning is mandatory/,
		),
		isExplicit: true,
		warning: 'the model must think, so the request was sent again with a low effort.',
	},
	/** Any effort above the lowest. It is given up when thinking leaves no room for the answer. */
	moreThinking: {
		named: NEVER,
		warning:
			'thinking used up the output limit, so the request was sent again with the lowest reasoning effort.',
	},
	/** Stands for all the hints, when an error names nothing. */
	hints: {
		named: NEVER,
		warning:
			'the server refused the request without naming a cause, so it was sent again without its cache marks, reasoning effort, top_p and the like.',
	},
} satisfies Record<string, Rule>;
