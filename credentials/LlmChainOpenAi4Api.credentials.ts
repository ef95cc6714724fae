import type { Icon, ICredentialType } from 'n8n-workflow';
import { authenticateAs, fieldsFor } from './providerFields';

export class LlmChainOpenAi4Api implements ICredentialType {
	name = 'llmChainOpenAi4Api';
	displayName = 'LLM Chain OpenAI-Compatible 4 (Bearer) API';
	icon: Icon = { light: 'file:../icons/chain.svg', dark: 'file:../icons/chain.dark.svg' };
	documentationUrl = 'https://www.npmjs.com/package/n8n-nodes-llm-fallback-chain';
	properties = fieldsFor('openai4');
	authenticate = authenticateAs('openai4');
}
