// @ts-check
// What each generation of Gemini takes for thinking. Other names take anything.

const { allowOnly, demand } = require('./errors');

/** @type {Record<string, { leastBudget?: number, levels?: string[], hasPenalties?: boolean }>} */
const MODELS = {
	'gemini-2.0-flash': { hasPenalties: true },
	'gemini-2.5-flash': { leastBudget: 0 },
	'gemini-2.5-pro': { leastBudget: 128 },
	'gemini-3-flash-preview': { levels: ['MINIMAL', 'LOW', 'MEDIUM', 'HIGH'] },
	'gemini-4-neon': { levels: ['LOW', 'MEDIUM', 'HIGH', 'XHIGH'] },
};

/**
 * @param {string} name
 * @param {Record<string, any>} config The request's `generationConfig`.
 */
function checkTuning(
	name,
	{ thinkingConfig = {}, seed = 0, frequencyPenalty, presencePenalty } = {},
) {
	demand(Math.abs(seed) < 2 ** 31, "Invalid value at 'generation_config.seed' (TYPE_INT32)");
	allowOnly(thinkingConfig, 'thinkingBudget thinkingLevel includeThoughts', 'thinking_config');
	const { thinkingBudget: budget, thinkingLevel: level } = thinkingConfig;
	demand(budget === undefined || !level, 'Set only one of thinking budget and thinking level.');
	if (!MODELS[name]) return;

	const { leastBudget = Infinity, levels = [], hasPenalties } = MODELS[name];
	demand(
		hasPenalties || !(frequencyPenalty ?? presencePenalty),
		`Penalty is not enabled for models/${name}`,
	);
	demand(!(budget < leastBudget), `The thinking budget ${budget} is invalid for this model.`);
	demand(
		!level || levels.includes(level),
		`Thinking level ${level} is not supported for this model.`,
	);
}

module.exports = { checkTuning };
