import type { IAuthenticate, INodeProperties } from 'n8n-workflow';
import { readProviderConfig } from '../nodes/shared/models/http/config';
import { SLOTS, type Provider } from '../nodes/shared/models/http/slots';

/** What the six provider credentials share. Their Test button is a method of the nodes. */
export const fieldsFor = (provider: Provider): INodeProperties[] => [
	{
		displayName: 'API Key',
		name: 'apiKey',
		type: 'string',
		typeOptions: { password: true },
		required: SLOTS[provider].protocol.needsKey,
		default: '',
		hint: SLOTS[provider].protocol.needsKey
			? undefined
			: 'Leave empty for a local server that needs none',
	},
	{
		displayName: 'Base URL',
		name: 'baseUrl',
		type: 'string',
		required: !SLOTS[provider].defaultBaseUrl,
		default: SLOTS[provider].defaultBaseUrl,
		placeholder: 'e.g. https://api.deepseek.com or http://localhost:11434/v1',
		description: "The address of the provider's API",
	},
	{
		displayName: 'Extra Header Name',
		name: 'headerName',
		type: 'string',
		default: '',
		placeholder: 'e.g. api-key',
		description: 'An optional header to send with every request, such as a gateway asks for',
	},
	{
		displayName: 'Extra Header Value',
		name: 'headerValue',
		type: 'string',
		typeOptions: { password: true },
		default: '',
	},
];

/** For n8n's HTTP Request node. With it, n8n also offers to limit the key to some domains. */
export const authenticateAs =
	(provider: Provider): IAuthenticate =>
	async (credential, request) => {
		const config = readProviderConfig(provider, credential);
		if ('problem' in config) throw new Error(config.problem);
		return { ...request, headers: { ...request.headers, ...config.headers } };
	};
