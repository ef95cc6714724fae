import {
	CREDENTIAL_EMPTY_VALUE,
	type DisplayCondition,
	type Icon,
	type ICredentialType,
	type INodeProperties,
} from 'n8n-workflow';
import {
	CALLER_SLOTS,
	MASK,
	SHORTEST_KEY,
	type CallerSlot,
} from '../nodes/LlmFallbackChainEndpoint/callerSlots';

const FILLED: DisplayCondition[] = [{ _cnd: { exists: true } }];

/** The second is what n8n hands the editor for a secret that was saved empty. */
const EMPTY = ['', CREDENTIAL_EMPTY_VALUE];

const callerFields = ({ label, nameField, keyField }: CallerSlot): INodeProperties[] => [
	{
		displayName: `${label} Name`,
		name: nameField,
		type: 'string',
		default: '',
		placeholder: 'e.g. support',
		description: "A caller's name decides whose cache and budgets a request uses",
	},
	{
		displayName: `${label} Key`,
		name: keyField,
		type: 'string',
		typeOptions: { password: true },
		default: '',
		hint: `Make up one of ${SHORTEST_KEY} characters or more, and keep a copy. Empty it to shut this caller out.`,
	},
];

/**
 * A slot is shown if the one before it has a name, or if it has one itself. n8n's conditions have
 * no "or", so each case has its own copy of the fields. With `show`, n8n 1's API would require them.
 */
function slotFields(slot: CallerSlot, previous?: CallerSlot): INodeProperties[] {
	if (!previous) return callerFields(slot);
	const [before, own] = [`/${previous.nameField}`, `/${slot.nameField}`];
	const cases = [{ hide: { [before]: [''] } }, { hide: { [before]: FILLED, [own]: [''] } }];
	return cases.flatMap((displayOptions) =>
		callerFields(slot).map((field) => ({ ...field, displayOptions })),
	);
}

const list = { name: 'keys', typeOptions: { password: true }, default: '' };

/**
 * Many callers in one text, as n8n's API or an expression gives them. Once it is masked, a notice
 * takes its place, since typing after the dots would replace them all.
 */
const listFields: INodeProperties[] = [
	{
		...list,
		displayName:
			'This credential also holds a list of callers, whose keys go on working. Add callers above, or revoke some below.',
		type: 'notice',
		displayOptions: { hide: { '/keys': [{ _cnd: { not: MASK } }] } },
	},
	{
		...list,
		displayName: 'Keys',
		type: 'string',
		hint: 'A name:key for each caller, with spaces or commas between them',
		displayOptions: { hide: { '/keys': [...EMPTY, MASK] } },
	},
	{
		displayName: 'Revoked Callers',
		name: 'revoked',
		type: 'string',
		default: '',
		placeholder: 'e.g. support, sales',
		hint: 'Names whose keys in that list no longer work. To give one a new key, add it above too.',
		displayOptions: { hide: { '/keys': EMPTY } },
	},
];

export class LlmChainEndpointApi implements ICredentialType {
	name = 'llmChainEndpointApi';
	displayName = 'LLM Chain Endpoint Callers API';
	icon: Icon = { light: 'file:../icons/chain.svg', dark: 'file:../icons/chain.dark.svg' };
	documentationUrl = 'https://www.npmjs.com/package/n8n-nodes-llm-fallback-chain';
	properties: INodeProperties[] = [
		...CALLER_SLOTS.flatMap((slot, index) => slotFields(slot, CALLER_SLOTS[index - 1])),
		...listFields,
	];
}
