import type { INodeParameters, INodeProperties, INodePropertyOptions } from 'n8n-workflow';
import type { Surface } from '../../options/option';
import { ROW_OPTIONS } from '../../options/row';
import { PROVIDERS, SLOTS, type Provider } from '../../models/http/slots';
import { CONNECTED, NUMBERED_PROVIDERS } from '../../settings/connectedRows';
import { PROVIDER_CREDENTIALS } from '../credentials';
import { modelFields } from './model';
import { collection, fieldsOf } from './options';

const MODEL_ID = 'row.listedModel || (row.model && row.model.__rl ? row.model.value : row.model)';
const SHARES_PROVIDER = 'rows.filter((other) => other.provider === row.provider).length > 1';
const KEYED_NAME = `${SHARES_PROVIDER} ? row.provider + "/" + (${MODEL_ID}) : row.provider`;
const CONNECTED_NAME = `"Model " + (row.provider.slice(${CONNECTED.length}) || index + 1)`;

/** The body of an expression that gives a row's name, as `nameOf` and `connectedName` do. */
const ROW_NAME = `(row.options && row.options.name) || (row.provider.startsWith("${CONNECTED}") ? ${CONNECTED_NAME} : ${KEYED_NAME})`;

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

const CONNECTED_OPTIONS: INodePropertyOptions[] = [
	...NUMBERED_PROVIDERS.map((value, index) => ({
		name: `Connected Model ${index + 1}`,
		value,
		description: `Any of n8n's chat models, plugged into input ${index + 1} below this node`,
	})),
	{
		name: 'Connected Model by Position',
		value: CONNECTED,
		description: 'The first connected row calls input 1, the second input 2, and so on',
	},
	// n8n gives a tool no inputs.
].map((option) => ({ ...option, displayOptions: { hide: { '@tool': [true] } } }));

const BY_POSITION_NOTICE: INodeProperties = {
	displayName:
		'The first connected row calls input 1, the second input 2, and so on. Before you drag or delete one, set its Provider to the <b>Connected Model</b> of that number, so that it keeps its model.',
	name: 'byPositionNotice',
	type: 'notice',
	default: '',
	displayOptions: { show: { provider: [CONNECTED] } },
};

const rowFields = (surface: Surface): INodeProperties[] => [
	{
		displayName: 'Provider',
		name: 'provider',
		type: 'options',
		noDataExpression: true,
		options: [...PROVIDERS.map(providerOption), ...CONNECTED_OPTIONS],
		default: 'anthropic',
		description: 'Which key or input this row uses',
	},
	BY_POSITION_NOTICE,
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
		// No hideOptionalFields: it goes by position, so it hides and then erases a moved row's options.
		// Where the editor folds rows up, this is each one's line.
		fixedCollection: { itemTitle: `={{ ${ROW_TITLE} }}` },
	},
	default: version === 1 ? defaultRows(surface) : {},
	options: [{ displayName: 'Provider', name: 'values', values: rowFields(surface) }],
	description: 'Tried one at a time from the top; a row without a key is skipped',
});
