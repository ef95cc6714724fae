// @ts-check
// What each of OpenAI's models takes for reasoning and sampling. Other names take anything.

/** @type {Record<string, string[]>} */
const EFFORTS = {
	'gpt-4.1': [],
	'o4-mini': ['low', 'medium', 'high'],
	'gpt-5.1': ['none', 'low', 'medium', 'high'],
	'gpt-6.2-astra': ['low', 'medium', 'high', 'xhigh'],
};
const SAMPLING = ['temperature', 'top_p', 'frequency_penalty', 'presence_penalty'];

/**
 * @param {{ demand: (condition: unknown, message: string, details?: object) => void }} dialect
 * @param {Record<string, any>} body
 */
function checkTuning({ demand }, body) {
	const efforts = EFFORTS[body.model];
	if (!efforts) return;
	const effort = body.reasoning_effort ?? body.reasoning?.effort;
	demand(
		!effort || efforts.includes(effort),
		`Unsupported value: 'reasoning_effort' does not support '${effort}' with this model.`,
		{ param: 'reasoning_effort' },
	);
	demand(
		/^gpt-[56]/.test(body.model) || !(body.verbosity ?? body.text?.verbosity),
		"Unsupported value: 'verbosity' takes only 'medium' with this model.",
		{ param: 'verbosity' },
	);
	const isReasoning = (effort ?? efforts[0] ?? 'none') !== 'none';
	const param = SAMPLING.find((name) => isReasoning && name in body);
	demand(!param, `Unsupported parameter: '${param}' is not supported with this model.`, { param });
}

module.exports = { checkTuning };
