import type { INodeProperties } from 'n8n-workflow';
import { CHAIN_OPTIONS } from '../../options/chain';
import { columnOf, isOffered, type Surface, type Table } from '../../options/option';
import { RULES } from '../../options/rules';
import { SERVICE_FIELDS } from '../../options/services';
import { keptWhen } from './kept';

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

/** The store and Slack. */
export const serviceFields = (surface: Surface): INodeProperties[] =>
	fieldsOf(SERVICE_FIELDS, surface).flatMap((field) =>
		field.name === 'slackChannel' ? [field, ...keptWhen({ slackAlerts: [false] }, field)] : field,
	);

/**
 * A choice of several that was saved as text would look empty, so it is shown as the text it is.
 * n8n's conditions cannot ask for a type, but only text has a `trim`.
 */
function orAsText(field: INodeProperties): INodeProperties[] {
	if (field.type !== 'multiOptions') return [field];
	const isText = { [`/options.${field.name}.trim`]: [{ _cnd: { exists: true as const } }] };
	const { options: _options, typeOptions: _typeOptions, ...plain } = field;
	return [
		{ ...field, displayOptions: { hide: isText } },
		{ ...plain, type: 'string', default: '', displayOptions: { show: isText } },
	];
}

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

export const optionsField = (surface: Surface) =>
	collection(
		{ displayName: 'Options', name: 'options', placeholder: 'Add Option' },
		fieldsOf(CHAIN_OPTIONS, surface).flatMap(orAsText),
	);
