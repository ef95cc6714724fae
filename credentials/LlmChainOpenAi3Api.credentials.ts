import type { Icon, ICredentialType } from 'n8n-workflow';
import { authenticateAs, fieldsFor } from './providerFields';

export class LlmChainOpenAi3Api implements ICredentialType {
	name = 'llmChainOpenAi3Api';
	displayName = 'LLM Chain OpenAI-Compatible 3 (Bearer) API';
	icon: Icon = { light: 'file:../icons/chain.svg', dark: 'file:../icons/chain.dark.svg' };
	documentationUrl = 'https://www.npmjs.com/package/n8n-nodes-llm-fallback-chain';
	properties = fieldsFor('openai3');
	authenticate = authenticateAs('openai3');
}
