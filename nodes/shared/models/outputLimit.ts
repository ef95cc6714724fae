import { asObject } from '../base/json';
import type { Failure } from '../chat/failures';
import type { Tokens } from '../chat/model';
import type { Received } from './errors/diagnose';
import { AT_OUTPUT_LIMIT } from '../protocols/finishReasons';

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

/** On its Responses route, llama.cpp calls an answer completed even if the limit cut it off. */
export const isAtLimit = ({ json }: Received, { output }: Tokens, limit?: OutputLimit): boolean =>
	asObject(json).status === 'completed' && output === limit?.tokens;

/** "length" also stands for a context that filled up, which a higher limit would not help. */
export function withCutExplained(
	failure: Failure,
	{ output }: Tokens,
	sent?: OutputLimit,
): Failure {
	if (!failure.message.startsWith(AT_OUTPUT_LIMIT) || output === 0) return failure;
	const limit = sent?.tokens ?? 0;
	if (sent?.isCeiling) {
		const remedy = `The answer was cut off, and this model takes an output limit of at most ${limit} tokens. Ask for less, or use a model that writes more.`;
		return { ...failure, message: failure.message.replace(AT_OUTPUT_LIMIT, remedy) };
	}
	if (limit > 0 && output >= limit * NEAR_THE_LIMIT) return failure;
	const remedy =
		limit > 0
			? `The answer was cut off after ${output} of the ${limit} tokens allowed, so the model's context is full or the server has a lower limit. Shorten the prompt, or give the server more context.`
			: `The answer was cut off after ${output} tokens, by the server's own output limit or a full context. Raise Maximum Number of Tokens, or shorten the prompt.`;
	return { ...failure, message: failure.message.replace(AT_OUTPUT_LIMIT, remedy) };
}
