import type { INodeParameters, INodeProperties, INodePropertyOptions } from 'n8n-workflow';
import { BEHAVIOUR } from '../../options/behaviour';
import type { Edition } from '../../options/option';
import { ROW_OPTIONS } from '../../options/row';
import { PROVIDERS, SLOTS, type Provider } from '../../providers/slots';
import { CONNECTED } from '../../settings/connectedRows';
import { PROVIDER_CREDENTIALS } from '../credentials';
import { collection, fieldsOf } from './options';

/** The body of an expression that names the rows in order, for the canvas. */
export const CHAIN_IN_WORDS =
	'($parameter.providers.values || []).map((row, index) => (row.options && row.options.name) || (row.provider === "connected" ? "Model " + (index + 1) : row.provider)).join(" → ")';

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
		options: [...PROVIDERS.map(providerOption), ...(canConnect(edition) ? [CONNECTED_OPTION] : [])],
		default: 'anthropic',
		description: 'Which key this row uses',
	},
	{
		displayName: 'Model',
		name: 'model',
		type: 'resourceLocator',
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
	collection(
		{ displayName: 'Row Options', name: 'options', placeholder: 'Add Row Option' },
		fieldsOf(ROW_OPTIONS, edition),
	),
];

/**
 * By ID, because whenever any credential of the node changes, the editor empties every model in
 * list mode that it cannot find in the list: those of the rows that have no key yet.
 */
const row = (provider: Provider, value: string, options: INodeParameters = {}) => ({
	provider,
	model: { __rl: true, mode: 'id', value },
	options,
});

/** `openAiOptions` are those of the default OpenAI row. */
export const providersField = (
	edition: Edition,
	openAiOptions?: INodeParameters,
): INodeProperties => ({
	displayName: 'Providers',
	name: 'providers',
	type: 'fixedCollection',
	placeholder: 'Add Provider',
	typeOptions: { multipleValues: true, sortable: true },
	default: {
		values: [
			row('anthropic', 'claude-haiku-5-5'),
			row('openai', 'gpt-6-luna', openAiOptions),
			row('gemini', 'gemini-3.5-flash-lite'),
		],
	},
	options: [{ displayName: 'Provider', name: 'values', values: rowFields(edition) }],
	description: 'Tried one at a time from the top; a row without a key is skipped',
});
