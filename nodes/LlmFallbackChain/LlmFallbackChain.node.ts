import {
	NodeConnectionTypes,
	VersionedNodeType,
	type INodeType,
	type INodeTypeBaseDescription,
} from 'n8n-workflow';
import { credentialSlots } from '../shared/n8n/fields/credentials';
import { inputsWithModels } from '../shared/n8n/fields/modelInputs';
import { CHAIN_IN_WORDS, type Version } from '../shared/n8n/fields/providers';
import { methods } from '../shared/n8n/methods';
import { properties } from './fields';
import { runOperation } from './operations';
import { OUTPUTS } from './output/outputs';

const base: INodeTypeBaseDescription = {
	displayName: 'LLM Fallback Chain',
	name: 'llmFallbackChain',
	icon: { light: 'file:../../icons/chain.svg', dark: 'file:../../icons/chain.dark.svg' },
	group: ['transform'],
	subtitle: `={{ $parameter.operation === "generate" ? ${CHAIN_IN_WORDS} : $parameter.operation }}`,
	description: 'Ask one LLM after another until one gives a valid answer',
	defaultVersion: 2,
	usableAsTool: true,
};

const nodeOf = (version: Version): INodeType => ({
	description: {
		...base,
		version,
		defaults: { name: base.displayName },
		inputs: inputsWithModels([NodeConnectionTypes.Main]),
		outputs: OUTPUTS,
		credentials: credentialSlots,
		properties: properties(version),
	},
	methods,
	execute() {
		return runOperation(this);
	},
});

export class LlmFallbackChain extends VersionedNodeType {
	constructor() {
		super({ 1: nodeOf(1), 2: nodeOf(2) }, { ...base });
	}
}
