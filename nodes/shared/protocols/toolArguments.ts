import { isObject, parseJson, type JsonObject } from '../base/json';
import type { JsonMeter } from '../base/jsonMeter';

/** Tool arguments should be JSON text. Compatible servers also send an object, or nothing for no arguments. */
export function toolArguments(sent: unknown, meter: JsonMeter): JsonObject | undefined {
	const value = typeof sent === 'string' ? parseJson(sent.trim() || '{}', meter) : (sent ?? {});
	if (value === null) return {};
	return isObject(value) ? value : undefined;
}
