// OpenAI's Agents SDK. It needs Zod 4 where n8n's packages need Zod 3, so it has a folder of its own.

const { mkdirSync, writeFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const { join } = require('node:path');
const { run } = require('../../../scripts/system/processes');
const { installOnce } = require('../../../scripts/toolchain/cache');
const { CITY, QUESTION, WEATHER, weather } = require('../../support/endpointClients');

const VERSION = '0.20.0';

async function loadSdk() {
	const install = { name: `openai-agents-${VERSION}`, activity: "Installing OpenAI's Agents SDK" };
	const folder = await installOnce(install, async (cwd) => {
		mkdirSync(cwd);
		const dependencies = { '@openai/agents': VERSION, zod: '^4' };
		writeFileSync(join(cwd, 'package.json'), JSON.stringify({ private: true, dependencies }));
		await run('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd });
	});
	// Its traces would go to OpenAI.
	process.env.OPENAI_AGENTS_DISABLE_TRACING = '1';
	return createRequire(join(folder, 'package.json'))('@openai/agents');
}

/** A client like those in endpointClients.js. It names no model, so the SDK adds its default tuning. */
async function agentsSdk({ baseUrl: baseURL }, apiKey, stream) {
	const { Agent, OpenAIProvider, Runner, setTracingDisabled, tool } = await loadSdk();
	setTracingDisabled(true);
	const runner = new Runner({ modelProvider: new OpenAIProvider({ baseURL, apiKey }) });

	async function send(tools) {
		const agent = new Agent({ name: 'Guide', instructions: 'Be brief.', tools });
		const result = await runner.run(agent, QUESTION.content, { stream });
		await result.completed;
		return result.finalOutput;
	}
	return {
		ask: () => send([]),
		useTool: () => send([tool({ ...WEATHER, parameters: CITY, execute: weather })]),
	};
}

module.exports = { agentsSdk };
