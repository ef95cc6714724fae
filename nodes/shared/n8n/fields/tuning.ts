import type { INodeProperties } from 'n8n-workflow';
import { DEFAULT_MAX_TOKENS } from '../../providers/anthropic/request';
import { DEFAULTS } from '../../settings/defaults';

/** Options of the whole chain that a row can set for itself. */
export const tuningOptions: INodeProperties[] = [
	{
		displayName: 'Maximum Number of Tokens',
		name: 'maxTokens',
		type: 'number',
		typeOptions: { minValue: 1 },
		default: DEFAULT_MAX_TOKENS,
		description: 'The most that a model may write, its reasoning included',
	},
	{
		displayName: 'Temperature',
		name: 'temperature',
		type: 'number',
		typeOptions: { minValue: 0, maxValue: 2, numberPrecision: 2 },
		default: 1,
		description: 'How varied the answers are; many current models refuse any value',
	},
	{
		displayName: 'Timeout per Attempt (Seconds)',
		name: 'timeoutSeconds',
		type: 'number',
		default: DEFAULTS.timeoutSeconds,
		description: 'How long to wait for one whole reply before trying the next row',
	},
];

/** n8n's convention for a long list of options. */
export const alphabetical = (options: INodeProperties[]): INodeProperties[] =>
	options.toSorted((a, b) => a.displayName.localeCompare(b.displayName));
