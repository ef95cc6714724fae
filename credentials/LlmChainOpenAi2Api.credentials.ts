import type { ICredentialType } from 'n8n-workflow';
import { ProviderCredential } from './ProviderCredential';

export class LlmChainOpenAi2Api extends ProviderCredential implements ICredentialType {
	name = 'llmChainOpenAi2Api';
	displayName = 'LLM Chain OpenAI-Compatible 2 (Bearer) API';

	constructor() {
		super('openai2');
	}
}
