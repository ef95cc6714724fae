import type { Icon, ICredentialType, INodeProperties } from 'n8n-workflow';
import { SLACK_API_URL } from '../nodes/shared/alerts/slack';

export class LlmChainSlackApi implements ICredentialType {
	name = 'llmChainSlackApi';
	displayName = 'LLM Chain Slack (Bearer) API';
	icon: Icon = { light: 'file:../icons/chain.svg', dark: 'file:../icons/chain.dark.svg' };
	documentationUrl = 'https://www.npmjs.com/package/n8n-nodes-llm-fallback-chain';
	properties: INodeProperties[] = [
		{
			displayName: 'Access Token',
			name: 'accessToken',
			type: 'string',
			typeOptions: { password: true },
			required: true,
			default: '',
			description: 'A bot token with the scope chat:write. Invite the bot to the channel too.',
		},
		{
			displayName: 'Base URL',
			name: 'baseUrl',
			type: 'string',
			default: SLACK_API_URL,
			description: "The address of Slack's API",
		},
	];
}
