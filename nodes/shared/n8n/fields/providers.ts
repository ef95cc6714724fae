import type { INodeParameters, INodeProperties } from 'n8n-workflow';
import { PROVIDERS, SLOTS, type Provider } from '../../providers/slots';
import { DEFAULTS } from '../../settings/defaults';
import { KEY_COUNTS } from '../credentials';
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

const rowFields: INodeProperties[] = [
	{
		displayName: 'Provider',
		name: 'provider',
		type: 'options',
		noDataExpression: true,
		options: PROVIDERS.map((value) => ({
			name: SLOTS[value].label,
			value,
			...(!SLOTS[value].defaultBaseUrl && {
				description: 'DeepSeek, Groq, OpenRouter, Ollama and the like',
			}),
		})),
		default: 'anthropic',
		description: 'Which key this row uses',
	},
	{
		displayName: 'Model',
		name: 'model',
		type: 'resourceLocator',
		default: { mode: 'list', value: '' },
		typeOptions: { loadOptionsDependsOn: ['&provider'] },
		modes: [
			{
				displayName: 'From List',
				name: 'list',
				type: 'list',
				typeOptions: { searchListMethod: 'searchModels', searchable: true },
			},
			{ displayName: 'By ID', name: 'id', type: 'string', placeholder: 'e.g. claude-haiku-5-5' },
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

const row = (provider: Provider, value: string, options: INodeParameters = {}) => ({
	provider,
	model: { __rl: true, mode: 'list', value, cachedResultName: value },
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
	{
		displayName: 'OpenAI-Compatible Keys',
		name: 'openAiKeys',
		type: 'number',
		noDataExpression: true,
		typeOptions: { minValue: 1, maxValue: KEY_COUNTS.length, numberPrecision: 0 },
		default: 1,
		description: 'Raise this to get key slots for more servers, such as DeepSeek or Ollama',
	},
];
