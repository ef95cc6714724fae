import { isObject, type JsonObject } from '../base/json';

/** Tool arguments come as an object, as its JSON text, or not at all. Undefined if they are anything else. */
export function parseArguments(
	sent: unknown,
	parse: (text: string) => unknown,
): JsonObject | undefined {
	const value = typeof sent === 'string' ? parse(sent.trim() || '{}') : (sent ?? null);
	if (value === null) return {};
	return isObject(value) ? value : undefined;
}
