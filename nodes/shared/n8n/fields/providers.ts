import type { INodeParameters, INodeProperties, INodePropertyOptions } from 'n8n-workflow';
import { PROVIDERS, SLOTS, type Provider } from '../../providers/slots';
import { DEFAULTS } from '../../settings/defaults';
import { PROVIDER_CREDENTIALS } from '../credentials';
import { alphabetical, tuningOptions } from './tuning';

const rowOptions = alphabetical([
	...tuningOptions,
	{
		displayName: 'API',
		name: 'api',
		type: 'options',
		options: [
			{ name: 'Chat Completions', value: 'chat' },
			{ name: 'Responses', value: 'responses' },
		],
		default: DEFAULTS.api,
		description: 'For OpenAI-compatible rows; some OpenAI models take tools only through Responses',
	},
	{
		displayName: 'Extra Body',
		name: 'extraBody',
		type: 'json',
		default: '{}',
		description: "JSON that is merged into this provider's request",
	},
	{
		displayName: 'Name',
		name: 'name',
		type: 'string',
		default: '',
		placeholder: 'e.g. deepseek',
		description: 'What this row is called in results, logs and alerts',
	},
	{
		displayName: 'Price of Input',
		name: 'inputPrice',
		type: 'number',
		typeOptions: { minValue: 0 },
		default: 0,
		description: 'USD per million input tokens, to work out the cost',
	},
	{
		displayName: 'Price of Output',
		name: 'outputPrice',
		type: 'number',
		typeOptions: { minValue: 0 },
		default: 0,
		description: 'USD per million output tokens, to work out the cost',
	},
]);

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

const rowFields: INodeProperties[] = [
	{
		displayName: 'Provider',
		name: 'provider',
		type: 'options',
		noDataExpression: true,
		options: PROVIDERS.map(providerOption),
		default: 'anthropic',
		description: 'Which key this row uses',
	},
	{
		displayName: 'Model',
		name: 'model',
		type: 'resourceLocator',
		default: { mode: 'list', value: '' },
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
	{
		displayName: 'Row Options',
		name: 'options',
		type: 'collection',
		placeholder: 'Add Row Option',
		default: {},
		options: rowOptions,
	},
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
export const providerFields = (openAiOptions?: INodeParameters): INodeProperties[] => [
	{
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
		options: [{ displayName: 'Provider', name: 'values', values: rowFields }],
		description: 'Tried one at a time from the top; a row without a key is skipped',
	},
];
