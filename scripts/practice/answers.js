// What a practice model says, before a vendor's protocol dresses it.

const { sampleOf } = require('./schemas');

const USAGE = { inputTokens: 10, outputTokens: 20 };

/** Replies that arrive with a 200 and are still no use. */
const ANSWER_FAULTS = {
	empty: { text: '' },
	truncated: {
		text: 'This practice answer ran out of tokens in the middle of a',
		finish: 'length',
	},
	refusal: { text: 'This practice model declines to answer.', finish: 'refusal' },
	prose: { text: 'Certainly! Here is a practice answer in friendly prose, with no JSON in it.' },
	'off-schema': { text: '{"practice": "valid JSON, but not what the schema describes"}' },
};

function healthyAnswer(name, { json, schema, tools, toolResults }) {
	if (tools.length > 0 && toolResults.length === 0) {
		const [tool] = tools;
		return {
			toolCalls: [{ name: tool.name, input: sampleOf({ type: 'object', ...tool.schema }) }],
		};
	}
	if (schema) return { text: JSON.stringify(sampleOf(schema)) };

	const detail =
		toolResults.length > 0
			? `The tools returned: ${toolResults.join(' and ')}`
			: 'No real model was called, and nothing was spent.';
	const text = `This is a practice answer from ${name}. ${detail}`;
	return { text: json ? JSON.stringify({ answer: text }) : text };
}

module.exports = { ANSWER_FAULTS, USAGE, healthyAnswer };
