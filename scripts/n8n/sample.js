// The shipped sample workflow, wired to the practice providers.

const { randomUUID } = require('node:crypto');
const { name: PACKAGE_NAME } = require('../../package.json');
const ENDPOINT_SAMPLE = require('../../workflows/endpoint.json');
const SAMPLE = require('../../workflows/llm-fallback-chain.json');

const CHAIN_NODE_TYPE = `${PACKAGE_NAME}.llmFallbackChain`;
const WEBHOOK_KEY_HEADER = 'x-webhook-key';

const PROVIDER_CREDENTIAL_TYPES = {
	anthropic: 'llmChainAnthropicApi',
	openai: 'llmChainOpenAiApi',
	openai2: 'llmChainOpenAi2Api',
	openai3: 'llmChainOpenAi3Api',
	openai4: 'llmChainOpenAi4Api',
	gemini: 'llmChainGeminiApi',
};

/** Resolves to a credential for each of `providers`, one for `slack` and, if given, one for `postgres`. */
async function createPracticeCredentials(
	n8n,
	practice,
	{ providers = ['anthropic', 'openai', 'gemini'], postgres } = {},
) {
	const credentials = {};
	for (const name of providers) {
		const { apiKey, baseUrl } = practice[name];
		const type = PROVIDER_CREDENTIAL_TYPES[name];
		credentials[name] = await n8n.createCredential(type, { apiKey, baseUrl }, `Practice ${name}`);
	}
	const { accessToken, baseUrl } = practice.slack;
	credentials.slack = await n8n.createCredential(
		'llmChainSlackApi',
		{ accessToken, baseUrl },
		'Practice Slack',
	);
	if (postgres)
		credentials.postgres = await n8n.createCredential('postgres', postgres, 'Throwaway Postgres');
	return credentials;
}

/**
 * Publishes the sample with `credentials` (by name) and a new webhook key. `edit` may first change
 * the parameters of its `webhook`, `chain` and `respond` nodes.
 */
async function publishSample(n8n, credentials, edit = () => {}) {
	const workflow = structuredClone(SAMPLE);
	const nodeOf = (type) => workflow.nodes.find((node) => node.type === type);
	const chainNode = nodeOf(CHAIN_NODE_TYPE);
	if (credentials.postgres) chainNode.parameters.store = 'postgres';
	edit({
		webhook: nodeOf('n8n-nodes-base.webhook').parameters,
		chain: chainNode.parameters,
		respond: nodeOf('n8n-nodes-base.respondToWebhook').parameters,
	});

	const key = { name: WEBHOOK_KEY_HEADER, value: randomUUID() };
	const keyCredential = await n8n.createCredential('httpHeaderAuth', key, 'Webhook key');
	const published = await n8n.publish(workflow, [keyCredential, ...Object.values(credentials)]);
	return {
		...published,
		key,
		ask: (request, { headers, signal } = {}) =>
			published.call(request, { headers: { [key.name]: key.value, ...headers }, signal }),
		/** The chain's whole output item for the latest request; the webhook's reply holds only a part. */
		async lastItem() {
			const { runData } = await published.lastExecution();
			return runData[chainNode.name][0].data.main.flat().find(Boolean).json;
		},
	};
}

/**
 * Publishes the endpoint's sample, with a new key for each of `callers`. `edit` may first change its
 * node, and the workflow.
 */
async function publishEndpoint(n8n, credentials, { callers = ['me'], edit = () => {} } = {}) {
	const workflow = structuredClone(ENDPOINT_SAMPLE);
	const node = workflow.nodes.find(({ type }) => type === `${CHAIN_NODE_TYPE}Endpoint`);
	node.webhookId = randomUUID();
	edit(node, workflow);

	const keys = Object.fromEntries(callers.map((name) => [name, randomUUID()]));
	const list = callers.map((name) => `${name}:${keys[name]}`).join('\n');
	const credential = await n8n.createCredential('llmChainEndpointApi', { keys: list }, 'Callers');
	const published = await n8n.publish(workflow, [credential, ...Object.values(credentials)]);
	const path = `${node.parameters.path}/v1`;
	// n8n registers the routes one after the other.
	for (const route of ['chat/completions', 'responses', 'messages', 'messages/count_tokens']) {
		await n8n.callWebhook(`${path}/${route}`, {});
	}
	await n8n.callWebhook(`${path}/models`, undefined, { method: 'GET' });
	const rootUrl = `${n8n.url}/webhook/${node.parameters.path}`;
	return { ...published, keys, credential, rootUrl, baseUrl: `${rootUrl}/v1` };
}

module.exports = {
	CHAIN_NODE_TYPE,
	PROVIDER_CREDENTIAL_TYPES,
	createPracticeCredentials,
	publishEndpoint,
	publishSample,
};
