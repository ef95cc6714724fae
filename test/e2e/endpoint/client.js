// The endpoint's sample, with OpenAI's own client in front of it.

const { randomUUID } = require('node:crypto');
const OpenAI = require('openai');
const { publishEndpoint } = require('../../../scripts/n8n/sample');

const HELLO = { model: 'chain', messages: [{ role: 'user', content: 'Hello?' }] };

/** A chain of its own, for the callers ann and bob. `client` is ann's. */
async function openEndpoint({ n8n, credentials }, edit = () => {}) {
	const chainName = randomUUID();
	let name;
	const endpoint = await publishEndpoint(n8n, credentials, {
		callers: ['ann', 'bob'],
		edit(node, workflow) {
			({ name } = node);
			node.parameters.path = chainName;
			Object.assign(node.parameters.options, { chainName, retryBackoffMs: '' });
			edit(node, workflow);
		},
	});
	const clientWith = (apiKey) => new OpenAI({ apiKey, baseURL: endpoint.baseUrl, maxRetries: 0 });

	return {
		...endpoint,
		chainName,
		clientWith,
		client: clientWith(endpoint.keys.ann),
		/** Sends a body as it is, with ann's key. */
		post: (body, headers) =>
			fetch(`${endpoint.baseUrl}/chat/completions`, {
				method: 'POST',
				body,
				headers: {
					authorization: `Bearer ${endpoint.keys.ann}`,
					'content-type': 'application/json',
					...headers,
				},
			}),
		/** The latest execution's items, by output. */
		async outputs() {
			const { runData } = await endpoint.lastExecution();
			return runData[name][0].data.main.map((items) => items.map(({ json }) => json));
		},
	};
}

/** The error that a call of the client ends in. */
const errorOf = (call) =>
	Promise.resolve(call).then(
		() => Promise.reject(new Error('The call did not fail.')),
		(error) => error,
	);

module.exports = { HELLO, errorOf, openEndpoint };
