import {
	NodeConnectionTypes,
	type IExecuteFunctions,
	type INodeExecutionData,
	type INodeType,
	type INodeTypeDescription,
} from 'n8n-workflow';
import { credentialSlots } from '../shared/n8n/fields/credentials';
import { CHAIN_IN_WORDS } from '../shared/n8n/fields/subtitle';
import { methods } from '../shared/n8n/methods';
import { properties } from './fields';
import { runOperation } from './operations';
import { OUTPUTS } from './outputs';

export class LlmFallbackChain implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'LLM Fallback Chain',
		name: 'llmFallbackChain',
		icon: { light: 'file:../../icons/chain.svg', dark: 'file:../../icons/chain.dark.svg' },
		group: ['transform'],
		version: 1,
		subtitle: `={{ $parameter.operation === "generate" ? ${CHAIN_IN_WORDS} : $parameter.operation }}`,
		description: 'Ask one LLM after another until one gives a valid answer',
		defaults: { name: 'LLM Fallback Chain' },
		inputs: [NodeConnectionTypes.Main],
		outputs: OUTPUTS,
		usableAsTool: true,
		credentials: credentialSlots,
		properties,
	};

	methods = methods;

	execute(this: IExecuteFunctions): Promise<INodeExecutionData[][]> {
		return runOperation(this);
	}
}
