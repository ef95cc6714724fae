// Each client, changed in nothing but its address and key. It runs in queue mode too.

const assert = require('node:assert/strict');
const { randomUUID } = require('node:crypto');
const { test } = require('node:test');
const cases = require('../../support/endpointCases');
const { CLIENTS, ROUTES, post } = require('../../support/endpointClients');
const { AI_NODES, publishAgent, streaming } = require('../support/agent');
const { agentsSdk } = require('./agentsSdk');
const { openEndpoint } = require('./client');
const { byId } = require('../../support/rows');

/** n8n's own credential, chat model and node for each vendor. */
const VENDORS = {
	OpenAI: {
		credential: 'openAiApi',
		urlOf: ({ baseUrl }) => baseUrl,
		model: { type: `${AI_NODES}.lmChatOpenAi`, typeVersion: 1.3, parameters: {} },
		node: {
			type: `${AI_NODES}.openAi`,
			typeVersion: 2.3,
			parameters: { modelId: byId('gpt-4o'), responses: { values: [{ content: 'Hello?' }] } },
		},
	},
	Anthropic: {
		credential: 'anthropicApi',
		urlOf: ({ rootUrl }) => rootUrl,
		model: { type: `${AI_NODES}.lmChatAnthropic`, typeVersion: 1.6, parameters: {} },
		node: {
			type: `${AI_NODES}.anthropic`,
			typeVersion: 1,
			parameters: { modelId: byId('claude-3'), messages: { values: [{ content: 'Hello?' }] } },
		},
	},
};

async function listedModels(n8n, { type, typeVersion }, methodName, credential) {
	const { results } = await n8n.rest('POST', '/dynamic-node-parameters/resource-locator-results', {
		nodeTypeAndVersion: { name: type, version: typeVersion },
		path: 'parameters.model',
		methodName,
		currentNodeParameters: {},
		credentials: { [credential.type]: { id: credential.id, name: credential.name } },
	});
	return results.map(({ value }) => value).sort();
}

async function runBehindWebhook(n8n, node, credential) {
	const parameters = { httpMethod: 'POST', path: randomUUID(), responseMode: 'lastNode' };
	const nodes = [
		{ name: 'Webhook', type: 'n8n-nodes-base.webhook', typeVersion: 2.1, parameters },
		{ name: 'Vendor', ...node },
	].map((one) => ({ ...one, position: [0, 0] }));
	const connections = { Webhook: { main: [[{ node: 'Vendor', type: 'main', index: 0 }]] } };
	return (await n8n.publish({ nodes, connections }, [credential])).call({});
}

/** `edit` changes the endpoint's node. */
function testEveryClient(stage, edit = () => {}) {
	const open = (more = () => {}) =>
		openEndpoint(stage, (node) => [edit, more].forEach((change) => change(node)));
	const libraries = Object.entries({ ...CLIENTS, "OpenAI's Agents SDK": agentsSdk });

	test('each client library works with the first row down, whole and streamed', async (t) => {
		const endpoint = await open();
		for (const [name, connect] of libraries) {
			for (const stream of [false, true]) {
				const client = await connect(endpoint, endpoint.keys.ann, stream);
				await t.test(`${name}, with stream ${stream}`, () =>
					cases.answersWithFirstRowDown(stage.practice, client),
				);
			}
		}
	});

	for (const [name, connect] of libraries) {
		test(`${name} fails on an error in mid-stream`, async () => {
			const endpoint = await open();
			const client = await connect(endpoint, endpoint.keys.ann, true);
			await cases.failsInMidStream(stage.practice, client);
		});
	}

	for (const [vendor, { credential: type, urlOf, model, node }] of Object.entries(VENDORS)) {
		test(`n8n's ${vendor} credential, node and chat model work with the first row down`, async () => {
			const { n8n, practice } = stage;
			const endpoint = await open();
			const data = { url: urlOf(endpoint), apiKey: endpoint.keys.bob };
			const credential = await n8n.createCredential(type, data);
			const testOf = async (data) =>
				(await n8n.rest('POST', '/credentials/test', { credentials: { ...credential, data } }))
					.status;
			assert.deepEqual(
				[await testOf(data), await testOf({ ...data, apiKey: 'x' })],
				['OK', 'Error'],
			);

			const models = ['anthropic', 'chain', 'gemini', 'openai'];
			assert.deepEqual(await listedModels(n8n, model, 'searchModels', credential), models);
			assert.deepEqual(await listedModels(n8n, node, 'modelSearch', credential), models);

			practice.anthropic.play('500');
			assert.match((await runBehindWebhook(n8n, node, credential)).text, /answer from openai/);

			const agentWith = (mode) =>
				publishAgent({ n8n, credentials: { credential } }, (draft) => {
					Object.assign(draft.model, model);
					mode?.(draft);
				});
			const [plain, streamed] = [await agentWith(), await agentWith(streaming)];
			for (const agent of [plain, streamed]) {
				const toolCalls = [{ name: 'Calculator', input: { input: '6 * 7' } }];
				practice.openai.play({ toolCalls }, 'ok');
				const { shown, body } = await agent.say('Work it out.');
				assert.match(shown ?? body.output, /from openai.*The tools returned: .*42/);
			}

			practice.openai.play(cases.HALF_AN_ANSWER, '401');
			practice.gemini.play('401');
			const { execution } = await streamed.say('Tell me.');
			assert.match(execution.error?.message ?? 'It did not fail.', /broke off/);
		});
	}

	test("keys, budgets and a caller's stored answers hold on every route", async () => {
		const endpoint = await open(({ parameters }) => {
			Object.assign(parameters.options, { scopeDailyBudgetUsd: 1, cacheWindowHours: 1 });
			parameters.providers.values[0].options = { inputPrice: 0, outputPrice: 50_000 };
		});
		const statuses = (key, more) =>
			Promise.all(ROUTES.map(async (path) => (await post(endpoint, path, more, { key })).status));
		const { ann, bob } = endpoint.keys;
		const other = { messages: [{ role: 'user', content: 'And now?' }] };

		assert.deepEqual(await statuses('wrong'), [401, 401, 401]);
		assert.equal((await post(endpoint, 'messages')).status, 200);
		for (const path of ROUTES) {
			const body = path === 'responses' ? { input: other.messages } : other;
			assert.equal((await post(endpoint, path, body)).status, 429);
		}
		stage.breakAllProviders();
		assert.deepEqual(await statuses(ann), [200, 200, 200]);
		assert.deepEqual(await statuses(bob), [503, 503, 503]);
	});
}

module.exports = { testEveryClient };
