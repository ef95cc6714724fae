// n8n's own chat models, and workflows that plug them into the chain.

const { randomUUID } = require('node:crypto');
const { CHAIN_NODE_TYPE } = require('../../../scripts/n8n/sample');
const { AI_NODES } = require('../support/agent');
const { byId } = require('../../support/rows');

/** By the node's name: the practice provider that it calls, and its type, version and parameters. */
// prettier-ignore
const MODELS = {
	'OpenAI':           ['openai',    'lmChatOpenAi',       1.2, { model: byId('gpt-6-luna') }],
	'OpenAI Responses': ['openai',    'lmChatOpenAi',       1.3, { model: byId('gpt-6-luna') }],
	'Anthropic':        ['anthropic', 'lmChatAnthropic',    1.6, { model: byId('claude-haiku-5-5') }],
	'Gemini':           ['gemini',    'lmChatGoogleGemini', 1.1, { modelName: 'models/gemini-3.5-flash-lite' }],
	'Ollama':           ['ollama',    'lmChatOllama',       1,   { model: 'llama3.2' }],
	'Bedrock':          ['bedrock',   'lmChatAwsBedrock',   1.1, { model: 'amazon.nova-lite-v1:0' }],
};

async function createModelCredentials(n8n, { openai, anthropic, gemini, ollama, bedrock }) {
	const dataByType = {
		openAiApi: { url: openai.baseUrl, apiKey: openai.apiKey },
		anthropicApi: { url: anthropic.baseUrl, apiKey: anthropic.apiKey },
		googlePalmApi: { host: gemini.baseUrl, apiKey: gemini.apiKey },
		ollamaApi: { baseUrl: ollama.baseUrl, apiKey: ollama.apiKey },
		aws: {
			region: 'us-east-1',
			accessKeyId: 'PRACTICE',
			secretAccessKey: bedrock.apiKey,
			customEndpoints: true,
			bedrockEndpoint: bedrock.baseUrl,
			bedrockRuntimeEndpoint: bedrock.baseUrl,
		},
	};
	const credentials = {};
	for (const [type, data] of Object.entries(dataByType)) {
		credentials[type] = await n8n.createCredential(type, data);
	}
	return credentials;
}

/**
 * Gives `chain` these rows. Each is a name from MODELS, `null` for an empty input, `{ model, node,
 * options }` to change the sub-node or the row, or 'backup': a row with a key of the chain's own.
 * `{ backup }` is that row with options.
 */
function connectRows(workflow, chain, rows) {
	let index = -1;
	const values = rows.map((row) => {
		if (row === 'backup' || row?.backup) {
			const options = { name: 'backup', ...row.backup };
			return { provider: 'openai2', model: byId('backup'), options };
		}
		index += 1;
		const { model: name = row, node, options = {} } = row ?? {};
		if (name) {
			const [, type, typeVersion, parameters] = MODELS[name];
			const position = [index * 200, 800];
			const subNode = { name, type: `${AI_NODES}.${type}`, typeVersion, position, ...node };
			workflow.nodes.push({ ...subNode, parameters: { ...parameters, ...node?.parameters } });
			const target = { node: chain.name, type: 'ai_languageModel', index };
			workflow.connections[subNode.name] = { ai_languageModel: [[target]] };
		}
		return { provider: 'connected', options };
	});
	Object.assign(chain.parameters, { openAiKeys: 2, providers: { values } });
}

/** A webhook and the main node. `ask(request)` resolves to the node's items, by whichever output. */
async function publishChain({ n8n, credentials }, rows, { options, ...parameters } = {}) {
	const webhook = {
		name: 'Webhook',
		type: 'n8n-nodes-base.webhook',
		typeVersion: 2.1,
		position: [0, 400],
		parameters: { httpMethod: 'POST', path: randomUUID(), responseMode: 'lastNode' },
	};
	const chain = {
		name: 'Chain',
		type: CHAIN_NODE_TYPE,
		typeVersion: 2,
		position: [240, 400],
		parameters: {
			inputMode: 'request',
			options: { retryBackoffMs: '', chainName: '={{ $json.query.chain }}', ...options },
			...parameters,
		},
	};
	const end = { name: 'End', type: 'n8n-nodes-base.noOp', typeVersion: 1, position: [480, 400] };
	const to = (node) => [{ node, type: 'main', index: 0 }];
	const outputs = parameters.operation ? ['End'] : ['End', 'End', 'End'];
	const connections = { Webhook: { main: [to('Chain')] }, Chain: { main: outputs.map(to) } };
	const workflow = { nodes: [webhook, chain, { ...end, parameters: {} }], connections };
	connectRows(workflow, chain, rows);
	const published = await n8n.publish(workflow, Object.values(credentials));

	/** Each request has circuits of its own, unless it names a chain. */
	async function items(request = { prompt: 'Hello?' }, chainName = randomUUID()) {
		await n8n.callWebhook(`${webhook.parameters.path}?chain=${chainName}`, request);
		const { runData, error } = await published.lastExecution();
		if (error) throw new Error(error.message);
		return runData.Chain[0].data.main.flat().map(({ json }) => json);
	}
	return { ...published, items, ask: async (...args) => (await items(...args))[0] };
}

module.exports = { MODELS, connectRows, createModelCredentials, publishChain };
