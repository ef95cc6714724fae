import type { Icon, ICredentialType } from 'n8n-workflow';
import { authenticateAs, fieldsFor } from './providerFields';

export class LlmChainOpenAi2Api implements ICredentialType {
	name = 'llmChainOpenAi2Api';
	displayName = 'LLM Chain OpenAI-Compatible 2 (Bearer) API';
	icon: Icon = { light: 'file:../icons/chain.svg', dark: 'file:../icons/chain.dark.svg' };
	documentationUrl = 'https://www.npmjs.com/package/n8n-nodes-llm-fallback-chain';
	properties = fieldsFor('openai2');
	authenticate = authenticateAs('openai2');
}
