import type { Quirks } from '../protocol';

/** A known OpenAI-compatible server. */
interface KnownServer extends Quirks {
	vendor: string;
	host: RegExp;
	/** The API's path, for a base URL that was typed without all of it. */
	root: string;
}

/** A server that is no gateway, and has none of OpenAI's own models. */
const OWN_MODELS: Quirks = { noCacheControl: true, paramNames: { verbosity: undefined } };

const OPENAI: Quirks = { noCacheControl: true, newLimitName: true };

const SERVERS: KnownServer[] = [
	{ vendor: 'OpenAI', host: /(^|\.)api\.openai\.com$/, root: '/v1', ...OPENAI },
	{ vendor: 'Azure', host: /\.azure\.(com|us)$/, root: '/openai/v1', ...OPENAI },
	{ vendor: 'xAI', host: /(^|\.)api\.x\.ai$/, root: '/v1', ...OWN_MODELS, newLimitName: true },
	{
		vendor: 'Anthropic',
		host: /^api\.anthropic\.com$/,
		root: '/v1',
		...OWN_MODELS,
		lacksFiles: ['pdf', 'audio'],
	},
	{
		vendor: 'DeepSeek',
		host: /^api\.deepseek\.com$/,
		root: '',
		...OWN_MODELS,
		noSchemas: true,
		demands: 'reasoning',
		thinkingSwitch: true,
	},
	{ vendor: 'Groq', host: /^api\.groq\.com$/, root: '/openai/v1', ...OWN_MODELS },
	{
		vendor: 'Mistral',
		host: /\.mistral\.ai$/,
		root: '/v1',
		...OWN_MODELS,
		paramNames: { verbosity: undefined, seed: ['random_seed'] },
		documentUrls: true,
		plainAudio: true,
	},
	{ vendor: 'OpenRouter', host: /^openrouter\.ai$/, root: '/api/v1', keyCheckPath: '/key' },
	{ vendor: 'Cerebras', host: /^api\.cerebras\.ai$/, root: '/v1', ...OWN_MODELS },
	{ vendor: 'Together', host: /^api\.together\.(xyz|ai)$/, root: '/v1', ...OWN_MODELS },
	{ vendor: 'Fireworks', host: /^api\.fireworks\.ai$/, root: '/inference/v1', ...OWN_MODELS },
	{ vendor: 'Perplexity', host: /^api\.perplexity\.ai$/, root: '/v1', onlyApi: 'responses' },
	{
		vendor: 'Gemini',
		host: /^generativelanguage\.googleapis\.com$/,
		root: '/v1beta/openai',
		...OWN_MODELS,
		demands: 'signature',
	},
	{ vendor: 'Ollama', host: /^ollama\.com$|:11434$/, root: '/v1', ...OWN_MODELS },
];

export const serverAt = (url: URL): KnownServer | undefined =>
	SERVERS.find(({ host }) => host.test(url.host));

/** Known addresses at which the server may be one's own: Ollama's port, and a machine rented from Azure. */
const SELF_HOSTED = /:11434$|\.cloudapp\.azure\.com$/;

export const isVendor = (url: URL): boolean =>
	serverAt(url) !== undefined && !SELF_HOSTED.test(url.host);
