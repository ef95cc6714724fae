// A connected row keeps its model when rows are dragged and deleted.

const assert = require('node:assert/strict');
const { randomUUID } = require('node:crypto');
const { test } = require('node:test');
const { CHAIN_NODE_TYPE } = require('../../../scripts/n8n/sample');
const { connectRows } = require('../connected/models');
const { eventually } = require('./eventually');

const PACKAGE = CHAIN_NODE_TYPE.split('.')[0];
const wire = (node, type = 'main') => ({ [type]: [[{ node, type, index: 0 }]] });

const webhook = (path) => ({
	name: 'Webhook',
	type: 'n8n-nodes-base.webhook',
	typeVersion: 2.1,
	position: [-300, 200],
	parameters: { httpMethod: 'POST', path, responseMode: 'lastNode' },
});

/** Each puts the node "Chain" in a workflow that answers a POST to `path`. */
const HOSTS = {
	'the main node': (chain, path) => {
		Object.assign(chain, { type: CHAIN_NODE_TYPE, typeVersion: 2 });
		chain.parameters.prompt = 'Hello?';
		return { nodes: [webhook(path), chain], connections: { Webhook: wire('Chain') } };
	},
	'the chat model': (chain, path) => {
		Object.assign(chain, { type: `${PACKAGE}.lmChatFallbackChain`, typeVersion: 2 });
		const ask = {
			name: 'Ask',
			type: '@n8n/n8n-nodes-langchain.chainLlm',
			typeVersion: 1.7,
			position: [0, 200],
			parameters: { promptType: 'define', text: 'Hello?' },
		};
		const connections = { Webhook: wire('Ask'), Chain: wire('Ask', 'ai_languageModel') };
		return { nodes: [webhook(path), ask, chain], connections };
	},
	'the endpoint': (chain, path) => {
		Object.assign(chain, { type: `${CHAIN_NODE_TYPE}Endpoint`, typeVersion: 1 });
		Object.assign(chain, { webhookId: randomUUID() }).parameters.path = path.split('/')[0];
		return { nodes: [chain], connections: {} };
	},
};

function testConnectedRows(stage) {
	/** Opens a chain of two connected rows. `ask()` publishes what the editor holds, and calls it. */
	async function open(host, providers = ['connected1', 'connected2']) {
		const { n8n, canvas, practice } = stage;
		const credentials = [
			['openAiApi', { apiKey: practice.openai.apiKey, url: practice.openai.baseUrl }],
			['anthropicApi', { apiKey: practice.anthropic.apiKey, url: practice.anthropic.baseUrl }],
			['llmChainEndpointApi', { keys: 'me:my-key' }],
		];
		const created = await Promise.all(credentials.map((one) => n8n.createCredential(...one)));
		const id = randomUUID();
		const chain = { name: 'Chain', position: [0, 500], parameters: {} };
		const workflow = host(chain, `${id}/v1/chat/completions`);
		const rows = ['OpenAI', 'Anthropic'].map((model) => ({ model, options: { name: model } }));
		connectRows(workflow, chain, rows);
		chain.parameters.providers.values.forEach((row, index) => (row.provider = providers[index]));
		await canvas.open(await n8n.createWorkflow(workflow, created));

		async function ask() {
			const path = randomUUID();
			const text = JSON.stringify(await canvas.exported()).replaceAll(id, path);
			await n8n.publish(JSON.parse(text));
			const request = { model: 'chain', messages: [{ role: 'user', content: 'Hello?' }] };
			const headers = { authorization: 'Bearer my-key' };
			return (await n8n.callWebhook(`${path}/v1/chat/completions`, request, { headers })).text;
		}
		return { ask, panel: await canvas.openNode('Chain') };
	}

	const [FIRST, SECOND] = ['Connected Model 1 OpenAI', 'Connected Model 2 Anthropic'];

	for (const [name, host] of Object.entries(HOSTS)) {
		test(`on ${name}, a dragged connected row keeps its model, and a deleted one is not called`, async () => {
			const { canvas, practice } = stage;
			const { ask, panel } = await open(host);

			await panel.dragToTop('Connected Model 2');
			await eventually(() => panel.chain(), [SECOND, FIRST]);
			await panel.close();
			assert.match(await ask(), /practice answer from anthropic/);

			await canvas.openNode('Chain');
			await panel.dragToTop('Connected Model 1');
			await panel.deleteRow(0);
			await eventually(() => panel.chain(), [SECOND]);
			await panel.close();
			await eventually(() => canvas.modelInputsOf('Chain'), ['1 (off)', '2']);
			assert.match(await ask(), /practice answer from anthropic/);
			assert.deepEqual(practice.openai.calls, []);
		});
	}

	test('rows that were saved by position keep their models while they are given numbers', async () => {
		const { ask, panel } = await open(HOSTS['the main node'], ['connected', 'connected']);
		await panel.rows.first().getByText('Before you drag or delete one').waitFor();

		await panel.choose(panel.field('provider').first(), 'Connected Model 1');
		await panel.choose(panel.field('provider').last(), 'Connected Model 2');
		await panel.dragToTop('Connected Model 2');
		await panel.close();

		const { final_provider, output } = JSON.parse(await ask());
		assert.equal(final_provider, 'Anthropic');
		assert.match(output, /from anthropic/);
	});
}

module.exports = { testConnectedRows };
