import type {
	INodeCredentialDescription,
	INodeProperties,
	IWebhookDescription,
} from 'n8n-workflow';
import { credentialFields, credentialSlots } from '../shared/n8n/fields/credentials';
import { optionsField, serviceFields, validationField } from '../shared/n8n/fields/options';
import { providersField } from '../shared/n8n/fields/providers';

export const KEYS_CREDENTIAL = 'llmChainEndpointApi';

export const credentials: INodeCredentialDescription[] = [
	{ name: KEYS_CREDENTIAL, displayName: "Callers' Keys", required: true, testedBy: 'testKeys' },
	...credentialSlots,
];

/** The path without the slashes, or the "/v1", that a person may type around it. */
const BASE_PATH = String.raw`String($parameter["path"]).trim().replace(/^\/+|(\/+v1)?\/*$/g, "")`;

const route = (name: 'default' | 'setup', httpMethod: string, path: string) =>
	({
		name,
		httpMethod,
		path: `={{ ${BASE_PATH} }}/v1/${path}`,
		isFullPath: true,
		responseMode: 'onReceived',
	}) satisfies IWebhookDescription;

/** These two names are the only ones that n8n allows. */
export const webhooks = [
	route('default', 'POST', 'chat/completions'),
	route('setup', 'GET', 'models'),
];

/**
 * With `options.binaryData`, n8n leaves the body unread. The key is then checked first, and a bad
 * body gets an error in OpenAI's shape.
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
		hint: "A client's base URL is the URL above, up to and including /v1",
	},
	...credentialFields,
	providersField('endpoint'),
	...serviceFields('endpoint'),
	validationField('endpoint'),
	withUnreadBody(optionsField('endpoint')),
];
