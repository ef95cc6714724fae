import type { INodeProperties } from 'n8n-workflow';
import { DEFAULT_REFUSALS } from '../../engine/validation/refusal';
import { DEFAULTS } from '../../settings/defaults';

export const validationField: INodeProperties = {
	displayName: 'Validation',
	name: 'validation',
	type: 'collection',
	placeholder: 'Add Rule',
	default: {},
	description: 'An answer that breaks a rule is asked for again, and then from the next row',
	options: [
		{
			displayName: 'Forbidden Keywords',
			name: 'forbiddenKeywords',
			type: 'string',
			typeOptions: { rows: 3 },
			default: '',
			description: 'Words or phrases that must not appear, one a line',
		},
		{
			displayName: 'JSON Schema',
			name: 'jsonSchema',
			type: 'json',
			default: '',
			description: 'A JSON Schema that the answer must satisfy',
		},
		{
			displayName: 'Maximum Characters',
			name: 'maxChars',
			type: 'number',
			typeOptions: { minValue: 1 },
			default: 10_000,
			description: 'The longest answer to accept',
		},
		{
			displayName: 'Minimum Characters',
			name: 'minChars',
			type: 'number',
			typeOptions: { minValue: 0 },
			default: DEFAULTS.minChars,
			description: 'The shortest answer to accept',
		},
		{
			displayName: 'Refusal Keywords',
			name: 'refusalKeywords',
			type: 'string',
			typeOptions: { rows: 5 },
			default: DEFAULT_REFUSALS.join('\n'),
			description:
				'Phrases that mark a refusal near the start, one a line; empty turns the check off',
		},
		{
			displayName: 'Require JSON',
			name: 'requireJson',
			type: 'boolean',
			default: false,
			description: 'Whether to ask for JSON and accept nothing else',
		},
		{
			displayName: 'Required Keys',
			name: 'requiredKeys',
			type: 'string',
			default: '',
			placeholder: 'e.g. summary, score',
			description: 'Keys that the JSON answer must have at its top level',
		},
		{
			displayName: 'Required Keywords',
			name: 'requiredKeywords',
			type: 'string',
			typeOptions: { rows: 3 },
			default: '',
			description: 'Words or phrases that must all appear, one a line',
		},
	],
};
