// What a practice model says, before a vendor's protocol dresses it.

const { splitInto } = require('./events');
const { sampleOf } = require('./schemas');

const USAGE = { inputTokens: 10, outputTokens: 20 };
const THOUGHT = 'Let me think. ';
const MIN_CHUNKS = 8;
const MAX_PAUSE_MS = 250;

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

/** Left to itself, a practice model calls the first tool once. */
function toolToCall({ tools, toolResults, toolChoice }) {
	if (toolChoice === 'none' || (toolChoice === 'auto' && toolResults.length > 0)) return undefined;
	return tools.find(({ name }) => name === toolChoice.name) ?? tools[0];
}

function healthyAnswer(name, request, rest = `… and ${name} has finished this practice answer.`) {
	const { json, schema, toolResults, anchor } = request;
	if (anchor) return { text: anchor + rest };
	const tool = toolToCall(request);
	if (tool) {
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

/** A model that takes longer sends more pieces, and does not pause longer between them. */
const chunkCountFor = (ms = 0) => Math.max(MIN_CHUNKS, Math.ceil(ms / MAX_PAUSE_MS));

function thinkingOf({ thinkingMs, silentThinking }) {
	const thoughtCount = chunkCountFor(thinkingMs);
	if (!thinkingMs) return { thoughtCount };
	return { thoughtCount, thinking: silentThinking ? '' : THOUGHT.repeat(thoughtCount) };
}

/** `thinking` is undefined if the model does not think, and '' if it does not show its thoughts. */
function answerFor(step, name, request) {
	const exactText = Array.isArray(step.chunks) ? step.chunks.join('') : undefined;
	if (exactText !== undefined && (step.text ?? exactText) !== exactText) {
		throw new Error("A step's `chunks` must add up to its `text`");
	}
	const isScripted = (exactText ?? step.text) !== undefined || step.toolCalls;
	const answer =
		ANSWER_FAULTS[step.fault] ?? (isScripted ? step : healthyAnswer(name, request, step.rest));
	const { text = '', toolCalls = [], finish = 'stop' } = answer;
	return { text: exactText ?? text, toolCalls, finish, ...thinkingOf(step) };
}

function chunksOf(text, { chunks, writingMs }) {
	return Array.isArray(chunks) ? chunks : splitInto(text, chunks ?? chunkCountFor(writingMs));
}

module.exports = { ANSWER_FAULTS, USAGE, answerFor, chunksOf };
