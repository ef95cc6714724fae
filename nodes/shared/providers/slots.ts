import { anthropic } from './anthropic';
import type { Protocol, Quirks } from './apiFormat';
import { gemini } from './gemini';
import { openAi } from './openai';

export interface CredentialSlot {
	label: string;
	protocol: Protocol;
	defaultBaseUrl: string;
	/** Where a person can read about its models. */
	modelsPage: string;
	/** What to assume of a server that is not known. */
	quirks?: Quirks;
}

const compatible = (number: number): CredentialSlot => ({
	label: `OpenAI-Compatible ${number}`,
	protocol: openAi,
	defaultBaseUrl: '',
	modelsPage: 'https://huggingface.co/models',
});

/** The values of a row's `provider`. An n8n node holds one credential per type, hence the numbers. */
export const SLOTS = {
	anthropic: {
		label: 'Anthropic',
		protocol: anthropic,
		defaultBaseUrl: 'https://api.anthropic.com',
		modelsPage: 'https://platform.claude.com/docs/en/about-claude/models/overview',
	},
	openai: {
		label: 'OpenAI',
		protocol: openAi,
		defaultBaseUrl: 'https://api.openai.com/v1',
		modelsPage: 'https://platform.openai.com/docs/models',
		// An unknown server in this slot is most likely a gateway to OpenAI.
		quirks: { newLimitName: true },
	},
	gemini: {
		label: 'Gemini',
		protocol: gemini,
		defaultBaseUrl: 'https://generativelanguage.googleapis.com',
		modelsPage: 'https://ai.google.dev/gemini-api/docs/models',
	},
	openai2: compatible(2),
	openai3: compatible(3),
	openai4: compatible(4),
} satisfies Record<string, CredentialSlot>;

export type Provider = keyof typeof SLOTS;

export const PROVIDERS = Object.keys(SLOTS) as Provider[];
