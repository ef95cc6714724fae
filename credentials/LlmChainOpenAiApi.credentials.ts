import type { Icon, ICredentialType } from 'n8n-workflow';
import { authenticateAs, fieldsFor } from './providerFields';

export class LlmChainOpenAiApi implements ICredentialType {
	name = 'llmChainOpenAiApi';
	displayName = 'LLM Chain OpenAI (Bearer) API';
	icon: Icon = { light: 'file:../icons/chain.svg', dark: 'file:../icons/chain.dark.svg' };
	documentationUrl = 'https://www.npmjs.com/package/n8n-nodes-llm-fallback-chain';
	properties = fieldsFor('openai');
	authenticate = authenticateAs('openai');
}
