import type { Result } from '../engine/result';
import { CHAIN_OPTIONS } from '../options/chain';
import { isOffered, type Table } from '../options/option';
import { ROW_OPTIONS } from '../options/row';

const OPTIONS: Table = { ...ROW_OPTIONS, ...CHAIN_OPTIONS };

/** A label as messages write it: without its unit, and as the row's if it is one word, such as "API". */
function inWords(label: string): string {
	const words = label.replace(/ \(.*\)$/, '');
	return words.includes(' ') ? words : `row's ${words}`;
}

const KEYS = new Map(
	Object.entries(OPTIONS)
		.filter(([, option]) => isOffered(option, 'library'))
		.map(([key, { label }]) => [inWords(label), key]),
);

/** The longest first, as one label may start with another. A provider's own title is left alone. */
const LABEL = new RegExp(
	`\\b(${[...KEYS.keys()].sort((a, b) => b.length - a.length).join('|')})\\b(?! [A-Z(])`,
	'g',
);

const withKeys = (text: string): string =>
	text.replace(LABEL, (label) => `${label} (${KEYS.get(label)})`);

const inMessage = <T extends { message?: string }>(entry: T): T =>
	entry.message === undefined ? entry : { ...entry, message: withKeys(entry.message) };

/** Messages name an option by its label in the editor. A program knows it by its key, so that is added. */
export const withOptionKeys = (result: Result): Result => ({
	...result,
	attempts: result.attempts.map(inMessage),
	skipped: result.skipped.map(inMessage),
	alerts: result.alerts.map((alert) => ({ ...alert, text: withKeys(alert.text) })),
	warnings: result.warnings.map(withKeys),
});
