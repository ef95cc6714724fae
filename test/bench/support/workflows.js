// The workflows that are compared in real n8n. Each is a webhook and one node, whose item is the
// response, with the settings that a new node has unless they are named here.

const { randomUUID } = require('node:crypto');
const { createInterface } = require('node:readline');
const { Readable } = require('node:stream');
const { CHAIN_NODE_TYPE, publishEndpoint } = require('../../../scripts/n8n/sample');
const { PROVIDER_CREDENTIALS } = require('../../../dist/nodes/shared/n8n/credentials');
const { byId } = require('../../support/rows');

const LANGCHAIN = '@n8n/n8n-nodes-langchain';
const MODELS = {
	anthropic: 'claude-haiku-5-5',
	openai: 'gpt-6-luna',
	gemini: 'gemini-3.5-flash-lite',
};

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
	if (subject.type === CHAIN_NODE_TYPE) {
		const toEnd = [{ node: 'End', type: 'main', index: 0 }];
		workflow.nodes.push(node('End', 'n8n-nodes-base.noOp', 1, {}));
		workflow.connections[subject.name] = { main: [[], toEnd, toEnd] };
	}

	const created = [];
	for (const [type, data] of credentials) created.push(await n8n.createCredential(type, data));
	const { call } = await n8n.publish(workflow, created);
	return (prompt, options) => call({ prompt }, options);
}

/** `accounts` has a `{ baseUrl, apiKey }` for each row's provider. */
const rowsFor = (accounts) => ({
	values: Object.keys(accounts).map((provider) => ({ provider, model: byId(MODELS[provider]) })),
});

const keysFor = (accounts) =>
	Object.entries(accounts).map(([name, { baseUrl, apiKey }]) => [
		PROVIDER_CREDENTIALS[name].type,
		{ baseUrl, apiKey },
	]);

async function publishChain(n8n, accounts, { store, postgres, schema, prompt, options = {} } = {}) {
	const chain = node('Chain', CHAIN_NODE_TYPE, 2, {
		...(prompt ? { prompt } : { inputMode: 'request' }),
		providers: rowsFor(accounts),
		options,
		...(store && { store }),
		...(postgres && { store: 'postgres' }),
		...(schema && { validation: { jsonSchema: JSON.stringify(schema) } }),
	});
	const credentials = keysFor(accounts);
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
			model: byId(MODELS[name]),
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

/** The endpoint alone. Also has its `routes`, and the `baseUrl` and `apiKey` for a client. */
async function publishEndpointFor(n8n, accounts) {
	const credentials = [];
	for (const key of keysFor(accounts)) credentials.push(await n8n.createCredential(...key));
	const path = randomUUID();
	const { baseUrl, keys } = await publishEndpoint(n8n, credentials, {
		edit: ({ parameters }) =>
			Object.assign(parameters, { path, providers: rowsFor(accounts), options: {} }),
	});
	const headers = { authorization: `Bearer ${keys.me}` };
	const route = (name, key, answerIn) => ({
		ask: (content) =>
			n8n.callWebhook(`${path}/v1/${name}`, { [key]: [{ role: 'user', content }] }, { headers }),
		answerIn,
	});
	const routes = {
		'chat/completions': route(
			'chat/completions',
			'messages',
			(body) => body.choices[0].message.content,
		),
		responses: route('responses', 'input', (body) => body.output[0].content[0].text),
		messages: route('messages', 'messages', (body) => body.content[0].text),
	};
	return { baseUrl, apiKey: keys.me, routes, ...routes['chat/completions'] };
}

/**
 * An agent on n8n's `own` OpenAI model, or on ours with a `native` or `connected` row. Resolves to a
 * function that asks, and resolves at the first text with `rest`, a promise of the whole.
 */
async function publishStreamingAgent(n8n, openai, kind) {
	const path = randomUUID();
	const parameters = { httpMethod: 'POST', path, responseMode: 'streaming' };
	const providers =
		kind === 'native' ? rowsFor({ openai }) : { values: [{ provider: 'connected' }] };
	const nodes = [
		node('Webhook', 'n8n-nodes-base.webhook', 2.1, parameters),
		node('Agent', `${LANGCHAIN}.agent`, 3.1, { promptType: 'define', text: 'Hello?' }),
		kind !== 'own' && node('Chain', CHAIN_NODE_TYPE.replace('.llm', '.lmChat'), 2, { providers }),
		kind !== 'native' &&
			node('OpenAI', `${LANGCHAIN}.lmChatOpenAi`, 1.2, { model: byId(MODELS.openai) }),
	].filter(Boolean);
	const link = (type, { name }) => ({ [type]: [[{ node: name, type, index: 0 }]] });
	const connections = Object.fromEntries([
		['Webhook', link('main', nodes[1])],
		...nodes.slice(2).map(({ name }, index) => [name, link('ai_languageModel', nodes[index + 1])]),
	]);
	const credentials = [
		await n8n.createCredential(...keysFor({ openai })[0]),
		await n8n.createCredential('openAiApi', { url: openai.baseUrl, apiKey: openai.apiKey }),
	];
	const { call, webhookUrl } = await n8n.publish({ nodes, connections }, credentials);
	await call({});

	return () =>
		new Promise((resolve, reject) => {
			const rest = fetch(webhookUrl, { method: 'POST' }).then(async ({ body }) => {
				let text = '';
				for await (const line of createInterface(Readable.fromWeb(body))) {
					text += JSON.parse(line).content ?? '';
					if (text) resolve({ rest });
				}
				return text;
			});
			rest.then(() => reject(new Error('No text came.')), reject);
		});
}

module.exports = {
	publishBuiltIn,
	publishChain,
	publishEndpointFor,
	publishHttpRequest,
	publishStreamingAgent,
};
