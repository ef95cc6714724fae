import {
	hasMoreValuesThan,
	isDeeperThan,
	isObject,
	parseJson,
	type JsonObject,
} from '../base/json';
import { getOrMake } from '../base/collections';
import { JsonMeter } from '../base/jsonMeter';
import { LongNumber, parseExactly } from '../base/longNumber';
import { clip, messageOf, quoted } from '../base/text';
import { LIMITS } from './limits';

/** Bad settings or a bad request. The message names the field. */
export class InputError extends Error {
	override name = 'InputError';
}

export interface Range {
	min: number;
	max?: number;
	whole?: boolean;
}

const BOOLEANS = new Map([
	...['true', 'yes', 'on', '1'].map((word) => [word, true] as const),
	...['false', 'no', 'off', '0'].map((word) => [word, false] as const),
]);
const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
/** The fence around JSON that was copied from a chat or a README. */
const CODE_FENCE = /^```(?:json)?(.*)```$/is;
const DEEPEST_SETTING = 200;
const MOST_UNKNOWN_FIELDS = 10;
/** Longer text is not read as a number, since normalising it can take quadratic time. */
const LONGEST_NUMBER = 400;
/** Longer text cannot be a JSON list within the limits, so it is not parsed as one. */
const LONGEST_JSON_LIST = 2 * LIMITS.listEntries * LIMITS.entryLength;
const ENTRY = /[^\s,;，、][^\r\n,;，、]*/g;
const LINE = /\S[^\r\n]*/g;

/** The entries of a list, one at a time, so that a huge one is refused at its first surplus entry. */
function* entriesOf(value: unknown, entry: RegExp): Iterable<unknown> {
	const isParsed = typeof value === 'string' && value.length <= LONGEST_JSON_LIST;
	const written = isParsed ? parseJson(value.trim()) : value;
	if (Array.isArray(written)) yield* written;
	else for (const [text] of String(value).matchAll(entry)) yield text;
}

/** A key without its letter case, underscores and hyphens. */
export const plainKey = (key: string): string => key.replace(/[_-]/g, '').toLowerCase();

/** Of the keys that we ask for, some thirty in each request. */
const plainKeys = new Map<string, string>();

function kindOf(value: unknown): string {
	if (typeof value === 'string') return quoted([value]);
	if (typeof value === 'number' || typeof value === 'boolean') return String(value);
	if (value instanceof LongNumber) return clip(value.digits, 100);
	if (value === undefined || value === null) return 'missing';
	return Array.isArray(value) ? 'a list' : 'an object';
}

/**
 * One value, read as people type it: "50" is 50 and "false" is false. Every reader returns
 * undefined for a value that was not given, and throws for one that cannot be meant.
 */
export class Field {
	constructor(
		readonly name: string,
		readonly value: unknown,
		/** True for a key that was written, even with no value. */
		readonly isPresent = value !== undefined,
	) {}

	get isGiven(): boolean {
		return this.value !== undefined && this.value !== null;
	}

	get isBlank(): boolean {
		return !this.isGiven || (typeof this.value === 'string' && this.value.trim() === '');
	}

	fail(problem: string): never {
		throw new InputError(`"${this.name}" ${problem}.`);
	}

	/** Text, exactly as it was typed. */
	text(): string | undefined {
		if (this.isBlank) return undefined;
		return typeof this.value === 'string' ? this.value : this.expected('text');
	}

	/** Short text that names something. */
	label(): string | undefined {
		const label = this.word();
		if (label === undefined || label.length <= LIMITS.nameLength) return label;
		return this.fail(`is over the limit of ${LIMITS.nameLength} characters`);
	}

	number({ min, max = Number.MAX_SAFE_INTEGER, whole = false }: Range): number | undefined {
		if (this.isBlank) return undefined;
		const text = typeof this.value === 'string' ? this.value.trim() : '';
		const typed = text.length <= LONGEST_NUMBER ? text.normalize('NFKC') : '';
		const number = DECIMAL.test(typed.slice(0, 40)) ? Number(typed) : this.plain;
		const fits = typeof number === 'number' && number >= min && number <= max;
		if (fits && (!whole || Number.isInteger(number))) return number;
		const range = max === Number.MAX_SAFE_INTEGER ? `of at least ${min}` : `from ${min} to ${max}`;
		return this.expected(`a ${whole ? 'whole ' : ''}number ${range}`);
	}

	boolean(): boolean | undefined {
		if (this.isBlank) return undefined;
		if (typeof this.value === 'boolean') return this.value;
		const word = typeof this.value === 'object' ? '' : (this.word() ?? '').toLowerCase();
		return BOOLEANS.get(word) ?? this.expected('true or false');
	}

	oneOf<T extends string>(choices: readonly T[]): T | undefined {
		const typed = this.word();
		if (typed === undefined) return undefined;
		if (choices.includes(typed as T)) return typed as T;
		const choice = choices.find((one) => one.toLowerCase() === typed.toLowerCase());
		return choice ?? this.expected(`one of ${quoted(choices)}`);
	}

