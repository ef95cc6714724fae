// The workflows that are compared in real n8n. Each is a webhook and one node, whose item is the
// response, with the settings that a new node has unless they are named here.

const { randomUUID } = require('node:crypto');
const { CHAIN_NODE_TYPE } = require('../../../scripts/n8n/sample');
const { PROVIDER_CREDENTIALS } = require('../../../dist/nodes/shared/n8n/credentials');

const LANGCHAIN = '@n8n/n8n-nodes-langchain';
const MODELS = { anthropic: 'claude-haiku-5-5', openai: 'gpt-6-luna' };

const node = (name, type, typeVersion, parameters) => ({
	name,
	type,
	typeVersion,
	parameters,
	position: [0, 0],
});

/**
 * `plugged` lists `[sub-node, connection type, input]`, and `credentials` lists `[type, data]`.
 * Resolves to `ask(prompt, options)`.
 */
async function publish(n8n, subject, { credentials, plugged = [] }) {
	const webhook = node('Webhook', 'n8n-nodes-base.webhook', 2.1, {
		httpMethod: 'POST',
		path: randomUUID(),
		responseMode: 'lastNode',
	});
	const feeders = [[webhook, 'main', 0], ...plugged];
	const connections = feeders.map(([{ name }, type, index]) => [
		name,
		{ [type]: [[{ node: subject.name, type, index }]] },
	]);
	const workflow = {
		nodes: [subject, ...feeders.map(([feeder]) => feeder)],
		connections: Object.fromEntries(connections),
	};

	const created = [];
	for (const [type, data] of credentials) created.push(await n8n.createCredential(type, data));
	const { call } = await n8n.publish(workflow, created);
	return (prompt, options) => call({ prompt }, options);
}

/** `accounts` has a `{ baseUrl, apiKey }` for each of the three default rows. */
async function publishChain(n8n, accounts, { postgres, schema, options = {} } = {}) {
	const chain = node('Chain', CHAIN_NODE_TYPE, 1, {
		inputMode: 'request',
		options,
		...(postgres && { store: 'postgres' }),
		...(schema && { validation: { jsonSchema: JSON.stringify(schema) } }),
	});
	const credentials = Object.entries(accounts).map(([name, { baseUrl, apiKey }]) => [
		PROVIDER_CREDENTIALS[name].type,
		{ baseUrl, apiKey },
	]);
	if (postgres) credentials.push(['postgres', postgres]);
	return { ask: await publish(n8n, chain, { credentials }), answerIn: (body) => body.output };
}

/** Anthropic's address, as n8n's own credential wants it. */
const withoutVersion = (baseUrl) => baseUrl.replace(/\/v1$/, '');

/** One call to Anthropic, with no fallback and no check of the answer. */
async function publishHttpRequest(n8n, { anthropic }) {
	const messages = '[{ role: "user", content: $json.body.prompt }]';
	const request = node('HTTP Request', 'n8n-nodes-base.httpRequest', 4.2, {
		method: 'POST',
		url: `${withoutVersion(anthropic.baseUrl)}/v1/messages`,
		authentication: 'genericCredentialType',
		genericAuthType: 'httpHeaderAuth',
		sendHeaders: true,
		headerParameters: { parameters: [{ name: 'anthropic-version', value: '2023-06-01' }] },
		sendBody: true,
		specifyBody: 'json',
		jsonBody: `={{ { model: "${MODELS.anthropic}", max_tokens: 8192, messages: ${messages} } }}`,
	});
	const credentials = [['httpHeaderAuth', { name: 'x-api-key', value: anthropic.apiKey }]];
	return {
		ask: await publish(n8n, request, { credentials }),
		answerIn: (body) => body.content[0].text,
	};
}

/** Basic LLM Chain with "Enable Fallback Model": Anthropic, then OpenAI. */
async function publishBuiltIn(n8n, { anthropic, openai }, { schema } = {}) {
	const chain = node('Basic LLM Chain', `${LANGCHAIN}.chainLlm`, 1.9, {
		promptType: 'define',
		text: '={{ $json.body.prompt }}',
		needsFallback: true,
		hasOutputParser: schema !== undefined,
	});
	const model = (name, type, version) =>
		node(name, `${LANGCHAIN}.${type}`, version, {
			model: { __rl: true, mode: 'id', value: MODELS[name] },
		});
	const plugged = [
		[model('anthropic', 'lmChatAnthropic', 1.6), 'ai_languageModel', 0],
		[model('openai', 'lmChatOpenAi', 1.3), 'ai_languageModel', 1],
	];
	if (schema) {
		const parameters = { schemaType: 'manual', inputSchema: JSON.stringify(schema) };
		const parser = node('Parser', `${LANGCHAIN}.outputParserStructured`, 1.3, parameters);
		plugged.push([parser, 'ai_outputParser', 0]);
	}
	const credentials = [
		['anthropicApi', { url: withoutVersion(anthropic.baseUrl), apiKey: anthropic.apiKey }],
		['openAiApi', { url: openai.baseUrl, apiKey: openai.apiKey }],
	];
	return {
		ask: await publish(n8n, chain, { credentials, plugged }),
		answerIn: (body) => (schema ? JSON.stringify(body.output) : body.text),
	};
}

module.exports = { publishBuiltIn, publishChain, publishHttpRequest };
