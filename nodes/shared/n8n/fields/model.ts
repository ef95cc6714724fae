import type { DisplayCondition, INodeProperties } from 'n8n-workflow';
import { CONNECTED_PROVIDERS } from '../../settings/connectedRows';

/** How the names of the other two vendors' models start, in alphabetical order. */
const OTHERS_PREFIXES = {
	anthropic: ['gemini', 'gpt-'],
	openai: ['claude', 'gemini'],
	gemini: ['claude', 'gpt-'],
} as const;

/** As ranges of text: n8n's `regex` costs each execution milliseconds, and its `startsWith` can throw. */
const startsWithNeither = ([first, second]: readonly [string, string]): DisplayCondition[] => [
	{ _cnd: { between: { from: ' ', to: first } } },
	{ _cnd: { between: { from: `${first}~`, to: second } } },
	{ _cnd: { gt: `${second}~` } },
];

/**
 * The editor cannot empty a model when its row's provider changes, so this points it out. A row
 * that has a listed model has no `model` at all, which meets no condition.
 */
const wrongVendorNotices: INodeProperties[] = Object.entries(OTHERS_PREFIXES).map(
	([provider, prefixes]) => ({
		displayName:
			"This looks like another vendor's model. Choose one of this provider's, unless its Base URL is a gateway's.",
		name: `${provider}Notice`,
		type: 'notice',
		default: '',
		displayOptions: {
			show: { provider: [provider] },
			hide: {
				listedModel: startsWithNeither(prefixes),
				model: ['', ...startsWithNeither(prefixes)],
			},
		},
	}),
);

/**
 * When any credential of the node changes, the editor empties a locator's choice, unless its list
 * needs a search. Even then it shows the field as empty, so it is only for an ID, and `list` has the choices.
 */
const typed: INodeProperties = {
	displayName: 'Model ID',
	name: 'model',
	type: 'resourceLocator',
	default: { mode: 'id', value: '' },
	displayOptions: { show: { listedModel: [''] }, hide: { provider: CONNECTED_PROVIDERS } },
	// No loadOptionsDependsOn: the editor would take a dragged row for a change of provider.
	modes: [
		{
			displayName: 'From List',
			name: 'list',
			type: 'list',
			placeholder: 'Search, or keep the model that is stored',
			typeOptions: {
				searchListMethod: 'searchModels',
				searchable: true,
				searchFilterRequired: true,
			},
		},
		{
			displayName: 'By ID',
			name: 'id',
			type: 'string',
			placeholder: "The provider's ID for the model",
		},
	],
	description: "Search the provider's own list, or type any ID",
};

/* eslint-disable n8n-nodes-base/node-param-display-name-wrong-for-dynamic-options, n8n-nodes-base/node-param-description-wrong-for-dynamic-options -- an ID has a field of its own */
const list: INodeProperties = {
	displayName: 'Model',
	name: 'listedModel',
	type: 'options',
	default: '',
	noDataExpression: true,
	allowArbitraryValues: true,
	typeOptions: {
		loadOptionsMethod: 'offerModels',
		loadOptionsDependsOn: ['&provider'],
	},
	displayOptions: { hide: { provider: CONNECTED_PROVIDERS } },
	description: "Choose from the provider's own list, or type any ID",
};

/** The fields that say which model a row calls. */
export const modelFields: INodeProperties[] = [list, typed, ...wrongVendorNotices];
