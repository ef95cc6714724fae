// The REST API that n8n's own editor uses.

const { join } = require('node:path');
const { waitFor } = require('../system/wait');

const WEBHOOK_TYPE = 'n8n-nodes-base.webhook';
const UNFINISHED = ['new', 'running'];
const STATUSES = [...UNFINISHED, 'waiting', 'success', 'error', 'canceled', 'crashed'];

async function readReply(response) {
	const text = await response.text();
	const isJson = response.headers.get('content-type')?.includes('application/json') && text;
	const { status, headers } = response;
	try {
		return { status, headers, text, body: isJson ? JSON.parse(text) : undefined };
	} catch {
		// A streaming execution sends one JSON value a line.
		return { status, headers, text };
	}
}

class N8nClient {
	#modules;
	#cookie = '';
	#nodeTypes;

	constructor(url, modules) {
		this.url = url;
		this.#modules = modules;
	}

	async #request(method, path, body) {
		const headers = { 'content-type': 'application/json', cookie: this.#cookie };
		const response = await fetch(this.url + path, { method, headers, body: JSON.stringify(body) });
		const reply = await readReply(response);
		if (!response.ok)
			throw new Error(`n8n answered ${method} ${path} with ${reply.status}: ${reply.text}`);
		this.#cookie = /n8n-auth=[^;]+/.exec(response.headers.get('set-cookie'))?.[0] ?? this.#cookie;
		return reply.body;
	}

	/** Calls `/rest<path>` as the owner, and resolves to the reply's `data`. */
	async rest(method, path, body) {
		return (await this.#request(method, `/rest${path}`, body))?.data;
	}

	/** The description of every node that n8n loaded. */
	nodeTypes() {
		return (this.#nodeTypes ??= this.#request('GET', '/types/nodes.json'));
	}

	/** Resolves to `{ type, id, name, update(changedFields) }`. */
	async createCredential(type, data, name = type) {
		const { id } = await this.rest('POST', '/credentials', { type, name, data });
		const update = (changes) =>
			this.rest('PATCH', `/credentials/${id}`, { type, name, data: { ...data, ...changes } });
		return { type, id, name, update };
	}

	/** Saves a workflow, giving each node those of `credentials` whose type it takes. */
	async createWorkflow({ name = 'Sandbox', nodes, connections, settings }, credentials = []) {
		const nodeTypes = await this.nodeTypes();
		const withCredentials = (node) => {
			const slots = nodeTypes
				.filter((type) => type.name === node.type)
				.flatMap((type) => type.credentials ?? []);
			const attached = credentials
				.filter(({ type }) => slots.some((slot) => slot.name === type))
				.map(({ type, id, name }) => [type, { id, name }]);
			return { ...node, credentials: { ...Object.fromEntries(attached), ...node.credentials } };
		};
		return this.rest('POST', '/workflows', {
			name,
			connections,
			active: false,
			nodes: nodes.map(withCredentials),
			settings: { executionOrder: 'v1', ...settings },
		});
	}

	/** Saves and publishes. `webhookUrl` and `call` are those of the workflow's first webhook. */
	async publish(workflow, credentials) {
		const { id, versionId, nodes } = await this.createWorkflow(workflow, credentials);
		await this.rest('POST', `/workflows/${id}/activate`, { versionId });
		const webhook = nodes.find(({ type }) => type === WEBHOOK_TYPE)?.parameters;
		return {
			id,
			editorUrl: `${this.url}/workflow/${id}`,
			webhookUrl: webhook && `${this.url}/webhook/${webhook.path}`,
			call: (body, options) =>
				this.callWebhook(webhook.path, body, { method: webhook.httpMethod ?? 'GET', ...options }),
			lastExecution: () => this.lastExecution(id),
		};
	}

	/** Resolves to `{ status, headers, text, body }`. A string is sent as it is, all else as JSON. */
	callWebhook(path, body, { method = 'POST', headers, signal } = {}) {
		const request = {
			method,
			signal,
			headers: { 'content-type': 'application/json', ...headers },
			body: typeof body === 'string' ? body : JSON.stringify(body),
		};
		// n8n registers a webhook a moment after it says that the workflow is published.
		return waitFor(`the webhook /${path}`, async () => {
			const reply = await readReply(await fetch(`${this.url}/webhook/${path}`, request));
			return !(reply.status === 404 && reply.text.includes('not registered')) && reply;
		});
	}

	/** Waits for the execution to end. `runData` has each node's runs under the node's name. */
	async execution(id) {
		const { data, ...execution } = await waitFor(`execution ${id} to end`, async () => {
			const current = await this.rest('GET', `/executions/${id}`);
			return !UNFINISHED.includes(current.status) && current;
		});
		const { runData, error } = require(join(this.#modules, 'flatted')).parse(data).resultData;
		return { ...execution, runData, error };
	}

	async lastExecution(workflowId) {
		// With no status n8n lists running and ended executions apart, and misses one that ends between.
		const filter = encodeURIComponent(JSON.stringify({ workflowId, status: STATUSES }));
		const ids = await waitFor('an execution', async () => {
			const { results } = await this.rest('GET', `/executions?filter=${filter}`);
			return results.length > 0 && results.map(({ id }) => Number(id));
		});
		return this.execution(Math.max(...ids));
	}
}

module.exports = { N8nClient };
