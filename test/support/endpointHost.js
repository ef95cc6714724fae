// Serves the built endpoint node from this process, on loopback, with n8n's own webhook context.

// First, since it prepares what n8n-core reads as it loads.
const { BASE_URLS, selecting } = require('./host');
const { randomUUID } = require('node:crypto');
const { createServer } = require('node:http');
const { buffer } = require('node:stream/consumers');
const { after, before } = require('node:test');
const { WebhookContext } = require('n8n-core');
const { Workflow } = require('n8n-workflow');
const { listen } = require('../../scripts/system/ports');
const { waitFor } = require('../../scripts/system/wait');
const { nodeType } = require('./nodeTypes');
const { providersOf } = require('./rows');

const TYPE = 'n8n-nodes-llm-fallback-chain.llmFallbackChainEndpoint';

/** Resolves to the item that would start the workflow. */
async function runWebhook({ id, node, credentials }, httpRequest, httpResponse) {
	const nodeTypes = { getByNameAndVersion: nodeType };
	const nodes = [structuredClone(node)];
	const workflow = new Workflow({ id, nodes, connections: {}, active: true, nodeTypes });
	const credentialsHelper = {
		getDecrypted: async (_instance, _chosen, type) => credentials[type],
		isCredentialUsableByNode: () => true,
	};
	const instance = { ...BASE_URLS, httpRequest, httpResponse, credentialsHelper };
	const own = workflow.getNode(node.name);
	const context = new WebhookContext(workflow, own, instance, 'webhook', {}, [], null);
	const { workflowData = [] } = await nodeType(TYPE).webhook.call(context);
	return workflowData.flat()[0]?.json;
}

/** Call it once, at the top of a file. It returns `open(settings)`, which makes an endpoint. */
function useEndpoints(rig) {
	const endpoints = new Map();
	const server = createServer(async (request, response) => {
		request.path = request.url.split('?')[0];
		request.readRawBody = async () => (request.rawBody = await buffer(request));
		const endpoint = endpoints.get(request.path.split('/')[1]);
		const item = await runWebhook(endpoint, request, response);
		if (item) endpoint.items.push(item);
	});
	let origin;
	before(async () => (origin = await listen(server)));
	after(() => server.close().closeAllConnections());

	/** `rows` are provider names or `{ provider, model, ...options }`. The callers are ann and bob. */
	return function open({ rows = ['anthropic', 'openai', 'gemini'], options } = {}) {
		const id = randomUUID();
		const keys = { ann: randomUUID(), bob: randomUUID() };
		const credentials = {
			...rig.credentials({ slack: null }),
			llmChainEndpointApi: { keys: `ann:${keys.ann} bob:${keys.bob}` },
		};
		const node = {
			name: 'Endpoint',
			type: TYPE,
			typeVersion: 1,
			position: [0, 0],
			parameters: {
				openAiKeys: 4,
				providers: providersOf(rows, rig.model),
				options: { retryBackoffMs: '', ...options },
			},
			credentials: selecting(credentials),
		};
		const items = [];
		const rootUrl = `${origin}/${id}`;
		endpoints.set(id, { id, node, credentials, items });
		return {
			keys,
			credentials,
			items,
			rootUrl,
			baseUrl: `${rootUrl}/v1`,
			item: (index = 0) => waitFor('the item', () => items[index]),
		};
	};
}

module.exports = { useEndpoints };
