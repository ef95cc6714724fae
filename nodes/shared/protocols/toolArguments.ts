import { isObject, type JsonObject } from '../base/json';

/** Tool arguments should be JSON text. Compatible servers also send an object, or nothing for no arguments. */
export function argumentsIn(sent: unknown): JsonObject | string | undefined {
	const value = sent ?? {};
	return isObject(value) || typeof value === 'string' ? value : undefined;
}

/** Undefined if they are no JSON object. */
export function parseArguments(
	sent: ReturnType<typeof argumentsIn>,
	parse: (text: string) => unknown,
): JsonObject | undefined {
	const value = typeof sent === 'string' ? parse(sent.trim() || '{}') : sent;
	if (value === null) return {};
	return isObject(value) ? value : undefined;
}
