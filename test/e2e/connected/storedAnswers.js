// Which earlier answers may stand for a connected row's.

const assert = require('node:assert/strict');
const { randomUUID } = require('node:crypto');
const { test } = require('node:test');
const { openEndpoint } = require('../endpoint/client');
const { connectRows, publishChain } = require('./models');

function testStoredAnswers(stage) {
	test('models on different vector stores never share an answer, and tuning alone does', async () => {
		const chainName = randomUUID();
		const publish = (store, options = {}) => {
			const builtInTools = store ? { fileSearch: { vectorStoreIds: `["${store}"]` } } : {};
			const node = { parameters: { builtInTools, options } };
			return publishChain(stage, [{ model: 'OpenAI Responses', node }]);
		};
		const statusOf = async (chain) => (await (await chain).ask(undefined, chainName)).status;
		const { openai } = stage.vendors;

		assert.equal(await statusOf(publish('vs_ada')), 'success');
		openai.play('too-long');
		assert.equal(await statusOf(publish('vs_bob')), 'degraded');
		assert.equal(await statusOf(publish()), 'degraded');
		assert.equal(await statusOf(publish('vs_ada', { temperature: 0, timeout: 9000 })), 'stale');

		openai.play('ok');
		assert.equal(await statusOf(publish()), 'success');
		openai.play('too-long');
		assert.equal(await statusOf(publish('vs_bob')), 'degraded');
		assert.equal(await statusOf(publishChain(stage, ['OpenAI'])), 'stale');
	});

	test('a stale answer of our endpoint is no answer to our node, on any kind of row', async () => {
		const { n8n, vendors } = stage;
		const { baseUrl, keys, post } = await openEndpoint(stage, (node, workflow) => {
			connectRows(workflow, node, ['Anthropic']);
			node.parameters.options.cacheWindowHours = 24;
		});
		const credentials = {
			connected: await n8n.createCredential('openAiApi', { url: baseUrl, apiKey: keys.ann }),
			http: await n8n.createCredential(stage.credentials.openai2.type, {
				baseUrl,
				apiKey: keys.ann,
			}),
		};
		const chains = [];
		for (const stream of [true, false]) {
			for (const row of [{ model: 'OpenAI', options: { stream } }, { backup: { stream } }]) {
				chains.push(await publishChain({ n8n, credentials }, [row]));
			}
		}

		for (const chain of chains) assert.equal((await chain.ask()).status, 'success');
		vendors.anthropic.play('too-long');
		const direct = await post(JSON.stringify({ messages: [{ role: 'user', content: 'Hello?' }] }));
		assert.equal(direct.headers.get('x-llm-chain-status'), 'stale');
		for (const chain of chains) {
			const { status, attempts } = await chain.ask();
			assert.equal(status, 'degraded');
			assert.match(attempts.at(-1).message, /marked as stale/);
		}
	});
}

module.exports = { testStoredAnswers };
