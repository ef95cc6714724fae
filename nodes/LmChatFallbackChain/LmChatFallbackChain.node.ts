import {
	NodeConnectionTypes,
	VersionedNodeType,
	type INodeProperties,
	type INodeType,
	type INodeTypeBaseDescription,
} from 'n8n-workflow';
import { credentialFields, credentialSlots } from '../shared/n8n/fields/credentials';
import { inputsWithModels } from '../shared/n8n/fields/modelInputs';
import { fieldsOf, optionsField, validationField } from '../shared/n8n/fields/options';
import { CHAIN_IN_WORDS, providersField } from '../shared/n8n/fields/providers';
import { methods } from '../shared/n8n/methods';
import { BEHAVIOUR } from '../shared/options/behaviour';
import type { Version } from '../shared/options/option';
import { SERVICE_FIELDS } from '../shared/options/services';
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
		'To keep your present model nodes and their keys, add a row for each with the provider <b>Connected Model</b>, and plug the node into its new input',
	name: 'connectNotice',
	type: 'notice',
	default: '',
};

function nodeOf(version: Version): INodeType {
	const edition = { version, surface: 'model' } as const;
	return {
		description: {
			...base,
			version,
			defaults: { name: base.displayName },
			inputs: inputsWithModels(version, []),
			outputs: [NodeConnectionTypes.AiLanguageModel],
			outputNames: ['Model'],
			credentials: credentialSlots,
			properties: [
				...(BEHAVIOUR[version].connectedRows ? [CONNECT_NOTICE] : []),
				...credentialFields,
				providersField(edition),
				...fieldsOf(SERVICE_FIELDS, edition),
				validationField(edition),
				optionsField(edition),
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
