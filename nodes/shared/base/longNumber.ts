/**
 * JSON numbers that a JavaScript number would round, such as a 19-digit id. Node 20's JSON cannot
 * read or write a number's own digits, so they pass through it as marked strings.
 */

import { randomUUID } from 'node:crypto';

/** No outside text can hold it, since it never leaves this module. */
const MARK = randomUUID();
const MARKED = new RegExp(`"${MARK}([^"]+)"`, 'g');

/** A quick test that spares ordinary JSON the rest. */
const MAY_HOLD_ONE = /[:,[]\s*-?(?:[\d.]{16}|[\d.]+[eE][+-]?\d{3})/;
/** An escape, a quote, or a number with many digits or a large exponent. */
const TOKEN = /\\.|"|-?\d[\d.e+-]{15,}|-?\d[\d.]*e[+-]?\d{3,}/gi;
const INTEGER = /^-?\d+$/;

/** While `stringifyJson` runs: how many long numbers it has met. */
let marks: number | undefined;

export class LongNumber {
	constructor(readonly digits: string) {}

	get isInteger(): boolean {
		return INTEGER.test(this.digits);
	}

	toString(): string {
		return this.digits;
	}

	/** Any writer but `stringifyJson` gets a string, which keeps the digits too. */
	toJSON(): string {
		if (marks === undefined) return this.digits;
		marks += 1;
		return MARK + this.digits;
	}
}

const significantDigits = (number: string): string =>
	/[1-9](?:\d*[1-9])?/.exec(number.replace(/\.|e.*/gi, ''))?.[0] ?? '';

const isLong = (number: string): boolean =>
	INTEGER.test(number)
		? !Number.isSafeInteger(Number(number))
		: significantDigits(number) !== significantDigits(String(Number(number)));

function withMarks(json: string): string {
	let isInString = false;
	return json.replace(TOKEN, (token) => {
		if (token === '"') isInString = !isInString;
		return isInString || token === '"' || !isLong(token) ? token : `"${MARK}${token}"`;
	});
}

/** A value with each leaf replaced. Whatever holds no changed leaf is shared, not copied. */
function mapLeaves(value: unknown, replace: (leaf: unknown) => unknown): unknown {
	if (typeof value !== 'object' || value === null || value instanceof LongNumber) {
		return replace(value);
	}
	const children: unknown[] = Object.values(value);
	const mapped = children.map((child) => mapLeaves(child, replace));
	if (mapped.every((child, index) => Object.is(child, children[index]))) return value;
	if (Array.isArray(value)) return mapped;
	return Object.fromEntries(Object.keys(value).map((key, index) => [key, mapped[index]]));
}

/** `JSON.parse`, with a `LongNumber` for each number that it would round. */
export function parseExactly(json: string): unknown {
	const plain: unknown = JSON.parse(json);
	const marked = typeof plain === 'number' || MAY_HOLD_ONE.test(json) ? withMarks(json) : json;
	if (marked.length === json.length) return plain;
	return mapLeaves(JSON.parse(marked), (leaf) =>
		typeof leaf === 'string' && leaf.startsWith(MARK)
			? new LongNumber(leaf.slice(MARK.length))
			: leaf,
	);
}

/** `JSON.stringify`, with each `LongNumber` written as the number that it was. */
export function stringifyJson(value: unknown): string {
	marks = 0;
	try {
		const json = JSON.stringify(value);
		return marks > 0 ? json.replace(MARKED, '$1') : json;
	} finally {
		marks = undefined;
	}
}

export const mapLongNumbers = <T>(value: T, replace: (long: LongNumber) => unknown): T =>
	mapLeaves(value, (leaf) => (leaf instanceof LongNumber ? replace(leaf) : leaf)) as T;

/** For an item or a program, where a string is the only plain value that keeps the digits. */
export const withDigitStrings = <T>(value: T): T => mapLongNumbers(value, String);

/** For a measure, such as a price or a temperature, whose last digits do not matter. */
export const rounded = <T>(value: T): T => mapLongNumbers(value, Number);
