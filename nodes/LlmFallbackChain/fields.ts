import type { IDisplayOptions, INodeProperties } from 'n8n-workflow';
import { credentialFields } from '../shared/n8n/fields/credentials';
import { KEPT_HINT, keptWhen } from '../shared/n8n/fields/kept';
import { optionsField, serviceFields, validationField } from '../shared/n8n/fields/options';
import { providersField, type Version } from '../shared/n8n/fields/providers';
import { IDENTITY_OPTIONS, rowList } from '../shared/options/chain';
import { TUNING_OPTIONS } from '../shared/options/row';

export const DEFAULT_PERIOD_HOURS = 24;
export const WEBHOOK_BODY = '={{ $json.body }}';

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
			description: 'Get the status as a web page, and as a file',
		},
		{
			name: 'Get Status',
			value: 'status',
			action: 'Get the status',
			description: 'Get what is wrong now, and the incidents and figures of a period',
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

const inputModeField: INodeProperties = {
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
};

const promptField: INodeProperties = {
	displayName: 'Prompt',
	name: 'prompt',
	type: 'string',
	typeOptions: { rows: 3 },
	default: '',
	placeholder: 'e.g. Explain circuit breakers in two sentences',
	displayOptions: { show: { operation: ['generate'], inputMode: ['fields'] } },
	description: 'What to ask',
};

const requestField: INodeProperties = {
	displayName: 'Request',
	name: 'request',
	type: 'json',
	default: WEBHOOK_BODY,
	displayOptions: { show: { operation: ['generate'], inputMode: ['request'] } },
	description:
		'An object with prompt or messages, and perhaps system, validation and preferred_provider',
};

const periodField: INodeProperties = {
	displayName: 'Period (Hours)',
	name: 'periodHours',
	type: 'number',
	default: DEFAULT_PERIOD_HOURS,
	displayOptions: { show: { operation: ['status', 'report'] } },
	hint: SAME_CHAIN,
	description: 'How far back the figures reach',
};

const resetField: INodeProperties = {
	displayName: 'Row to Reset',
	name: 'resetProvider',
	...rowList('options'),
	default: '',
	placeholder: 'All rows',
	displayOptions: { show: { operation: ['reset'] } },
	hint: SAME_CHAIN,
	description: 'The name of one row; empty resets them all',
};

const allChainsField: INodeProperties = {
	displayName: 'All Chains',
	name: 'allChains',
	type: 'boolean',
	default: false,
	displayOptions: { show: { operation: ['status', 'report'] } },
	description: 'Whether to cover every chain in the store, with a line for each',
};

const filterField: INodeProperties = {
	displayName: 'Filter',
	name: 'filter',
	type: 'string',
	default: '',
	placeholder: 'e.g. { "caller": "ann", "period": "month" }',
	displayOptions: { show: { operation: ['status', 'report'] } },
	description:
		"An object with any of chain, caller and period (day, week, month, or a month such as 2026-12). Give it a webhook's query, and the report gets links that narrow it.",
};

const outputModeField: INodeProperties = {
	displayName: 'Output',
	name: 'outputMode',
	type: 'options',
	noDataExpression: true,
	options: [
		{ name: 'Result', value: 'result', description: 'A new item: the answer, and how it came' },
		{
			name: 'Input With the Answer',
			value: 'merge',
			description: "The input's columns and files, then the answer's keys, and the result as llm",
		},
	],
	default: 'result',
	displayOptions: { show: { operation: ['generate'] }, hide: { '@tool': [true] } },
	description: 'What each item that leaves the node holds',
};

/** With a plain "operation" in its condition, the editor would empty it at each change of operation. */
const validation: INodeProperties = {
	...validationField('node'),
	displayOptions: { show: { '/operation': ['generate'] } },
};

const INSPECTING = { '/operation': ['report', 'reset', 'status', 'test'] };

/** Holds the prompt's value. `keptWhen` would take an expression that has no data yet for an empty prompt. */
const keptPrompt = (notice: string, show: IDisplayOptions['show']): INodeProperties => ({
	displayName: notice,
	name: 'prompt',
	type: 'notice',
	default: '',
	displayOptions: { show },
});

/** These keep what was typed for Generate while another operation is chosen. */
const keptFields: INodeProperties[] = [
	keptPrompt(
		'What is set for Generate is kept, but this operation uses only the options Chain Name, Policy JSON and Postgres Schema. Test also uses the token limit, the temperature and the timeout of silence.',
		INSPECTING,
	),
	...[inputModeField, outputModeField, validation].flatMap((field) => keptWhen(INSPECTING, field)),
	{
		...requestField,
		hint: KEPT_HINT,
		displayOptions: { show: { ...INSPECTING, inputMode: ['request'] } },
	},
];

export function usesOption(operation: string, name: string): boolean {
	if (operation === 'generate' || name in IDENTITY_OPTIONS) return true;
	return operation === 'test' && name in TUNING_OPTIONS;
}

export const properties = (version: Version): INodeProperties[] => [
	operationField,
	inputModeField,
	promptField,
	requestField,
	keptPrompt('The request takes the place of Prompt, whose text is kept', {
		'/operation': ['generate'],
		inputMode: ['request'],
	}),
	periodField,
	resetField,
	allChainsField,
	filterField,
	outputModeField,
	...credentialFields,
	providersField('node', version),
	...serviceFields('node'),
	validation,
	optionsField('node'),
	...keptFields,
];
