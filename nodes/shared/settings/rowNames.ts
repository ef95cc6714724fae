import { quoted } from '../base/text';
import type { Field } from '../options/field';

/** What names a row, as it was written. */
interface Naming {
	provider: string;
	model?: string;
	name?: string;
}

/** A row is called by its provider, or by `provider/model` where rows share a provider. */
export function nameOf(row: Naming, rows: Naming[]): string {
	const isShared = rows.some((other) => other !== row && other.provider === row.provider);
	return row.name ?? (isShared ? fullName(row) : row.provider);
}

const fullName = ({ provider, model = '' }: Naming): string => `${provider}/${model}`;

/** Whether a name is the `provider/model` of a row that has another model by now. */
export const isFormerName = (name: string, rows: Naming[]): boolean =>
	rows.some(({ provider }) => name.startsWith(`${provider}/`)) &&
	!rows.some((row) => name === fullName(row) || name === row.name);

/** A row's name, and a second one that holds when rows are added or a node is renamed. */
export interface Named {
	name: string;
	alias?: string;
}

/** The name that each name and alias stands for. An alias goes to the first row that has it. */
function namesIn(rows: Named[]): Map<string, string> {
	const names = new Map(rows.map(({ name }) => [name, name]));
	for (const { name, alias = name } of rows) if (!names.has(alias)) names.set(alias, name);
	return names;
}

/** The name of the row that a field names. */
export function readRowName(field: Field, rows: Named[]): string | undefined {
	const names = namesIn(rows);
	const chosen = field.oneOf([...names.keys()]);
	return chosen && names.get(chosen);
}

/** The row to try first. A change of model costs only the preference, since any order can answer. */
export function readPreferred(
	field: Field,
	rows: Array<Naming & Named>,
	warnings: string[],
): string | undefined {
	const typed = field.label() ?? '';
	if (isFormerName(typed, rows)) {
		warnings.push(
			`"${field.name}" names ${quoted([typed])}, but no row has that model now. The rows are tried from the top until you choose again.`,
		);
		return undefined;
	}
	const isOwnName = rows.some(({ name }) => name === typed);
	const byModel = isOwnName ? undefined : rows.find((row) => fullName(row) === typed);
	return byModel?.name ?? readRowName(field, rows);
}

export const readRowNames = (field: Field, rows: Named[]): string[] | undefined =>
	field.list()?.flatMap((entry) => readRowName(entry, rows) ?? []);
