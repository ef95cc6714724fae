import type { ICredentialType } from 'n8n-workflow';
import { ProviderCredential } from './ProviderCredential';

export class LlmChainAnthropicApi extends ProviderCredential implements ICredentialType {
	name = 'llmChainAnthropicApi';
	displayName = 'LLM Chain Anthropic (x-api-key) API';

	constructor() {
		super('anthropic');
	}
}
