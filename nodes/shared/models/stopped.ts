/** What to tell the owner of a 200 whose finish reason says that it holds no answer. */

import type { FailReason, Failure } from '../chat/failures';
import { GIVEN_UP, unfinished, wordOf } from '../protocols/finishReasons';

/** Servers count a few tokens more or less than the limit that they stop at. */
const NEAR_THE_LIMIT = 0.9;

/** The output limit that a call was sent with. */
export interface OutputLimit {
	tokens: number;
	/** Whether the caller set it, below the owner's. */
	isCallers: boolean;
	/** Whether it is all that the model takes, and more was asked for. */
	isCeiling?: boolean;
}

const REMEDIES: Partial<Record<FailReason, string>> = {
	refusal: 'The model or its content filter refused. Rephrase the prompt.',
	schema_mismatch: 'The model did not manage to follow the JSON Schema.',
	invalid_json: 'The model wrote a tool call that does not parse.',
	server_error: 'The provider failed while it was answering. This usually passes.',
	auth_failed: 'The provider has restricted this account. Look in its console.',
};

/** Finish reasons that the remedy for their `fail_reason` would not help. */
const OWN_REMEDIES: Array<[RegExp, remedy: string]> = [
	[
		/^continuation$/,
		'Gemini paused the answer at its own limit for one reply, and the chain does not ask it to go on. Ask for less at a time.',
	],
	[
		/^model_length$|context/,
		"The answer was cut off because the model's context is full. Shorten the prompt, or use a model with more context.",
	],
	[
		/^pause_turn$|^too_many_tool/,
		"The model kept calling the provider's own tools, and came to no answer. Ask for less at a time.",
	],
	[/^reasoning_deadline/, 'The model ran out of time to reason. Ask for less at a time.'],
	[/^repetition$/, 'The server stopped the model because it was repeating itself.'],
];

/** "length" also stands for a context that filled up, which a higher limit would not help. */
function remedyForCut(output: number, sent?: OutputLimit): string {
	const limit = sent?.tokens;
	if (output > 0 && sent?.isCeiling) {
		return `The answer was cut off, and this model takes an output limit of at most ${limit} tokens. Ask for less, or use a model that writes more.`;
	}
	if (output === 0 || (limit && output >= limit * NEAR_THE_LIMIT)) {
		return 'The answer was cut off at the output limit, which reasoning spends too. Raise Maximum Number of Tokens or ask for less.';
	}
	return limit
		? `The answer was cut off after ${output} of the ${limit} tokens allowed, so the model's context is full or the server has a lower limit. Shorten the prompt, or give the server more context.`
		: `The answer was cut off after ${output} tokens, by the server's own output limit or a full context. Raise Maximum Number of Tokens, or shorten the prompt.`;
}

/** Gemini's words. Where it was offered tools, it can be asked to correct the call. */
const BOTCHED_CALL = /^(MALFORMED_FUNCTION|UNEXPECTED_TOOL)_CALL$/;

/** `output` is how many tokens were written. The vendor's own word is kept in the message. */
export function stopped(
	ending: string,
	output: number,
	{ hasTools, limit }: { hasTools: boolean; limit?: OutputLimit },
): Failure {
	const word = wordOf(ending);
	const isBotched = hasTools && BOTCHED_CALL.test(ending);
	const reason = isBotched ? 'invalid_json' : (unfinished(ending) ?? 'bad_response');
	const remedy =
		OWN_REMEDIES.find(([pattern]) => pattern.test(word))?.[1] ??
		(reason === 'truncated' ? remedyForCut(output, limit) : REMEDIES[reason]) ??
		'The model stopped without finishing its answer.';
	const message = `${remedy} (Finish reason: ${ending}.)`;
	if (reason !== 'bad_response') return { reason, message };
	// An odd ending is about this one prompt, and three such prompts must not open the circuit.
	return {
		reason,
		message,
		countsAs: 'success',
		...(GIVEN_UP.includes(word) && { retry: 'never' }),
	};
}
