import {
	NodeConnectionTypes,
	type IExecuteFunctions,
	type IHookFunctions,
	type INodeType,
	type INodeTypeDescription,
	type IWebhookFunctions,
} from 'n8n-workflow';
import { inputsWithModels } from '../shared/n8n/fields/modelInputs';
import { CHAIN_IN_WORDS } from '../shared/n8n/fields/providers';
import { methods } from '../shared/n8n/methods';
import { beginExecution } from './execution';
import { credentials, properties } from './fields';
import { withQuickCredentials } from './sandbox';
import { serve } from './serve';
import { refuseUnusable, testKeys } from './setUp';
import { shortenPathEvaluation, webhooks } from './webhooks';

export class LlmFallbackChainEndpoint implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'LLM Fallback Chain Endpoint',
		name: 'llmFallbackChainEndpoint',
		icon: { light: 'file:../../icons/chain.svg', dark: 'file:../../icons/chain.dark.svg' },
		group: ['trigger'],
		version: 1,
		subtitle: `={{ ${CHAIN_IN_WORDS} }}`,
		description:
			'Serve a chain to any OpenAI or Anthropic client, and start the workflow after each answer',
		eventTriggerDescription: 'Waiting for a request at the test URL',
		activationMessage: 'Clients can now call the production URL.',
		defaults: { name: 'LLM Fallback Chain Endpoint' },
		inputs: inputsWithModels([]),
		outputs: [NodeConnectionTypes.Main, NodeConnectionTypes.Main, NodeConnectionTypes.Main],
		outputNames: ['Success', 'Stale', 'Degraded'],
		credentials,
		webhooks,
		properties,
	};

	methods = { ...methods, credentialTest: { ...methods?.credentialTest, testKeys } };

	/** There is nothing to register elsewhere. n8n calls these as it publishes, which is when to check. */
	webhookMethods = {
		default: {
			async checkExists(this: IHookFunctions) {
				await refuseUnusable(this);
				return true;
			},
			create: async () => true,
			delete: async () => true,
		},
	};

	async execute(this: IExecuteFunctions) {
		return beginExecution(this);
	}

	async webhook(this: IWebhookFunctions) {
		shortenPathEvaluation(this);
		return serve(withQuickCredentials(this));
	}
}
