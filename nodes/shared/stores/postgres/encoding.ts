import type { LogEntry } from '../logEntry';

/** The code of an error over a character that the database's encoding lacks. */
export const UNTRANSLATABLE = '22P05';

/** What to escape for a database that is not UTF-8: first all beyond Latin-1, then all beyond ASCII. */
export const ESCAPES = [/[\u{100}-\u{10ffff}]/gu, /[\u{80}-\u{10ffff}]/gu];

/** An answer that had to be changed is never served again. */
export function escaped(entry: LogEntry, characters: RegExp): LogEntry {
	const escape = (text: string) =>
		text.replace(characters, (one) => `\\u{${one.codePointAt(0)?.toString(16)}}`);
	const { prompt_text, scope, workflow_name, final_output: output, reusable, calls } = entry.row;
	const final_output = output && escape(output);
	const texts = {
		final_output,
		prompt_text: escape(prompt_text),
		scope: escape(scope),
		workflow_name: workflow_name && escape(workflow_name),
		reusable: reusable && final_output === output,
		calls: calls.map((call) => ({ ...call, message: call.message && escape(call.message) })),
	};
	return { ...entry, row: { ...entry.row, ...texts } };
}
