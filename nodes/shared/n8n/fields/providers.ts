import type { INodeParameters, INodeProperties, INodePropertyOptions } from 'n8n-workflow';
import { BEHAVIOUR } from '../../options/behaviour';
import type { Edition } from '../../options/option';
import { ROW_OPTIONS } from '../../options/row';
import { PROVIDERS, SLOTS, type Provider } from '../../providers/slots';
import { CONNECTED } from '../../settings/connectedRows';
import { PROVIDER_CREDENTIALS } from '../credentials';
import { collection, fieldsOf } from './options';

/** The body of an expression that gives a row's name, as `nameOf` does. */
const ROW_NAME = `(row.options && row.options.name) || (row.provider === "connected" ? "Model " + (index + 1) : rows.filter((other) => other.provider === row.provider).length > 1 ? row.provider + "/" + (row.model && row.model.__rl ? row.model.value : row.model) : row.provider)`;

/** The same for all rows in order, for the canvas. */
export const CHAIN_IN_WORDS = `($parameter.providers.values || []).map((row, index, rows) => ${ROW_NAME}).join(" → ")`;

const ROW_TITLE =
	'[$collection.item.value.options?.name || $collection.item.value.provider, $collection.item.value.model?.value].filter(Boolean).join(": ")';

/** How each vendor's own models are named. */
const MODEL_NAMES = { anthropic: 'claude', openai: 'gpt-|o\d', gemini: 'gemini' };

/** The editor cannot empty a model when its row's provider changes, so it says so. */
const wrongVendorNotices = Object.keys(MODEL_NAMES).map((provider): INodeProperties => {
	const others = Object.entries(MODEL_NAMES).filter(([name]) => name !== provider);
	const regex = `^(${others.map(([, pattern]) => pattern).join('|')})`;
	return {
		displayName:
			"This looks like another vendor's model. Choose one of this provider's, unless its Base URL is a gateway's.",
		name: `${provider}Notice`,
		type: 'notice',
		default: '',
		displayOptions: { show: { provider: [provider], model: [{ _cnd: { regex } }] } },
	};
});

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

const canConnect = ({ version }: Edition) => BEHAVIOUR[version].connectedRows;

const rowFields = (edition: Edition): INodeProperties[] => [
	{
		displayName: 'Provider',
		name: 'provider',
		type: 'options',
		noDataExpression: true,
		typeOptions: { showEvenWhenOptional: true },
		options: [...PROVIDERS.map(providerOption), ...(canConnect(edition) ? [CONNECTED_OPTION] : [])],
		default: 'anthropic',
		description: 'Which key this row uses',
	},
	{
		displayName: 'Model',
		name: 'model',
		type: 'resourceLocator',
		typeOptions: { showEvenWhenOptional: true },
		default: { mode: 'list', value: '' },
		...(canConnect(edition) && { displayOptions: { hide: { provider: [CONNECTED] } } }),
		// No loadOptionsDependsOn: the editor would take a dragged row for a change of provider, and
		// empty its model. The list follows the provider without it.
		modes: [
			{
				displayName: 'From List',
				name: 'list',
				type: 'list',
				typeOptions: { searchListMethod: 'searchModels', searchable: true },
			},
			{
				displayName: 'By ID',
				name: 'id',
				type: 'string',
				placeholder: "The provider's ID for the model",
			},
		],
		description: "Choose from the provider's own list, or type any ID",
	},
	...wrongVendorNotices,
	collection(
		{ displayName: 'Row Options', name: 'options', placeholder: 'Add Row Option' },
		fieldsOf(ROW_OPTIONS, edition),
	),
];

const row = (provider: Provider, value: string, options: INodeParameters = {}) => ({
	provider,
	model: { __rl: true, mode: 'id', value },
	options,
});

/** Version 2 has none: n8n cannot save an empty list, so default rows would come back once deleted. */
const defaultRows = ({ surface }: Edition) => ({
	values: [
		row('anthropic', 'claude-haiku-5-5'),
		// Current OpenAI models refuse tools on chat completions, and an agent brings tools.
		row('openai', 'gpt-6-luna', surface === 'model' ? { api: 'responses' } : {}),
		row('gemini', 'gemini-3.5-flash-lite'),
	],
});

export const providersField = (edition: Edition): INodeProperties => ({
	displayName: 'Providers',
	name: 'providers',
	type: 'fixedCollection',
	placeholder: 'Add Provider',
	typeOptions: {
		multipleValues: true,
		sortable: true,
		hideOptionalFields: edition.version >= 2,
		addOptionalFieldButtonText: 'More',
		// Where the editor folds rows up, this is each one's line.
		fixedCollection: { itemTitle: `={{ ${ROW_TITLE} }}` },
	},
	default: edition.version === 1 ? defaultRows(edition) : {},
	options: [{ displayName: 'Provider', name: 'values', values: rowFields(edition) }],
	description: 'Tried one at a time from the top; a row without a key is skipped',
});
