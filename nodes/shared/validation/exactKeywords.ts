/**
 * Ajv knows only JavaScript's numbers, so it is handed rounded copies of a schema and a value.
 * These keywords replace those of its own that would then take two long ids for one.
 */

import type { default as Ajv, AnySchemaObject, FuncKeywordDefinition } from 'ajv';
import type { DataValidateFunction, DataValidationCxt } from 'ajv/dist/types';
import { asArray, asObject, isObject } from '../base/json';
import { LongNumber, rounded, stringifyJson } from '../base/longNumber';

/** For each object or list that was copied to round it, the one that has the digits. */
const originals = new WeakMap<object, object>();

function remember(copy: unknown, original: unknown): void {
	if (copy === original || typeof copy !== 'object' || copy === null) return;
	originals.set(copy, original as object);
	for (const [key, child] of Object.entries(copy)) remember(child, exactChild(copy, key));
}

const exactChild = (parent: object, key: string | number): unknown =>
	Reflect.get(originals.get(parent) ?? parent, key);

/** The value itself if it holds no long number. */
export function roundedForAjv<T>(value: T): T {
	const copy = rounded(value);
	remember(copy, value);
	return copy;
}

/** The same text for equal values, whatever the order of their keys. */
function canonical(value: unknown): string {
	if (Array.isArray(value)) return `[${value.map(canonical).join()}]`;
	if (!isObject(value)) return stringifyJson(value);
	const entries = Object.entries(value).map(canonical);
	return `{${entries.sort().join()}}`;
}

/** Positive if `a` is the greater. */
function compare(a: unknown, b: unknown): number {
	const areLong = [a, b].every((one) => one instanceof LongNumber && one.isInteger);
	return areLong ? Number(BigInt(String(a)) - BigInt(String(b))) : Number(a) - Number(b);
}

interface Keyword {
	type?: FuncKeywordDefinition['type'];
	must: string;
	holds: (value: unknown, setting: unknown) => boolean;
}

// prettier-ignore
const KEYWORDS: Record<string, Keyword> = {
	const:            { must: 'be',        holds: (value, only) => canonical(value) === canonical(only) },
	enum:             { must: 'be one of', holds: (value, all) => asArray(all).map(canonical).includes(canonical(value)) },
	minimum:          { must: 'be >=', type: 'number', holds: (value, limit) => compare(value, limit) >= 0 },
	maximum:          { must: 'be <=', type: 'number', holds: (value, limit) => compare(value, limit) <= 0 },
	exclusiveMinimum: { must: 'be >',  type: 'number', holds: (value, limit) => compare(value, limit) > 0 },
	exclusiveMaximum: { must: 'be <',  type: 'number', holds: (value, limit) => compare(value, limit) < 0 },
	uniqueItems:      { must: 'have unique items:', type: 'array', holds: (list, isOn) => !isOn || isUnique(asArray(list)) },
};

const isUnique = (list: unknown[]): boolean => new Set(list.map(canonical)).size === list.length;

function exactValue(data: unknown, place?: DataValidationCxt): unknown {
	const isInParent = typeof data === 'number' && place?.parentData;
	if (isInParent) return exactChild(place.parentData, place.parentDataProperty);
	return originals.get(Array.isArray(data) ? data : asObject(data)) ?? data;
}

export function addExactKeywords(ajv: Ajv): Ajv {
	for (const [keyword, { type, must, holds }] of Object.entries(KEYWORDS)) {
		const compile = (_rounded: unknown, schema: AnySchemaObject) => {
			const setting = exactChild(schema, keyword);
			const message = `must ${must} ${stringifyJson(setting)}`;
			const validate: DataValidateFunction = (data, place) => {
				validate.errors = [{ keyword, message }];
				return holds(exactValue(data, place), setting);
			};
			return validate;
		};
		ajv.removeKeyword(keyword).addKeyword({ keyword, type, compile });
	}
	return ajv;
}
