import type {
	INodeCredentialDescription,
	INodeProperties,
	IWebhookDescription,
	WebhookType,
} from 'n8n-workflow';
import { credentialFields, credentialSlots } from '../shared/n8n/fields/credentials';
import { optionsField, serviceFields, validationField } from '../shared/n8n/fields/options';
import { providersField } from '../shared/n8n/fields/providers';
import { ROUTES } from './routes';

export const KEYS_CREDENTIAL = 'llmChainEndpointApi';

export const credentials: INodeCredentialDescription[] = [
	{ name: KEYS_CREDENTIAL, displayName: "Callers' Keys", required: true, testedBy: 'testKeys' },
	...credentialSlots,
];

/** The path without the slashes, or the "/v1", that a person may type around it. */
const BASE_PATH = String.raw`String($parameter["path"]).trim().replace(/^\/+|(\/+v1)?\/*$/g, "")`;

/** Of a name's `webhookMethods`, n8n runs one for each route. So only the first route has that name. */
const webhook = (httpMethod: string, path: string, name: WebhookType = 'setup') =>
	({
		name,
		httpMethod,
		path: `={{ ${BASE_PATH} }}${path}`,
		isFullPath: true,
		responseMode: 'onReceived',
	}) satisfies IWebhookDescription;

export const webhooks: IWebhookDescription[] = [
	...ROUTES.map(({ methods, path }, index) => ({
		...webhook(methods.join(), `/v1/${path}`, index === 0 ? 'default' : 'setup'),
		ndvHideUrl: true,
	})),
	// The panel shows each webhook's method and URL. These two are there to be copied, and match no request.
	webhook('OpenAI', '/v1'),
	webhook('Anthropic', ''),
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
		hint: 'Open Webhook URLs above, and copy the base URL for an OpenAI or an Anthropic client',
	},
	...credentialFields,
	providersField('endpoint'),
	...serviceFields('endpoint'),
	validationField('endpoint'),
	withUnreadBody(optionsField('endpoint')),
];
