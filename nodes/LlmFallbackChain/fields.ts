import type { INodeProperties } from 'n8n-workflow';
import { credentialFields } from '../shared/n8n/fields/credentials';
import { answeringOptions, identityOptions, optionsField } from '../shared/n8n/fields/options';
import { providerFields } from '../shared/n8n/fields/providers';
import { storeAndAlertFields } from '../shared/n8n/fields/storeAndAlerts';
import { tuningOptions } from '../shared/n8n/fields/tuning';
import { validationField } from '../shared/n8n/fields/validation';
import { DEFAULTS } from '../shared/settings/defaults';

const operationField: INodeProperties = {
	displayName: 'Operation',
	name: 'operation',
	type: 'options',
	noDataExpression: true,
	options: [
		{
			name: 'Generate',
			value: 'generate',
			action: 'Generate an answer',
			description: 'Ask the rows in turn until one gives a valid answer',
		},
		{
			name: 'Get Report',
			value: 'report',
			action: 'Get a report',
			description: 'Get the status as a web page with charts',
		},
		{
			name: 'Get Status',
			value: 'status',
			action: 'Get the status',
			description: 'Get the circuits and the figures of a period',
		},
		{
			name: 'Reset Circuits',
			value: 'reset',
			action: 'Reset the circuits',
			description: 'Let skipped rows be called again at once',
		},
		{
			name: 'Test',
			value: 'test',
			action: 'Test every provider',
			description: 'Make one tiny real call to every row',
		},
	],
	default: 'generate',
};

/** Otherwise a second node quietly looks at a chain of its own, and finds it empty. */
const SAME_CHAIN = 'Use the Store and Chain Name (in Options) of the node that answers';

const inputFields: INodeProperties[] = [
	{
		displayName: 'Input',
		name: 'inputMode',
		type: 'options',
		noDataExpression: true,
		options: [
			{ name: 'Prompt', value: 'fields', description: 'Write the prompt here' },
			{ name: 'JSON Request', value: 'request', description: "Take it from a webhook's body" },
		],
		default: 'fields',
		displayOptions: { show: { operation: ['generate'] } },
		description: 'Where the prompt comes from',
	},
	{
		displayName: 'Prompt',
		name: 'prompt',
		type: 'string',
		typeOptions: { rows: 3 },
		default: '',
		placeholder: 'e.g. Explain circuit breakers in two sentences',
		displayOptions: { show: { operation: ['generate'], inputMode: ['fields'] } },
		description: 'What to ask',
	},
	{
		displayName: 'Request',
		name: 'request',
		type: 'json',
		default: '={{ $json.body }}',
		displayOptions: { show: { operation: ['generate'], inputMode: ['request'] } },
		description:
			'An object with prompt or messages, and perhaps system, validation and preferred_provider',
	},
	{
		displayName: 'Period (Hours)',
		name: 'periodHours',
		type: 'number',
		default: DEFAULTS.periodHours,
		displayOptions: { show: { operation: ['status', 'report'] } },
		hint: SAME_CHAIN,
		description: 'How far back the figures reach',
	},
	{
		displayName: 'Row to Reset',
		name: 'resetProvider',
		type: 'string',
		default: '',
		placeholder: 'e.g. anthropic',
		displayOptions: { show: { operation: ['reset'] } },
		hint: SAME_CHAIN,
		description: 'The name of one row; empty resets them all',
	},
];

/** Options that the chat model has no use for. */
const itemOptions: INodeProperties[] = [
	{
		displayName: 'Attachments',
		name: 'binaryProperties',
		type: 'string',
		default: '',
		placeholder: 'e.g. data',
		description: 'Names of input binary fields whose images or PDFs go with the prompt',
	},
	{
		displayName: 'Cache Window for Stale Answers (Hours)',
		name: 'cacheWindowHours',
		type: 'number',
		typeOptions: { minValue: 0 },
		default: DEFAULTS.cacheWindowHours,
		description: 'How old an earlier answer may be when every row fails; 0 turns this off',
	},
	{
		displayName: 'Concurrency',
		name: 'concurrency',
		type: 'number',
		typeOptions: { minValue: 1 },
		default: DEFAULTS.concurrency,
		description: 'How many items are answered side by side',
	},
	{
		displayName: 'Degraded Message',
		name: 'degradedMessage',
		type: 'string',
		default: DEFAULTS.degradedMessage,
		description: 'The output when there is no answer at all',
	},
];

const shownFor = (operations: string[], fields: INodeProperties[]): INodeProperties[] =>
	fields.map((field) => ({ ...field, displayOptions: { show: { '/operation': operations } } }));

export const properties: INodeProperties[] = [
	operationField,
	...inputFields,
	...credentialFields,
	...providerFields(),
	...storeAndAlertFields,
	...shownFor(['generate'], [validationField]),
	optionsField([
		...identityOptions,
		...shownFor(['generate', 'test'], tuningOptions),
		...shownFor(['generate'], [...answeringOptions, ...itemOptions]),
	]),
];
