import type { INode } from 'n8n-workflow';
import { asObject, asObjects, asString } from '../base/json';
import { CHAIN_OPTIONS } from '../options/chain';
import type { Table } from '../options/option';
import { ROW_OPTIONS } from '../options/row';
import { RULES } from '../options/rules';
import { SERVICE_FIELDS } from '../options/services';
import { SLOTS, type Provider } from '../models/http/slots';

/** `%` stands for a row. */
const labelsIn = (table: Table, prefix = '', place = '') =>
	Object.entries(table).map(([key, { label }]) => [prefix + key, `"${label}"${place}`] as const);

/** By a setting's path, without the index of its row. */
const LABELS = new Map([
	['operation', '"Operation"'],
	['prompt', '"Prompt"'],
	['request', '"Request"'],
	['periodHours', '"Period (Hours)"'],
	['filter', '"Filter"'],
	['resetProvider', '"Row to Reset"'],
	['validation', '"Validation"'],
	['providers', '"Providers"'],
	['provider', '"Provider"'],
	['model', '"Model"'],
	['providers[].provider', '"Provider" in %'],
	['providers[].model', '"Model" in %'],
	...labelsIn({ ...RULES, ...SERVICE_FIELDS }),
	...labelsIn(CHAIN_OPTIONS, '', ' in Options'),
	...labelsIn(RULES, 'validation.', ' in Validation'),
	...labelsIn(ROW_OPTIONS, 'providers[].', ' in the Row Options of %'),
]);

/** A setting's path in quotes: a row's index or a section, a key, and perhaps keys inside its JSON. */
const PATH = /"((?:providers\[(\d+)\]\.|validation\.)?\w+)(?:\.([^"]+))?"/g;

function rowLabel({ parameters }: INode, index: number): string {
	const { provider } = asObjects(asObject(parameters.providers).values)[index] ?? {};
	const label = (SLOTS as Partial<typeof SLOTS>)[asString(provider) as Provider]?.label;
	return `row ${index + 1} (${label ?? 'Connected Model'})`;
}

/** A message about settings, with the editor's labels in place of the keys that a program writes. */
export function withLabels(message: string, node: INode): string {
	const relabel = (text: string, path: string, row: string, inner: string, at: number) => {
		// Further on in a message, a plain word in quotes is a value that someone typed.
		const isValue = at > 0 && !/[A-Z.]/.test(path);
		const label = isValue ? undefined : LABELS.get(path.replace(/\[\d+\]/, '[]'));
		if (!label) return text;
		return (inner ? `"${inner}" of ` : '') + label.replace(/%$/, () => rowLabel(node, Number(row)));
	};
	return message.replace(PATH, relabel);
}
