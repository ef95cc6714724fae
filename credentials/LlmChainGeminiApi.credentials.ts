import type { ICredentialType } from 'n8n-workflow';
import { ProviderCredential } from './ProviderCredential';

export class LlmChainGeminiApi extends ProviderCredential implements ICredentialType {
	name = 'llmChainGeminiApi';
	displayName = 'LLM Chain Gemini (x-goog-api-key) API';

	constructor() {
		super('gemini');
	}
}
