import type { INodeCredentialDescription, INodeProperties } from 'n8n-workflow';
import { credentialFields, credentialSlots } from '../shared/n8n/fields/credentials';
import { optionsField, serviceFields, validationField } from '../shared/n8n/fields/options';
import { providersField } from '../shared/n8n/fields/providers';

export const KEYS_CREDENTIAL = 'llmChainEndpointApi';

export const credentials: INodeCredentialDescription[] = [
	{ name: KEYS_CREDENTIAL, displayName: "Callers' Keys", required: true, testedBy: 'testKeys' },
	...credentialSlots,
];

/**
 * With `options.binaryData`, n8n leaves the body unread. The key is then checked first, and a bad
 * body gets an error in its API's shape.
 */
function withUnreadBody(field: INodeProperties): INodeProperties {
	const flag = { displayName: 'Unread Body', name: 'binaryData', type: 'hidden', default: true };
	const options = [...(field.options ?? []), flag as INodeProperties];
	return { ...field, options, default: { binaryData: true } };
}

export const properties: INodeProperties[] = [
	{
		displayName: 'Path',
		name: 'path',
		type: 'string',
		noDataExpression: true,
		required: true,
		default: 'llm',
		description: 'The part of the URL that tells this endpoint from others',
		hint: "Copy a base URL from Webhook URLs above. The first, with /v1, is for OpenAI's clients, and the second for Anthropic's.",
	},
	...credentialFields,
	providersField('endpoint'),
	...serviceFields('endpoint'),
	validationField('endpoint'),
	withUnreadBody(optionsField('endpoint')),
];
