import type { INode } from 'n8n-workflow';
import { asObject, asObjects, asString } from '../base/json';
import { CHAIN_OPTIONS } from '../options/chain';
import type { Table } from '../options/option';
import { ROW_OPTIONS } from '../options/row';
import { RULES } from '../options/rules';
import { SERVICE_FIELDS } from '../options/services';
import { SLOTS, type Provider } from '../models/http/slots';

/** The fields that stand in no option table. */
const LABELS = {
	operation: 'Operation',
	prompt: 'Prompt',
	request: 'Request',
	periodHours: 'Period (Hours)',
	filter: 'Filter',
	resetProvider: 'Row to Reset',
	providers: 'Providers',
	provider: 'Provider',
	model: 'Model',
	validation: 'Validation',
};

/** A setting's path in quotes: a row's index or a section, a key, and perhaps keys inside its JSON. */
const PATH = /"(?:providers\[(\d+)\]\.|(validation)\.)?(\w+)(?:\.([^"]+))?"/g;

function rowLabel({ parameters }: INode, index: number): string {
	const { provider } = asObjects(asObject(parameters.providers).values)[index] ?? {};
	const label = (SLOTS as Partial<typeof SLOTS>)[asString(provider) as Provider]?.label;
	return `row ${index + 1} (${label ?? 'Connected Model'})`;
}

const labelIn = (table: Table, key: string, place = ''): string | undefined =>
	Object.hasOwn(table, key) ? `"${table[key]?.label}"${place}` : undefined;

function labelOf(key: string, section?: string, row?: string): string | undefined {
	const plain = Object.hasOwn(LABELS, key) ? `"${LABELS[key as keyof typeof LABELS]}"` : undefined;
	if (row)
		return (
			labelIn(ROW_OPTIONS, key, ` in the Row Options of ${row}`) ?? (plain && `${plain} in ${row}`)
		);
	if (section) return labelIn(RULES, key, ' in Validation');
	return (
		labelIn(CHAIN_OPTIONS, key, ' in Options') ??
		labelIn({ ...RULES, ...SERVICE_FIELDS }, key) ??
		plain
	);
}

/** A message about settings, with the editor's labels in place of the keys that a program writes. */
export function withLabels(message: string, node: INode): string {
	return message.replace(PATH, (path, row?: string, section?: string, ...keys: unknown[]) => {
		const [key, inner, at] = keys as [string, string | undefined, number];
		// Further on in a message, a plain word in quotes is a value that someone typed.
		if (at > 0 && !row && !section && !/[A-Z]/.test(key)) return path;

		const label = labelOf(key, section, row && rowLabel(node, Number(row)));
		if (!label) return path;
		return inner ? `"${inner}" of ${label}` : label;
	});
}
