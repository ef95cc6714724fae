import { createChain } from '../../../index.js';

const { env } = process;
const chain = createChain({
	version: 2,
	providers: [
		{ provider: 'anthropic', model: 'claude-haiku-5-5', apiKey: env.ANTHROPIC_API_KEY, baseUrl: env.ANTHROPIC_BASE_URL },
		{ provider: 'openai', model: 'gpt-6-luna', apiKey: env.OPENAI_API_KEY, baseUrl: env.OPENAI_BASE_URL },
	],
	validation: { jsonExample: { city: 'Oslo' } },
	validate: ({ parsed }) => parsed.city.length < 50 || 'Give only the name of the city.',
});

const result = await chain.run(
	{ prompt: 'What is the capital of France?' },
	{ signal: AbortSignal.timeout(60_000) },
);
console.log(result.status, result.final_provider, result.parsed);
await chain.close();
