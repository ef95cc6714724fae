/** How to tell that an error is about one optional parameter. */
export interface Rule {
	/** How an error names it. */
	named: RegExp;
	/** `named` matches a refusal and not just the name, so it counts in any error and is tried first. */
	isExplicit?: boolean;
	/** If the error has these words, the refusal is remembered only for the value that was sent. */
	thisValueOnly?: RegExp;
	warning: string;
}

export const either = (...patterns: RegExp[]): RegExp =>
	new RegExp(patterns.map(({ source }) => source).join('|'), 'i');

export const ALWAYS = /./;
export const NEVER = /(?!)/;
