import type { Icon, ICredentialType, INodeProperties } from 'n8n-workflow';

export class LlmChainEndpointApi implements ICredentialType {
	name = 'llmChainEndpointApi';
	displayName = 'LLM Chain Endpoint Callers API';
	icon: Icon = { light: 'file:../icons/chain.svg', dark: 'file:../icons/chain.dark.svg' };
	documentationUrl = 'https://www.npmjs.com/package/n8n-nodes-llm-fallback-chain';
	properties: INodeProperties[] = [
		// eslint-disable-next-line @n8n/community-nodes/credential-unnecessary-password -- it holds the keys
		{
			displayName: 'Keys',
			name: 'keys',
			type: 'string',
			typeOptions: { password: true },
			required: true,
			default: '',
			placeholder: 'e.g. support:LONG-RANDOM-KEY, sales:ANOTHER-ONE',
			description: "A caller's name decides whose cache and daily budget a request uses",
			hint: 'Make up a name:key for each caller, with spaces or commas between them. Keep a copy: n8n does not show them again.',
		},
	];
}
