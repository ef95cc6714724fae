import type { Icon, ICredentialType } from 'n8n-workflow';
import { authenticateAs, fieldsFor } from './providerFields';

export class LlmChainAnthropicApi implements ICredentialType {
	name = 'llmChainAnthropicApi';
	displayName = 'LLM Chain Anthropic (x-api-key) API';
	icon: Icon = { light: 'file:../icons/chain.svg', dark: 'file:../icons/chain.dark.svg' };
	documentationUrl = 'https://www.npmjs.com/package/n8n-nodes-llm-fallback-chain';
	properties = fieldsFor('anthropic');
	authenticate = authenticateAs('anthropic');
}
