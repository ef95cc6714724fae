import {
	NodeConnectionTypes,
	type INodeType,
	type INodeTypeDescription,
	type ISupplyDataFunctions,
	type SupplyData,
} from 'n8n-workflow';
import { credentialFields, credentialSlots } from '../shared/n8n/fields/credentials';
import { answeringOptions, identityOptions, optionsField } from '../shared/n8n/fields/options';
import { providerFields } from '../shared/n8n/fields/providers';
import { storeAndAlertFields } from '../shared/n8n/fields/storeAndAlerts';
import { CHAIN_IN_WORDS } from '../shared/n8n/fields/subtitle';
import { tuningOptions } from '../shared/n8n/fields/tuning';
import { validationField } from '../shared/n8n/fields/validation';
import { methods } from '../shared/n8n/methods';
import { supplyChain } from './supply';

export class LmChatFallbackChain implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'LLM Fallback Chain Model',
		name: 'lmChatFallbackChain',
		icon: { light: 'file:../../icons/chain.svg', dark: 'file:../../icons/chain.dark.svg' },
		group: ['transform'],
		version: 1,
		subtitle: `={{ ${CHAIN_IN_WORDS} }}`,
		description:
			'A chat model that fails over between providers, even in the middle of a tool loop',
		defaults: { name: 'LLM Fallback Chain Model' },
		inputs: [],
		outputs: [NodeConnectionTypes.AiLanguageModel],
		outputNames: ['Model'],
		credentials: credentialSlots,
		properties: [
			...credentialFields,
			// Current OpenAI models refuse tools on chat completions, and an agent brings tools.
			...providerFields({ api: 'responses' }),
			...storeAndAlertFields,
			validationField,
			optionsField([...identityOptions, ...tuningOptions, ...answeringOptions]),
		],
	};

	methods = methods;

	async supplyData(this: ISupplyDataFunctions, itemIndex: number): Promise<SupplyData> {
		return supplyChain(this, itemIndex);
	}
}
