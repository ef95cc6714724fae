import type { INodeParameters, INodeProperties, INodePropertyOptions } from 'n8n-workflow';

import type { Surface } from '../../options/option';
import { ROW_OPTIONS } from '../../options/row';
import { PROVIDERS, SLOTS, type Provider } from '../../models/http/slots';
import { CONNECTED } from '../../settings/connectedRows';
import { PROVIDER_CREDENTIALS } from '../credentials';
import { modelFields } from './model';
import { collection, fieldsOf } from './options';

/** The body of an expression that gives a row's name, as `nameOf` does. */
const ROW_NAME = `(row.options && row.options.name) || (row.provider === "connected" ? "Model " + (index + 1) : rows.filter((other) => other.provider === row.provider).length > 1 ? row.provider + "/" + (row.listedModel || (row.model && row.model.__rl ? row.model.value : row.model)) : row.provider)`;

/** The same for all rows in order, for the canvas. */
export const CHAIN_IN_WORDS = `($parameter.providers.values || []).map((row, index, rows) => ${ROW_NAME}).join(" → ")`;

const ROW_TITLE =
	'[$collection.item.value.options?.name || $collection.item.value.provider, $collection.item.value.listedModel || $collection.item.value.model?.value].filter(Boolean).join(": ")';

function providerOption(provider: Provider): INodePropertyOptions {
	const { fromKeys } = PROVIDER_CREDENTIALS[provider];
	return {
		name: SLOTS[provider].label,
		value: provider,
		...(fromKeys && {
			description: `DeepSeek, Groq, Ollama and the like. Set OpenAI-Compatible Keys to ${fromKeys} or more.`,
		}),
	};
}

const CONNECTED_OPTION: INodePropertyOptions = {
	name: 'Connected Model',
	value: CONNECTED,
	description:
		"Any of n8n's chat models, with its own credential. Adds an input for it below this node.",
};

const rowFields = (surface: Surface): INodeProperties[] => [
	{
		displayName: 'Provider',
		name: 'provider',
		type: 'options',
		noDataExpression: true,
		typeOptions: { showEvenWhenOptional: true },
		options: [...PROVIDERS.map(providerOption), CONNECTED_OPTION],
		default: 'anthropic',
		description: 'Which key this row uses',
	},
	...modelFields,
	collection(
		{ displayName: 'Row Options', name: 'options', placeholder: 'Add Row Option' },
		fieldsOf(ROW_OPTIONS, surface),
	),
];

const row = (provider: Provider, value: string, options: INodeParameters = {}) => ({
	provider,
	model: { __rl: true, mode: 'id', value },
	options,
});

/**
 * What a saved node of version 1 means if it holds no rows. Version 2 has none: n8n cannot save an
 * empty list, so default rows would come back once deleted.
 */
const defaultRows = (surface: Surface) => ({
	values: [
		row('anthropic', 'claude-haiku-5-5'),
		// Current OpenAI models refuse tools on chat completions, and an agent brings tools.
		row('openai', 'gpt-6-luna', surface === 'model' ? { api: 'responses' } : {}),
		row('gemini', 'gemini-3.5-flash-lite'),
	],
});

/** The versions of the main node and the chat model. They differ only in their default rows. */
export type Version = 1 | 2;

export const providersField = (surface: Surface, version: Version = 2): INodeProperties => ({
	displayName: 'Providers',
	name: 'providers',
	type: 'fixedCollection',
	placeholder: 'Add Provider',
	typeOptions: {
		multipleValues: true,
		sortable: true,
		hideOptionalFields: true,
		addOptionalFieldButtonText: 'More',
		// Where the editor folds rows up, this is each one's line.
		fixedCollection: { itemTitle: `={{ ${ROW_TITLE} }}` },
	},
	default: version === 1 ? defaultRows(surface) : {},
	options: [{ displayName: 'Provider', name: 'values', values: rowFields(surface) }],
	description: 'Tried one at a time from the top; a row without a key is skipped',
});
