import type { ICredentialType } from 'n8n-workflow';
import { ProviderCredential } from './ProviderCredential';

export class LlmChainOpenAi3Api extends ProviderCredential implements ICredentialType {
	name = 'llmChainOpenAi3Api';
	displayName = 'LLM Chain OpenAI-Compatible 3 (Bearer) API';

	constructor() {
		super('openai3');
	}
}
