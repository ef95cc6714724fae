import type { ICredentialType } from 'n8n-workflow';
import { ProviderCredential } from './ProviderCredential';

export class LlmChainOpenAiApi extends ProviderCredential implements ICredentialType {
	name = 'llmChainOpenAiApi';
	displayName = 'LLM Chain OpenAI (Bearer) API';

	constructor() {
		super('openai');
	}
}
