import { parseJson } from '../shared/base/json';
import { stringifyJson } from '../shared/base/longNumber';
import { estimateTokens } from '../shared/base/text';
import { searchableText } from '../shared/chat/conversation';
import type { Tokens } from '../shared/chat/model';
import type { ChainResponse } from '../shared/engine/response';
import type { Answer, Heading, Question } from '../shared/protocols/server';

/** A client parses a JSON answer as it is, so any prose or code fence around it goes. */
const textOf = ({ result: { output }, json = null }: ChainResponse): string =>
	json === null || parseJson(output) !== undefined ? output : stringifyJson(json);

function finishReasonOf({ result, reply }: ChainResponse): Answer['finishReason'] {
	if (reply?.isCut) return 'length';
	return result.tool_calls.length > 0 ? 'toolCalls' : 'stop';
}

/** The chain's response, in the terms that every protocol's server writes from. */
export function answerOf(response: ChainResponse, heading: Heading, { params }: Question): Answer {
	const { model } = response.result;
	// The reply has each long number as a number, where the item has a string.
	const sent = response.reply?.toolCalls ?? [];
	return {
		...heading,
		model: model ?? heading.model,
		text: textOf(response),
		toolCalls: sent.map(({ id, name, input = {} }) => ({ id, name, input })),
		finishReason: finishReasonOf(response),
		// A row's Extra Body may have stop texts of its own, which are not the caller's to see.
		stopText: params?.stop?.find((one) => one === response.reply?.stopText),
		// Clients gauge their context by it, so it leaves out the calls that failed.
		tokens: response.reply?.tokens ?? { input: 0, output: 0 },
	};
}

/** A stream of Anthropic's states its input at the start, before any row has counted it. */
export const estimatedTokens = ({ system, messages, tools }: Question): Tokens => ({
	input: estimateTokens(searchableText({ system, messages, tools })),
	output: 0,
});
