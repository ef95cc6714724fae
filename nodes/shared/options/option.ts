import { Field } from './field';
import type { Kind } from './kinds';

/** Where settings are written: the main node, the chat model, the endpoint or the library. */
export type Surface = 'node' | 'model' | 'endpoint' | 'library';

/** A value as a person would type it. */
type Typed = string | number | boolean | string[];

interface Column {
	label: string;
	help: string;
	/** Holds when nothing is written. n8n does not save a default, so a new one reaches every saved node. */
	default?: Typed;
	/** What the editor fills in when the option is added, if that is not the default. */
	initial?: Typed;
	placeholder?: string;
	/** Further properties of the editor's field. */
	editor?: object;
}

interface Spec extends Column {
	/** Every surface, if not given. */
	on?: readonly Surface[];
	/** What differs on the chat model and the endpoint, where a conversation is held. */
	inChat?: Partial<Column>;
	/** The key in `policyJson` that beats the option, and its kind if that differs. */
	policyKey?: string;
	policyKind?: Kind;
}

export interface Option<Input = unknown, Value = unknown, On = Surface> extends Omit<Spec, 'on'> {
	kind: Kind<Input, Value>;
	on?: readonly On[];
}

export type Table = Record<string, Option>;

export const option = <Input, Value, const Given extends Spec>(
	kind: Kind<Input, Value>,
	spec: Given,
) =>
	({ ...spec, kind }) as Option<
		Input,
		Given extends { default: Typed } ? Value : Value | undefined,
		Given extends { on: readonly (infer On)[] } ? On : Surface
	>;

/** Durations resolve to milliseconds, and their keys say so: `cooldownSeconds` gives `cooldownMs`. */
type InMs<Key> = Key extends `${infer Name}${'Seconds' | 'Hours' | 'Days'}` ? `${Name}Ms` : Key;
const inMs = (key: string): string => key.replace(/(Seconds|Hours|Days)$/, 'Ms');

export type Resolved<T extends Table> = {
	[Key in keyof T as InMs<Key>]: T[Key] extends Option<unknown, infer Value> ? Value : never;
};

/** What a program may pass to the library. */
export type InputOf<T extends Table> = {
	[Key in keyof T as 'library' extends NonNullable<T[Key]['on']>[number] ? Key : never]?: Required<
		T[Key]['kind']
	>['input'];
};

export const isOffered = ({ on }: Option, surface: Surface): boolean =>
	on?.includes(surface) ?? true;

export function columnOf(option: Option, surface: Surface): Option {
	const isChat = surface === 'model' || surface === 'endpoint';
	return isChat && option.inChat ? { ...option, ...option.inChat } : option;
}

interface Sources {
	written: (key: string) => Field;
	policy?: (path: string) => Field;
	/** Resolved values that stand in for the defaults. */
	inherited?: Record<string, unknown>;
}

/** The one rule of precedence: the policy document, what was written, what is inherited, the default. */
export function resolve<T extends Table>(
	table: T,
	surface: Surface,
	{ written, policy, inherited }: Sources,
): Resolved<T> {
	const values: Record<string, unknown> = {};
	for (const [key, option] of Object.entries(table)) {
		const { kind, policyKey, policyKind = kind, default: fallback } = columnOf(option, surface);
		const own = isOffered(option, surface) ? kind.read(written(key)) : undefined;
		const shared = policy && policyKey ? policyKind.read(policy(policyKey)) : undefined;
		const name = inMs(key);
		values[name] = shared ?? own ?? inherited?.[name] ?? kind.read(new Field(key, fallback));
	}
	return values as Resolved<T>;
}
