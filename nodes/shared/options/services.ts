import { boolean, name, oneOf } from './kinds';
import { option } from './option';

const NODES = ['node', 'model', 'endpoint'] as const;

const stores = oneOf({
	embedded: ['Embedded', "No set-up; one file in n8n's folder, kept across restarts"],
	memory: ['Memory', 'Writes nothing to disk; forgotten when n8n restarts'],
	postgres: [
		'Postgres',
		'Shared by all workers, with a full log. Its credential appears above, with the keys.',
	],
});

/** The store and Slack. These stand at a node's top level, since they show credential slots. */
export const SERVICE_FIELDS = {
	store: option(stores, {
		label: 'Store',
		help: 'Where circuits, earlier answers and the log are kept',
		default: 'embedded',
		editor: { noDataExpression: true },
		on: NODES,
	}),
	slackAlerts: option(boolean, {
		label: 'Slack Alerts',
		help: 'Whether to post alerts to Slack',
		default: false,
		editor: { noDataExpression: true },
		on: NODES,
	}),
	slackChannel: option(name, {
		label: 'Slack Channel',
		help: 'The name or ID of a channel that the Slack app is a member of',
		default: '#llm-alerts',
		policyKey: 'slack_channel',
		editor: {
			displayOptions: { show: { slackAlerts: [true] } },
			hint: 'The Slack credential is above, with the keys',
		},
		on: NODES,
	}),
};
