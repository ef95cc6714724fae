/** How servers refuse the parameters that tune a model's answer. */

import { anyOf, type Rule } from './refusalRule';

const without = (name: string) =>
	`the model refuses this ${name}, so the request was sent again without it.`;

export const TUNING_REFUSALS = {
	temperature: { named: /temperature/i, warning: without('temperature') },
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
	verbosity: { named: /verbosity/i, warning: without('verbosity') },
	reasoningEffort: {
		named: anyOf(/effort|reasoning|think|budget.?tokens/),
		warning: without('reasoning effort'),
	},
} satisfies Record<string, Rule>;
