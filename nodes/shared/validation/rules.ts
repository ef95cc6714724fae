import type { Schema } from './schema';

/** Accepts by returning true or nothing. Rejects with false, or with a reason that the model is told. */
export type Validate = (answer: {
	output: string;
	parsed: unknown;
}) => boolean | string | void | Promise<boolean | string | void>;

export interface Rules {
	minChars: number;
	maxChars: number;
	requiredKeywords: string[];
	forbiddenKeywords: string[];
	refusalKeywords: string[];
	/** Whether the built-in refusal phrases count as well. */
	defaultRefusals: boolean;
	/** Whether the owner's `refusalKeywords` include the editor's whole list, which stands for the built-in phrases. */
	prefilledRefusals: boolean;
	requireJson: boolean;
	requiredKeys: string[];
	schemas: Schema[];
	validate?: Validate;
}

const union = <T>(first: T[], second: T[]): T[] => [...new Set([...first, ...second])];

/** Both sets of rules in one. An answer must pass both, so a caller can never lift a rule. */
export const tighten = (owner: Rules, caller: Rules): Rules => ({
	...owner,
	minChars: Math.max(owner.minChars, caller.minChars),
	maxChars: Math.min(owner.maxChars, caller.maxChars),
	requiredKeywords: union(owner.requiredKeywords, caller.requiredKeywords),
	forbiddenKeywords: union(owner.forbiddenKeywords, caller.forbiddenKeywords),
	refusalKeywords: union(owner.refusalKeywords, caller.refusalKeywords),
	requireJson: owner.requireJson || caller.requireJson,
	requiredKeys: union(owner.requiredKeys, caller.requiredKeys),
	schemas: union(owner.schemas, caller.schemas),
});

/** Whether a rule can only judge the whole answer, so that none of it may be shown early. */
export const needsWhole = (rules: Rules): boolean =>
	rules.requireJson ||
	rules.requiredKeywords.length + rules.forbiddenKeywords.length > 0 ||
	rules.maxChars < Infinity ||
	rules.minChars > 1 ||
	rules.validate !== undefined;
