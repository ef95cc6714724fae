import type { INodeProperties } from 'n8n-workflow';
import { CHAIN_OPTIONS } from '../../options/chain';
import { columnOf, isOffered, type Surface, type Table } from '../../options/option';
import { RULES } from '../../options/rules';

/** The editor's fields for an option table. */
export const fieldsOf = (table: Table, surface: Surface): INodeProperties[] =>
	Object.entries(table)
		.filter(([, option]) => isOffered(option, surface))
		.map(([name, option]) => {
			const { kind, label, help, placeholder, initial, editor, ...rest } = columnOf(
				option,
				surface,
			);
			return {
				displayName: label,
				name,
				...kind.editor,
				default: initial ?? rest.default ?? kind.editor.default,
				placeholder,
				description: help,
				...editor,
			} as INodeProperties;
		});

/** In alphabetical order, as is n8n's convention. */
export const collection = (
	field: Pick<INodeProperties, 'displayName' | 'name' | 'placeholder' | 'description'>,
	options: INodeProperties[],
): INodeProperties => ({
	...field,
	type: 'collection',
	default: {},
	options: options.toSorted((a, b) => a.displayName.localeCompare(b.displayName)),
});

export const validationField = (surface: Surface): INodeProperties =>
	collection(
		{
			displayName: 'Validation',
			name: 'validation',
			placeholder: 'Add Rule',
			description: 'An answer that breaks a rule is asked for again, and then from the next row',
		},
		fieldsOf(RULES, surface),
	);

export const optionsField = (surface: Surface, adapt = (field: INodeProperties) => field) =>
	collection(
		{ displayName: 'Options', name: 'options', placeholder: 'Add Option' },
		fieldsOf(CHAIN_OPTIONS, surface).map(adapt),
	);
