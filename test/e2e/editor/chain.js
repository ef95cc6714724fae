// The main node, opened in the editor.

const { CHAIN_NODE_TYPE, createPracticeCredentials } = require('../../../scripts/n8n/sample');
const SAMPLE = require('../../../workflows/llm-fallback-chain.json');

const NODE = 'LLM Fallback Chain';
const ROWS = SAMPLE.nodes.find(({ name }) => name === NODE).parameters.providers;

/** Opens a workflow of a manual trigger and the node, which has the practice keys of `providers`. */
async function openChain(
	{ n8n, practice, canvas },
	{ providers = [], parameters, typeVersion = 2, type = CHAIN_NODE_TYPE } = {},
) {
	const credentials = await createPracticeCredentials(n8n, practice, { providers });
	const nodes = [
		{
			name: 'Start',
			type: 'n8n-nodes-base.manualTrigger',
			typeVersion: 1,
			position: [0, 0],
			parameters: {},
		},
		{
			name: NODE,
			type,
			typeVersion,
			position: [240, 0],
			parameters: { providers: ROWS, ...parameters },
		},
	];
	const connections = { Start: { main: [[{ node: NODE, type: 'main', index: 0 }]] } };
	const keys = providers.map((provider) => credentials[provider]);
	await canvas.open(await n8n.createWorkflow({ nodes, connections }, keys));
	return canvas.openNode(NODE);
}

async function addPracticeKey(panel, slot, { baseUrl, apiKey }) {
	const dialog = await panel.addCredential(slot, { baseUrl, apiKey });
	await dialog.waitFor({ state: 'hidden' });
}

module.exports = { NODE, addPracticeKey, openChain };