	/** An array, or text with an entry a line. Unless entries may hold commas, those separate too. */
	list({ commas } = { commas: true }): Field[] | undefined {
		const { name, value } = this;
		if (!this.isGiven) return undefined;
		if (isObject(value) || typeof value === 'boolean') this.expected('a list');
		const fields: Field[] = [];
		for (const entry of entriesOf(value, commas ? ENTRY : LINE)) {
			const field = new Field(name, entry);
			if (!field.isBlank) fields.push(field);
			if (fields.length > LIMITS.listEntries) {
				this.fail(`is over the limit of ${LIMITS.listEntries} entries`);
			}
		}
		return fields;
	}

	choices<T extends string>(choices: readonly T[]): T[] | undefined {
		return this.list()?.flatMap((entry) => entry.oneOf(choices) ?? []);
	}

	words(options?: { commas: boolean }): string[] | undefined {
		return this.list(options)?.map((entry) => {
			const word = entry.word() ?? '';
			if (word.length <= LIMITS.entryLength) return word;
			return this.fail(`has an entry over the limit of ${LIMITS.entryLength} characters`);
		});
	}

	/** A value, or the text of one. */
	json(): unknown {
		if (this.isBlank) return undefined;
		if (typeof this.value !== 'string') return this.value;
		const text = this.value.trim().replace(CODE_FENCE, '$1');
		const meter = new JsonMeter();
		if (!meter.admits(text)) this.fail(`is over the limit of ${meter.overLimit}`);
		try {
			return parseExactly(text);
		} catch (error) {
			const cause = clip(messageOf(error), 200).replace(/\s+/g, ' ');
			return this.fail(
				`is not valid JSON (${cause}). Look for curly or single quotes, a comment, or a comma too many`,
			);
		}
	}

	object(): JsonObject | undefined {
		const value = this.json();
		if (value === undefined || value === null) return undefined;
		return isObject(value) ? value : new Field(this.name, value).expected('a JSON object');
	}

	/** An object that is passed on, and so must be safe to serialise. */
	document(): JsonObject | undefined {
		const value = this.object();
		if (!isDeeperThan(DEEPEST_SETTING, value)) return value;
		return this.fail(`is over the limit of ${DEEPEST_SETTING} levels`);
	}

	/** Refuses this field's value if it would take too long to copy. */
	refuseHuge(value: unknown): void {
		if (!hasMoreValuesThan(LIMITS.values, value)) return;
		this.fail(`is over the limit of ${LIMITS.values.toLocaleString('en')} values`);
	}

	/** The fields inside an object. */
	group(): Group {
		return new Group(this.object() ?? {}, `${this.name}.`);
	}

	private get plain(): unknown {
		return this.value instanceof LongNumber ? Number(this.value) : this.value;
	}

	/** Trimmed text, or a number as text. */
	private word(): string | undefined {
		return typeof this.plain === 'number' ? String(this.value) : this.text()?.trim();
	}

	private expected(kind: string): never {
		return this.fail(`must be ${kind}, but is ${kindOf(this.value)}`);
	}
}

/** An object of fields. It records which keys were read, so that the others can be reported. */
export class Group {
	private readonly known: string[] = [];
	private allKeys?: string[];
	private writtenKeys?: Map<string, string>;

	constructor(
		readonly values: JsonObject,
		private readonly prefix = '',
	) {}

	/** The first of these spellings that has a value. */
	field(key: string, ...otherSpellings: string[]): Field {
		this.known.push(key, ...otherSpellings);
		const used = this.holds(key) ? key : (otherSpellings.find((one) => this.holds(one)) ?? key);
		const isPresent = this.has(used);
		return new Field(this.prefix + used, isPresent ? this.values[used] : undefined, isPresent);
	}

	/** Like `field`, but also finds the key in any letter case, with or without underscores and hyphens. */
	fieldInAnyCase(key: string, ...otherSpellings: string[]): Field {
		this.writtenKeys ??= new Map(
			this.keys()
				.slice(0, LIMITS.listEntries)
				.filter(({ length }) => length <= LIMITS.nameLength)
				.map((written) => [plainKey(written), written]),
		);
		const written = this.writtenKeys.get(getOrMake(plainKeys, key, () => plainKey(key)));
		return this.field(key, ...otherSpellings, written ?? key);
	}

	has(key: string): boolean {
		return Object.hasOwn(this.values, key);
	}

	keys(): string[] {
		return (this.allKeys ??= Object.keys(this.values));
	}

	unreadKeys(): string[] {
		const known = new Set(this.known);
		return this.keys().filter((key) => !known.has(key));
	}

	/** The first few fields that were never read. */
	unknownFields(): Field[] {
		return this.unreadKeys()
			.slice(0, MOST_UNKNOWN_FIELDS)
			.map((key) => new Field(this.prefix + clip(key, 80), this.values[key]));
	}

	refuseUnknown(): void {
		this.unknownFields()[0]?.fail(
			`is not a known key. The keys are ${quoted([...new Set(this.known)])}`,
		);
	}

	private holds(key: string): boolean {
		return this.has(key) && this.values[key] !== null;
	}
}
