import type { ICredentialType } from 'n8n-workflow';
import { ProviderCredential } from './ProviderCredential';

export class LlmChainOpenAi4Api extends ProviderCredential implements ICredentialType {
	name = 'llmChainOpenAi4Api';
	displayName = 'LLM Chain OpenAI-Compatible 4 (Bearer) API';

	constructor() {
		super('openai4');
	}
}
