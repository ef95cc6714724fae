import type { Dialect } from '../reduceSchema';

/** What a row is known to take. Left out, each is what most vendors take. */
export interface ToolRules {
	name?: RegExp;
	/** The keys of the arguments, if it does not take them all. */
	key?: RegExp;
	/** `any` includes a choice at the root. `plain` is a few keywords only. */
	schemas?: 'any' | 'plain';
	/** The schemas that it can enforce, or true for any. */
	strict?: Dialect | true;
	/** Its protocol has a place for files inside a tool's result. */
	takesFilesInResults?: boolean;
	/** It refuses a user's message straight after a tool's result. */
	needsAnswerAfterResults?: boolean;
	/** It takes back the reasoning of earlier tool loops. */
	takesEarlierReasoning?: boolean;
}

/** Mistral's models keep their rule on the order of messages on every host. */
const MISTRAL = /(mi[sx]|minis|magis|codes|devs|pix|vox)tral/i;

/** The rules of a protocol, with those that a model's name gives away. */
export const forModel = (model: string, rules: ToolRules): ToolRules =>
	MISTRAL.test(model) ? { ...rules, needsAnswerAfterResults: true } : rules;
