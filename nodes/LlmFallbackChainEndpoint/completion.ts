/** Answers in the shapes of OpenAI's chat completions. */

import { parseJson } from '../shared/base/json';
import type { ChainResponse } from '../shared/engine/chain';
import type { Result, ToolCall } from '../shared/engine/result';

/** What a completion, and each of its chunks, begins with. */
export interface Heading {
	id: string;
	created: number;
	model: string;
}

type Answer = Pick<ChainResponse, 'result' | 'reply'>;

/** A client parses a JSON answer as it is, so any prose or code fence around it goes. */
export const contentOf = ({ output, parsed }: Result): string =>
	parsed === null || parseJson(output) !== undefined ? output : JSON.stringify(parsed);

const toolCallOf = ({ id, name, arguments: input }: ToolCall) => ({
	id,
	type: 'function',
	function: { name, arguments: JSON.stringify(input) },
});

function finishReasonOf({ result, reply }: Answer): string {
	if (reply?.isCut) return 'length';
	return result.tool_calls.length ? 'tool_calls' : 'stop';
}

const usageOf = ({ usage }: Result) => ({
	prompt_tokens: usage.input_tokens,
	completion_tokens: usage.output_tokens,
	total_tokens: usage.input_tokens + usage.output_tokens,
});

export function completion(heading: Heading, answer: Answer) {
	const { result } = answer;
	const calls = result.tool_calls.map(toolCallOf);
	const message = {
		role: 'assistant',
		content: contentOf(result) || null,
		refusal: null,
		...(calls.length > 0 && { tool_calls: calls }),
	};
	return {
		...heading,
		object: 'chat.completion',
		choices: [{ index: 0, message, logprobs: null, finish_reason: finishReasonOf(answer) }],
		usage: usageOf(result),
	};
}

export const chunk = (heading: Heading, delta: object, finish_reason: string | null = null) => ({
	...heading,
	object: 'chat.completion.chunk',
	choices: [{ index: 0, delta, logprobs: null, finish_reason }],
});

/** What follows the text in a stream. */
export function lastChunks(heading: Heading, answer: Answer, includeUsage: boolean): object[] {
	const { result } = answer;
	const calls = result.tool_calls.map((call, index) => ({ index, ...toolCallOf(call) }));
	return [
		...calls.map((call) => chunk(heading, { tool_calls: [call] })),
		chunk(heading, {}, finishReasonOf(answer)),
		...(includeUsage ? [{ ...chunk(heading, {}), choices: [], usage: usageOf(result) }] : []),
	];
}

export const modelList = (names: string[]) => ({
	object: 'list',
	data: [...new Set(names)].map((id) => ({
		id,
		object: 'model',
		created: 0,
		owned_by: 'llm-fallback-chain',
	})),
});
