// npm's ai-retry, to compare with. It is installed in the cache, being no dependency of ours.

const { mkdirSync, writeFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const { join } = require('node:path');
const { run } = require('../../../scripts/system/processes');
const { installOnce } = require('../../../scripts/toolchain/cache');

const VERSIONS = { 'ai-retry': '2.4.0', ai: '7.1.5', '@ai-sdk/openai': '4.0.133', zod: '4.6.7' };

/** Resolves to a `require` that finds them. */
async function install() {
	const name = `ai-retry-${Object.values(VERSIONS).join('-')}`;
	const folder = await installOnce({ name, activity: 'Installing ai-retry' }, (cwd) => {
		mkdirSync(cwd);
		writeFileSync(
			join(cwd, 'package.json'),
			JSON.stringify({ private: true, dependencies: VERSIONS }),
		);
		return run('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd });
	});
	return createRequire(join(folder, 'package.json'));
}

/** Resolves to `ask(prompt)`, over a list of OpenAI-compatible models, set up as its README says. */
async function createAiRetry(providers) {
	const load = await install();
	const { generateText } = load('ai');
	const { createOpenAI } = load('@ai-sdk/openai');
	const { createRetryableModel } = load('ai-retry/language-model');

	const [first, ...retries] = providers.map(({ baseUrl, apiKey, model }) =>
		createOpenAI({ baseURL: baseUrl, apiKey }).chat(model),
	);
	const model = createRetryableModel({ model: first, retries });
	return async (prompt) => (await generateText({ model, prompt, maxRetries: 0 })).text;
}

module.exports = { VERSIONS, createAiRetry };
