import type { INodeProperties } from 'n8n-workflow';
import type { Edition } from '../../options/option';
import { CONNECTED } from '../../settings/connectedRows';

/** How each vendor's own models are named. */
const MODEL_NAMES = { anthropic: 'claude', openai: 'gpt-|o\\d', gemini: 'gemini' };

/** The editor cannot empty a model when its row's provider changes, so this points it out. */
const wrongVendorNotices = (field: string): INodeProperties[] =>
	Object.keys(MODEL_NAMES).map((provider) => {
		const others = Object.entries(MODEL_NAMES).filter(([name]) => name !== provider);
		const regex = `^(${others.map(([, pattern]) => pattern).join('|')})`;
		return {
			displayName:
				"This looks like another vendor's model. Choose one of this provider's, unless its Base URL is a gateway's.",
			name: `${field}Notice${provider}`,
			type: 'notice',
			default: '',
			displayOptions: { show: { provider: [provider], [field]: [{ _cnd: { regex } }] } },
		};
	});

/**
 * When any credential of the node changes, the editor empties a locator's choice, unless its list
 * needs a search. Even then it shows the field as empty, so version 2 picks from a plain list.
 */
const locator: INodeProperties = {
	displayName: 'Model',
	name: 'model',
	type: 'resourceLocator',
	default: { mode: 'list', value: '' },
	typeOptions: { showEvenWhenOptional: true },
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
		showEvenWhenOptional: true,
		loadOptionsMethod: 'offerModels',
		loadOptionsDependsOn: ['&provider'],
	},
	displayOptions: { hide: { provider: [CONNECTED] } },
	description: "Choose from the provider's own list, or type any ID",
};

/** The fields that say which model a row calls. */
export function modelFields({ version }: Edition): INodeProperties[] {
	if (version === 1) return [locator, ...wrongVendorNotices('model')];
	const typed = {
		...locator,
		displayName: 'Model ID',
		default: { mode: 'id', value: '' },
		displayOptions: { show: { listedModel: [''] }, hide: { provider: [CONNECTED] } },
	};
	return [list, typed, ...[list, typed].flatMap(({ name }) => wrongVendorNotices(name))];
}
