import type { Quirks } from '../protocol';

/** A known OpenAI-compatible server. */
export interface KnownServer extends Quirks {
	vendor: string;
	host: RegExp;
	/** The API's path, for a base URL that was typed without all of it. */
	root: string;
	keyCheckPath?: string;
}

const SERVERS: KnownServer[] = [
	{ vendor: 'OpenAI', host: /(^|\.)api\.openai\.com$/, root: '/v1', newLimitName: true },
	{ vendor: 'Azure', host: /\.azure\.(com|us)$/, root: '/openai/v1', newLimitName: true },
	{ vendor: 'xAI', host: /(^|\.)api\.x\.ai$/, root: '/v1', newLimitName: true },
	{
		vendor: 'DeepSeek',
		host: /^api\.deepseek\.com$/,
		root: '',
		noSchemas: true,
		demands: 'reasoning',
	},
	{ vendor: 'Groq', host: /^api\.groq\.com$/, root: '/openai/v1' },
	{ vendor: 'Mistral', host: /\.mistral\.ai$/, root: '/v1', documentUrls: true },
	{ vendor: 'OpenRouter', host: /^openrouter\.ai$/, root: '/api/v1', keyCheckPath: '/key' },
	{ vendor: 'Cerebras', host: /^api\.cerebras\.ai$/, root: '/v1' },
	{ vendor: 'Together', host: /^api\.together\.(xyz|ai)$/, root: '/v1' },
	{ vendor: 'Fireworks', host: /^api\.fireworks\.ai$/, root: '/inference/v1' },
	{ vendor: 'Perplexity', host: /^api\.perplexity\.ai$/, root: '/v1', onlyApi: 'responses' },
	{
		vendor: 'Gemini',
		host: /^generativelanguage\.googleapis\.com$/,
		root: '/v1beta/openai',
		demands: 'signature',
	},
	{ vendor: 'Ollama', host: /^ollama\.com$|:11434$/, root: '/v1' },
];

export const serverAt = (url: URL): KnownServer | undefined =>
	SERVERS.find(({ host }) => host.test(url.host));
