// @ts-check
// What each generation of Claude takes for thinking and sampling. Other names take anything.

const { demand } = require('./errors');

/** @type {Record<string, { types: string[], hasEffort?: boolean, hasSampling?: boolean }>} */
const MODELS = {
	'claude-haiku-4-5': { types: ['enabled', 'disabled'], hasSampling: true },
	'claude-sonnet-4-6': {
		types: ['enabled', 'adaptive', 'disabled'],
		hasEffort: true,
		hasSampling: true,
	},
	'claude-haiku-5-5': { types: ['adaptive', 'disabled'], hasEffort: true },
	'claude-opus-5-6': { types: ['adaptive'], hasEffort: true },
};

/**
 * @param {Record<string, any>} body
 * @param {Array<{ role: string, blocks: Array<{ type: string }> }>} loop The turns after the last question.
 */
function checkTuning(body, loop) {
	const { thinking, temperature, top_p: topP, output_config: { effort } = {} } = body;
	demand(
		[undefined, 'low', 'medium', 'high', 'xhigh', 'max'].includes(effort),
		"output_config.effort: Input should be 'low', 'medium', 'high', 'xhigh' or 'max'",
	);
	const model = MODELS[body.model];
	if (!model) return;

	demand(!effort || model.hasEffort, 'This model does not support the effort parameter.');
	demand(
		!thinking || model.types.includes(thinking.type),
		`"thinking.type.${thinking?.type}" is not supported for this model.`,
	);
	demand(model.hasSampling || topP === undefined, '`top_p` is deprecated for this model.');
	demand(
		temperature === undefined || topP === undefined,
		'`temperature` and `top_p` cannot both be specified for this model.',
	);
	if (!thinking || thinking.type === 'disabled') return;

	demand((temperature ?? 1) === 1, '`temperature` may only be set to 1 when thinking is enabled.');
	demand((topP ?? 1) >= 0.95, '`top_p` must be at least 0.95 when thinking is enabled.');
	demand(
		!['any', 'tool'].includes(body.tool_choice?.type),
		'Thinking may not be enabled when tool_choice forces tool use.',
	);
	if (thinking.type !== 'enabled') return;

	demand(thinking.budget_tokens >= 1024, 'thinking.budget_tokens: Input should be at least 1024');
	demand(
		body.max_tokens > thinking.budget_tokens,
		'`max_tokens` must be greater than `thinking.budget_tokens`.',
	);
	demand(
		(loop[0]?.blocks[0].type ?? 'thinking') === 'thinking',
		'When `thinking` is enabled, a final `assistant` message must start with a thinking block.',
	);
}

module.exports = { checkTuning };
