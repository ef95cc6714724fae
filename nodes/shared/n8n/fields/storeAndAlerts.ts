import type { INodeProperties } from 'n8n-workflow';
import { DEFAULTS } from '../../settings/defaults';

export const storeAndAlertFields: INodeProperties[] = [
	{
		displayName: 'Store',
		name: 'store',
		type: 'options',
		noDataExpression: true,
		options: [
			{ name: 'Memory', value: 'memory', description: 'No set-up; forgotten when n8n restarts' },
			{
				name: 'Postgres',
				value: 'postgres',
				description:
					'Shared by all workers, with a full log. Its credential appears above, with the keys.',
			},
		],
		default: DEFAULTS.store,
		description: 'Where circuits, earlier answers and the log are kept',
	},
	{
		displayName: 'Slack Alerts',
		name: 'slackAlerts',
		type: 'boolean',
		noDataExpression: true,
		default: DEFAULTS.slackAlerts,
		description: 'Whether to post alerts to Slack, once per outage',
	},
	{
		displayName: 'Slack Channel',
		name: 'slackChannel',
		type: 'string',
		default: DEFAULTS.slackChannel,
		displayOptions: { show: { slackAlerts: [true] } },
		hint: 'The Slack credential is above, with the keys',
		description: 'The name or ID of a channel that the Slack app is a member of',
	},
];
