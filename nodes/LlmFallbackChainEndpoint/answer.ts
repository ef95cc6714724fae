import { parseJson } from '../shared/base/json';
import { stringifyJson } from '../shared/base/longNumber';
import type { ChainResponse } from '../shared/engine/chain';
import type { Answer, Heading } from '../shared/protocols/server';

/** A client parses a JSON answer as it is, so any prose or code fence around it goes. */
const textOf = ({ result: { output }, json = null }: ChainResponse): string =>
	json === null || parseJson(output) !== undefined ? output : stringifyJson(json);

function finishReasonOf({ result, reply }: ChainResponse): Answer['finishReason'] {
	if (reply?.isCut) return 'length';
	return result.tool_calls.length > 0 ? 'toolCalls' : 'stop';
}

/** The chain's response, in the terms that every protocol's server writes from. */
export function answerOf(response: ChainResponse, heading: Heading): Answer {
	const { model, tool_calls: calls, usage } = response.result;
	// The reply has each long number as a number, where the item has a string.
	const sent = response.reply?.toolCalls.slice(0, calls.length) ?? [];
	return {
		...heading,
		model: model ?? heading.model,
		text: textOf(response),
		toolCalls: sent.map(({ id, name, input = {} }) => ({ id, name, input })),
		finishReason: finishReasonOf(response),
		tokens: { input: usage.input_tokens, output: usage.output_tokens },
	};
}
