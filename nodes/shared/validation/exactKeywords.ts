/**
 * Ajv knows only JavaScript's numbers, so it is handed rounded copies of a schema and a value.
 * These keywords replace those of its own that would then take two long ids for one, and its
 * `multipleOf`, which finds 150000.02 no multiple of 0.01.
 */

import type { default as Ajv, AnySchemaObject, FuncKeywordDefinition } from 'ajv';
import type { DataValidationCxt } from 'ajv/dist/types';
import { asArray, asObject, isObject } from '../base/json';
import { LongNumber, rounded, stringifyJson } from '../base/longNumber';

/** For each object or list that was copied to round it, the one that has the digits. */
const originals = new WeakMap<object, object>();

function remember(copy: unknown, original: unknown): void {
	if (copy === original || typeof copy !== 'object' || copy === null) return;
	originals.set(copy, original as object);
	for (const [key, child] of Object.entries(copy)) remember(child, exactChild(copy, key));
}

export const exactChild = (parent: object, key: string | number): unknown =>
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

const isAmong = (value: unknown, all: unknown[]): boolean =>
	value && typeof value === 'object'
		? all.map(canonical).includes(canonical(value))
		: all.includes(value);

const isUnique = (list: unknown[]): boolean => new Set(list.map(canonical)).size === list.length;

/** Positive if `a` is the greater. */
function compare(a: unknown, b: unknown): number {
	const areLong = [a, b].every((one) => one instanceof LongNumber && one.isInteger);
	return areLong ? Number(BigInt(String(a)) - BigInt(String(b))) : Number(a) - Number(b);
}

const isMultiple = (value: unknown, step: unknown): boolean =>
	Number.isInteger(Number((Number(value) / Number(step)).toPrecision(15)));

type Keyword = [
	FuncKeywordDefinition['type'],
	holds: (value: unknown, setting: unknown) => boolean,
];

const KEYWORDS: Record<string, Keyword> = {
	const: [undefined, (value, only) => isAmong(value, [only])],
	enum: [undefined, (value, all) => isAmong(value, asArray(all))],
	minimum: ['number', (value, limit) => compare(value, limit) >= 0],
	maximum: ['number', (value, limit) => compare(value, limit) <= 0],
	exclusiveMinimum: ['number', (value, limit) => compare(value, limit) > 0],
	exclusiveMaximum: ['number', (value, limit) => compare(value, limit) < 0],
	multipleOf: ['number', isMultiple],
	uniqueItems: ['array', (list, isOn) => !isOn || isUnique(asArray(list))],
};

function exactValue(data: unknown, place?: DataValidationCxt): unknown {
	const isInParent = typeof data === 'number' && place?.parentData;
	if (isInParent) return exactChild(place.parentData, place.parentDataProperty);
	return originals.get(data as object) ?? data;
}

export function addExactKeywords(ajv: Ajv): Ajv {
	for (const [keyword, [type, holds]] of Object.entries(KEYWORDS)) {
		const validate = (
			_: unknown,
			data: unknown,
			schema?: AnySchemaObject,
			place?: DataValidationCxt,
		) => holds(exactValue(data, place), exactChild(asObject(schema), keyword));
		ajv.removeKeyword(keyword).addKeyword({ keyword, type, validate, errors: false });
	}
	return ajv;
}
