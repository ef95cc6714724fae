import { isObject, parseJson, type JsonObject } from '../base/json';
import type { FailReason, Failure } from '../engine/failures';

export const count = (value: unknown): number =>
	typeof value === 'number' && value > 0 && value < 2 ** 31 ? Math.round(value) : 0;

/** Tool arguments should be JSON text. Compatible servers also send an object, or nothing for no arguments. */
export function toolArguments(sent: unknown): JsonObject | undefined {
	const value = typeof sent === 'string' ? parseJson(sent.trim() || '{}') : (sent ?? {});
	if (value === null) return {};
	return isObject(value) ? value : undefined;
}

const STOP_REMEDIES: Partial<Record<FailReason, string>> = {
	truncated:
		'The answer was cut off at the output limit, which reasoning spends too. Raise maxTokens or ask for less.',
	refusal: 'The model or its content filter refused. Rephrase the prompt.',
	schema_mismatch: 'The model did not manage to follow the JSON Schema.',
	invalid_json: 'The model wrote a tool call that does not parse.',
	server_error: 'The provider failed while it was answering. This usually passes.',
	auth_failed: 'The provider has restricted this account. Look in its console.',
};

/** A 200 whose finish reason says that it holds no answer. The vendor's own word is kept. */
export function stopped(reason: FailReason, finishReason: string): Failure {
	const remedy = STOP_REMEDIES[reason] ?? 'The model stopped without finishing its answer.';
	const message = `${remedy} (Finish reason: ${finishReason}.)`;
	// An odd ending is about this one prompt, and three such prompts must not open the circuit.
	return { reason, message, ...(reason === 'bad_response' && { outcome: 'success' }) };
}
