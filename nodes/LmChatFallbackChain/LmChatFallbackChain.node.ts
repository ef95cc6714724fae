import {
	NodeConnectionTypes,
	VersionedNodeType,
	type INodeProperties,
	type INodeType,
	type INodeTypeBaseDescription,
} from 'n8n-workflow';
import { credentialFields, credentialSlots } from '../shared/n8n/fields/credentials';
import { inputsWithModels } from '../shared/n8n/fields/modelInputs';
import { optionsField, serviceFields, validationField } from '../shared/n8n/fields/options';
import { CHAIN_IN_WORDS, providersField, type Version } from '../shared/n8n/fields/providers';
import { methods } from '../shared/n8n/methods';
import { supplyChain } from './supply';

const base: INodeTypeBaseDescription = {
	displayName: 'LLM Fallback Chain Model',
	name: 'lmChatFallbackChain',
	icon: { light: 'file:../../icons/chain.svg', dark: 'file:../../icons/chain.dark.svg' },
	group: ['transform'],
	subtitle: `={{ ${CHAIN_IN_WORDS} }}`,
	description: 'A chat model that fails over between providers, even in the middle of a tool loop',
	defaultVersion: 2,
};

const CONNECT_NOTICE: INodeProperties = {
	displayName:
		'To keep your present model nodes and their keys, add rows with the providers <b>Connected Model 1</b>, <b>2</b> and so on, and plug each node into the input of that number',
	name: 'connectNotice',
	type: 'notice',
	default: '',
};

function nodeOf(version: Version): INodeType {
	return {
		description: {
			...base,
			version,
			defaults: { name: base.displayName },
			inputs: inputsWithModels([]),
			outputs: [NodeConnectionTypes.AiLanguageModel],
			outputNames: ['Model'],
			credentials: credentialSlots,
			properties: [
				CONNECT_NOTICE,
				...credentialFields,
				providersField('model', version),
				...serviceFields('model'),
				validationField('model'),
				optionsField('model'),
			],
		},
		methods,
		async supplyData(itemIndex) {
			return supplyChain(this, itemIndex);
		},
	};
}

export class LmChatFallbackChain extends VersionedNodeType {
	constructor() {
		super({ 1: nodeOf(1), 2: nodeOf(2) }, { ...base });
	}
}
