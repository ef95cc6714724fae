import type { INodeProperties } from 'n8n-workflow';
import { DEFAULTS } from '../../settings/defaults';
import { alphabetical } from './tuning';

/** Which chain is meant. Every operation needs these. */
export const identityOptions: INodeProperties[] = [
	{
		displayName: 'Chain Name',
		name: 'chainName',
		type: 'string',
		default: '',
		placeholder: 'e.g. support-bot',
		description:
			"Nodes with one name share circuits, cache and statistics; the workflow's ID if empty",
	},
	{
		displayName: 'Policy JSON',
		name: 'policyJson',
		type: 'json',
		default: '{}',
		description: "A policy document that several workflows share; it beats this node's options",
	},
	{
		displayName: 'Postgres Schema',
		name: 'postgresSchema',
		type: 'string',
		default: DEFAULTS.postgresSchema,
		description: 'The schema that holds the tables of the Postgres store',
	},
];

const retryOptions: INodeProperties[] = [
	{
		displayName: 'On Refusal',
		name: 'onRefusal',
		type: 'options',
		options: [
			{ name: 'Try the Next Row', value: 'next' },
			{ name: 'Stop', value: 'stop' },
		],
		default: DEFAULTS.onRefusal,
		description: 'What to do when a model refuses to answer',
	},
	{
		displayName: 'Preferred Provider',
		name: 'preferredProvider',
		type: 'string',
		default: '',
		placeholder: 'e.g. openai',
		description: 'The name of a row to try first',
	},
	{
		displayName: 'Repair Attempts',
		name: 'repairAttempts',
		type: 'number',
		typeOptions: { minValue: 0, maxValue: 10 },
		default: DEFAULTS.repairAttempts,
		description: 'How often a model is told what was wrong with its answer and asked again',
	},
	{
		displayName: 'Retry Backoff (Ms)',
		name: 'retryBackoffMs',
		type: 'string',
		default: DEFAULTS.retryBackoffMs,
		description: 'The wait before each further round over the rows; empty for one round only',
	},
	{
		displayName: 'Simulate Failure',
		name: 'simulateFailure',
		type: 'string',
		default: '',
		placeholder: 'e.g. anthropic, openai',
		description: 'Names of rows to fail without calling them, as a drill',
	},
	{
		displayName: 'Timeout in Total (Seconds)',
		name: 'totalTimeoutSeconds',
		type: 'number',
		default: DEFAULTS.totalTimeoutSeconds,
		description: 'The most that all calls and waits for one request may take',
	},
];

const circuitOptions: INodeProperties[] = [
	{
		displayName: 'Circuit Cooldown (Seconds)',
		name: 'cooldownSeconds',
		type: 'number',
		typeOptions: { minValue: 0 },
		default: DEFAULTS.cooldownSeconds,
		description: 'How long a failing row is skipped before one request tries it again',
	},
	{
		displayName: 'Circuit Failure Threshold',
		name: 'failureThreshold',
		type: 'number',
		typeOptions: { minValue: 1 },
		default: DEFAULTS.failureThreshold,
		description: 'How many requests in a row must find a row down before it is skipped',
	},
	{
		displayName: 'Rate Limit Cooldown (Seconds)',
		name: 'rateLimitCooldownSeconds',
		type: 'number',
		typeOptions: { minValue: 0 },
		default: DEFAULTS.rateLimitCooldownSeconds,
		description: 'How long a rate-limited row rests when its provider names no time',
	},
];

const storeOptions: INodeProperties[] = [
	{
		displayName: 'Cache Fresh Answers (Seconds)',
		name: 'freshCacheSeconds',
		type: 'number',
		typeOptions: { minValue: 0 },
		default: DEFAULTS.freshCacheSeconds,
		description: 'Reuse an answer this young without calling any provider; 0 turns this off',
	},
	{
		displayName: 'Cache Scope',
		name: 'cacheScope',
		type: 'string',
		default: '',
		description: 'A customer or tenant ID; answers are never shared between scopes',
	},
	{
		displayName: 'Log Retention (Days)',
		name: 'retentionDays',
		type: 'number',
		typeOptions: { minValue: 0 },
		default: DEFAULTS.retentionDays,
		description: "How long Postgres keeps this chain's log; 0 keeps all of it",
	},
	{
		displayName: 'Log Text',
		name: 'logText',
		type: 'boolean',
		default: DEFAULTS.logText,
		description: 'Whether the log holds prompts, answers and error messages',
	},
];

const alertOptions: INodeProperties[] = [
	{
		displayName: 'Alert On',
		name: 'alertOn',
		type: 'multiOptions',
		options: [
			{ name: 'Circuit Open', value: 'circuit_open', description: 'A row began to be skipped' },
			{ name: 'Degraded', value: 'degraded', description: 'There was no answer at all' },
			{ name: 'Failover', value: 'failover', description: 'A backup row answered' },
			{ name: 'Recovered', value: 'recovered', description: 'A skipped row answers again' },
			{ name: 'Stale', value: 'stale', description: 'An earlier answer was served' },
		],
		default: DEFAULTS.alertOn,
		description: 'Which events raise an alert',
	},
	{
		displayName: 'Alert Window (Seconds)',
		name: 'alertWindowSeconds',
		type: 'number',
		typeOptions: { minValue: 0 },
		default: DEFAULTS.alertWindowSeconds,
		description: 'At most one alert of a kind is raised in this time',
	},
];

/** How a request is answered, on either node. */
export const answeringOptions: INodeProperties[] = [
	{
		displayName: 'System Prompt',
		name: 'systemPrompt',
		type: 'string',
		typeOptions: { rows: 4 },
		default: '',
		description: 'Instructions that go before every prompt',
	},
	...retryOptions,
	...circuitOptions,
	...storeOptions,
	...alertOptions,
];

export const optionsField = (options: INodeProperties[]): INodeProperties => ({
	displayName: 'Options',
	name: 'options',
	type: 'collection',
	placeholder: 'Add Option',
	default: {},
	options: alphabetical(options),
});
