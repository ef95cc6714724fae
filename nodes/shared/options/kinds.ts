import { isObject, type JsonObject } from '../base/json';
import { clip, quoted } from '../base/text';
import { Field, type Range } from './field';
import { LIMITS } from './limits';

/** A kind of value: how it is read, how the editor shows it, and its type in the library. */
export interface Kind<Input = unknown, Value = unknown> {
	/** Undefined if no value was given. */
	read(field: Field): Value | undefined;
	editor: { type: string; default: unknown; typeOptions?: object; options?: object[] };
	/** Carries a type only. */
	input?: Input;
}

const typed = <Input, Value>(read: (field: Field) => Value | undefined, rows?: number) =>
	({
		read,
		editor: { type: 'string', default: '', ...(rows && { typeOptions: { rows } }) },
	}) as Kind<Input, Value>;

export const text = (rows?: number) => typed<string, string>((field) => field.text(), rows);

export const name = typed<string, string>((field) => field.label());

export const words = typed<string[], string[]>((field) => field.words());

/** Entries that may hold commas. */
export const lines = typed<string[], string[]>((field) => field.words({ commas: false }), 4);

export const schemaName = typed<string, string>((field) => {
	const name = field.label() ?? '';
	if (Buffer.byteLength(name) <= LIMITS.schemaNameBytes && !name.includes('\0'))
		return name || undefined;
	return field.fail(`must be a Postgres name of at most ${LIMITS.schemaNameBytes} bytes`);
});

/** What an expression or a template writes in place of an id that is an object, or is missing. */
const LOST_ID = /\[object\W+\w+\]|(^|[\s:/_|-])(undefined|null|NaN)\s*$/i;

/** False when one was asked for and came out empty. Not trimmed: "a" and "a " are two customers. */
export const scope = typed<string, string | false>((field) => {
	if (!field.isPresent) return undefined;
	const id = Number.isFinite(field.value) ? String(field.value) : field.text();
	return id === undefined || LOST_ID.test(id) ? false : id;
});

export const waits = typed<number[], number[]>((field) => {
	if (typeof field.value === 'string' && /\d,0\d\d/.test(field.value)) {
		field.fail('is ambiguous, as commas separate the waits. Write 1000, not 1,000');
	}
	const list = field.list()?.map((one) => one.number({ min: 0, max: LIMITS.seconds * 1000 }) ?? 0);
	if (list && list.length > LIMITS.waits) field.fail(`is over the limit of ${LIMITS.waits} waits`);
	return list;
});

/** Amounts of money by name: an object, or text with "name: amount" on each line. */
export const amounts = typed<Record<string, number>, Array<[string, number]>>((field) => {
	const isDocument = isObject(field.value) || /^\s*\{/.test(field.text() ?? '');
	const entries = isDocument
		? Object.entries(field.object() ?? {})
		: field.words({ commas: false })?.flatMap((line) => amountsIn(line, field));
	const read = entries?.map(([name, amount]): [string, number] => {
		const one = new Field(`${field.name}.${clip(name, 80)}`, amount);
		return [name.trim(), one.number({ min: 0 }) ?? one.fail('has no amount')];
	});
	const twice = read?.find(([name], index) => read.findIndex(([other]) => other === name) < index);
	if (twice) field.fail(`has ${quoted([twice[0]])} twice`);
	return read?.length ? read : undefined;
}, 4);

/** A comma before a digit is part of an amount, which is then refused as ambiguous. */
const amountsIn = (line: string, field: Field): Array<[string, string]> =>
	line
		.split(/[,;](?!\d)/)
		.filter((entry) => entry.trim())
		.map((entry) => {
			const [, name, amount = ''] = /^([^:=]+)[:=]([^:=]*)$/.exec(entry.trim()) ?? [];
			if (name) return [name, amount.replace(/\$|usd/gi, '')];
			return field.fail(
				`has ${quoted([entry.trim()])}. Write a name and an amount, as in "acme: 50"`,
			);
		});

export const boolean: Kind<boolean, boolean> = {
	read: (field) => field.boolean(),
	editor: { type: 'boolean', default: false },
};

/** `scale` turns the typed unit into the resolved one. */
export const number = (range: Range, scale = 1): Kind<number, number> => ({
	read(field) {
		const value = field.number(range);
		return value === undefined ? undefined : value * scale;
	},
	// No minValue or maxValue: the editor would change what was typed, and not say so.
	editor: { type: 'number', default: 0 },
});

export const integer = (range: Range) => number({ ...range, whole: true });
export const seconds = (min = 0, max = LIMITS.seconds) => number({ min, max }, 1000);

/** A limit, for which people type 0 or -1 to mean that there is none. It then resolves to `none`. */
export const limit = (kind: Kind<number, number>, none?: number): Kind<number, number> => ({
	...kind,
	read: (field) => (!field.isBlank && isNoLimit(field.value) ? none : kind.read(field)),
});

const isNoLimit = (value: unknown): boolean =>
	(typeof value === 'number' || typeof value === 'string') && Number(value) <= 0;

export const LONGEST_TIMEOUT_MS = LIMITS.seconds * 1000;
export const timeout = limit(seconds(0.01), LONGEST_TIMEOUT_MS);

export const hours = number({ min: 0, max: 87_600 }, 3_600_000);
export const days = number({ min: 0, max: 36_500 }, 86_400_000);

export const json: Kind<object, unknown> = {
	read: (field) => field.json(),
	editor: { type: 'json', default: '' },
};

export const document = <Input>(): Kind<Input, JsonObject> => ({
	read: (field) => field.document(),
	editor: { type: 'json', default: '{}' },
});

type Choices<T extends string> = Record<T, readonly [label: string, help?: string]>;

const menu = (type: string, choices: Choices<string>) => ({
	type,
	default: '',
	options: Object.entries(choices).map(([value, [name, description]]) => ({
		name,
		value,
		description,
	})),
});

export const oneOf = <T extends string>(choices: Choices<T>): Kind<T, T> => ({
	read: (field) => field.oneOf(Object.keys(choices) as T[]),
	editor: menu('options', choices),
});

export const anyOf = <T extends string>(choices: Choices<T>): Kind<T[], T[]> => ({
	read: (field) => field.choices(Object.keys(choices) as T[]),
	editor: menu('multiOptions', choices),
});
