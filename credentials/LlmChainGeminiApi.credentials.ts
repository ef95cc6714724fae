import type { Icon, ICredentialType } from 'n8n-workflow';
import { authenticateAs, fieldsFor } from './providerFields';

export class LlmChainGeminiApi implements ICredentialType {
	name = 'llmChainGeminiApi';
	displayName = 'LLM Chain Gemini (x-goog-api-key) API';
	icon: Icon = { light: 'file:../icons/chain.svg', dark: 'file:../icons/chain.dark.svg' };
	documentationUrl = 'https://www.npmjs.com/package/n8n-nodes-llm-fallback-chain';
	properties = fieldsFor('gemini');
	authenticate = authenticateAs('gemini');
}
