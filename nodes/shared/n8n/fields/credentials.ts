import type { INodeCredentialDescription, INodeProperties } from 'n8n-workflow';
import { PROVIDERS, SLOTS } from '../../models/http/slots';
import { POSTGRES_CREDENTIAL, PROVIDER_CREDENTIALS, SLACK_CREDENTIAL } from '../credentials';

/** n8n honours a condition on a slot, though its type allows only plain values. */
const atLeast = (gte: number) => ({ _cnd: { gte } }) as unknown as number;

/**
 * None is required: an unset required credential blocks publishing, and a chain runs on what it has.
 * A condition starts with "/", or the editor may take its field for a choice of authentication and hide it.
 */
export const credentialSlots: INodeCredentialDescription[] = [
	...PROVIDERS.map((provider) => {
		const { type, fromKeys } = PROVIDER_CREDENTIALS[provider];
		return {
			name: type,
			displayName: `${SLOTS[provider].label} Key`,
			required: false,
			testedBy: 'testProvider',
			...(fromKeys && {
				displayOptions: { show: { '/openAiKeys': [atLeast(fromKeys)] } },
			}),
		};
	}),
	{
		name: POSTGRES_CREDENTIAL,
		displayName: 'Postgres',
		required: false,
		displayOptions: { show: { store: ['postgres'] } },
	},
	{
		name: SLACK_CREDENTIAL,
		displayName: 'Slack',
		required: false,
		testedBy: 'testSlack',
		displayOptions: { show: { '/slackAlerts': [true] } },
	},
];

export const credentialFields: INodeProperties[] = [
	// Places the slots here, below the prompt, rather than at the top.
	{ displayName: 'Credentials', name: 'credentials', type: 'credentials', default: '' },
	{
		displayName: 'OpenAI-Compatible Keys',
		name: 'openAiKeys',
		type: 'number',
		noDataExpression: true,
		default: 1,
		hint: 'Raise this to add a key for DeepSeek, Groq, Ollama and the like',
		description:
			"How many slots to show for servers that speak OpenAI's API, its own included, up to 4",
	},
];
