/** Outside JSON is `unknown`. These read it without ever throwing. */

import { JsonMeter } from './jsonMeter';
import { LongNumber, parseExactly } from './longNumber';

export type JsonObject = Record<string, unknown>;

export const isObject = (value: unknown): value is JsonObject =>
	typeof value === 'object' &&
	value !== null &&
	!Array.isArray(value) &&
	!(value instanceof LongNumber);

export const asObject = (value: unknown): JsonObject => (isObject(value) ? value : {});

export const asArray = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export const asObjects = (value: unknown): JsonObject[] => asArray(value).filter(isObject);

export const asString = (value: unknown): string => (typeof value === 'string' ? value : '');

export function mapValues(object: unknown, convert: (value: unknown) => unknown): JsonObject {
	// A copy, since assigning to a key such as "__proto__" is safe only where it exists.
	const mapped = { ...asObject(object) };
	for (const key in mapped) mapped[key] = convert(mapped[key]);
	return mapped;
}

/** Undefined, which JSON cannot express, means that the text is not JSON or is over the meter's limits. */
export const parseJson = (text: string, meter = new JsonMeter()): unknown =>
	meter.admits(text) ? parseTrusted(text) : undefined;

/** For texts that are parsed in one go: the limits hold for all of them together. */
export function batchParser(): (text: string) => unknown {
	const meter = new JsonMeter();
	return (text) => parseJson(text, meter);
}

const START_OF_JSON = /^\s*(?:[-\d"[{]|true|false|null)/;

/** Like `parseJson`, for text that a meter has already been over, or that we wrote. */
export function parseTrusted(text: string): unknown {
	// An exception costs more than parsing a usual text, so prose does not get that far.
	if (!START_OF_JSON.test(text)) return undefined;
	try {
		return parseExactly(text);
	} catch {
		return undefined;
	}
}

/** Objects merge in depth. Any other value of `extra` replaces that of `base`. */
export function mergeDeep(base: JsonObject, extra: JsonObject): JsonObject {
	const merged = { ...base, ...extra };
	for (const key in extra) {
		const [old, value] = [base[key], extra[key]];
		if (isObject(old) && isObject(value)) merged[key] = mergeDeep(old, value);
	}
	return merged;
}

/** A path is keys joined by dots. */
export const valueAt = (object: JsonObject, path: string): unknown =>
	path.split('.').reduce((outer: unknown, key) => asObject(outer)[key], object);

export function withValueAt(object: JsonObject, path: string, value: unknown): JsonObject {
	const nested = path.split('.').reduceRight((inner, key) => ({ [key]: inner }), value);
	return mergeDeep(object, asObject(nested));
}

export function isDeeperThan(levels: number, value: unknown): boolean {
	if (typeof value !== 'object' || value === null) return false;
	return levels === 0 || Object.values(value).some((child) => isDeeperThan(levels - 1, child));
}

/** Stops counting at `most`, so a huge value costs little and a cycle ends. */
export function hasMoreValuesThan(most: number, value: unknown): boolean {
	const parents = [value];
	let count = 1;
	for (const parent of parents) {
		count += (Array.isArray(parent) ? parent : Object.keys(asObject(parent))).length;
		if (count > most) return true;
		for (const child of Array.isArray(parent) ? parent : Object.values(asObject(parent))) {
			if (typeof child === 'object') parents.push(child);
		}
	}
	return false;
}
