import { anthropic } from '../../protocols/anthropic';
import type { Protocol, Quirks } from '../../protocols/protocol';
import { gemini } from '../../protocols/gemini';
import { openAi } from '../../protocols/openai';

export interface CredentialSlot {
	label: string;
	protocol: Protocol;
	defaultBaseUrl: string;
	/** What to assume of a server that is not known. */
	quirks?: Quirks;
}

const compatible = (number: number): CredentialSlot => ({
	label: `OpenAI-Compatible ${number}`,
	protocol: openAi,
	defaultBaseUrl: '',
});

/** The values of a row's `provider`. An n8n node holds one credential per type, hence the numbers. */
export const SLOTS = {
	anthropic: {
		label: 'Anthropic',
		protocol: anthropic,
		defaultBaseUrl: 'https://api.anthropic.com',
	},
	openai: {
		label: 'OpenAI',
		protocol: openAi,
		defaultBaseUrl: 'https://api.openai.com/v1',
		// An unknown server in this slot is most likely a gateway to OpenAI.
		quirks: { newLimitName: true },
	},
	gemini: {
		label: 'Gemini',
		protocol: gemini,
		defaultBaseUrl: 'https://generativelanguage.googleapis.com',
	},
	openai2: compatible(2),
	openai3: compatible(3),
	openai4: compatible(4),
} satisfies Record<string, CredentialSlot>;

export type Provider = keyof typeof SLOTS;

export const PROVIDERS = Object.keys(SLOTS) as Provider[];
