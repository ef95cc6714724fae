// The AI Agent sample, as the starting point of every workflow that uses the chat model.

const { randomUUID } = require('node:crypto');
const SAMPLE = require('../../../workflows/ai-agent.json');

const NAMES = {
	trigger: 'When chat message received',
	agent: 'AI Agent',
	model: 'LLM Fallback Chain Model',
	memory: 'Simple Memory',
	tool: 'Calculator',
};

/** A copy of the sample: its nodes by role, and the means to rearrange them. */
function draftOfSample() {
	const workflow = structuredClone(SAMPLE);
	const named = (wanted) => workflow.nodes.find(({ name }) => name === wanted);
	const nodes = Object.fromEntries(
		Object.entries(NAMES).map(([role, name]) => [role, named(name)]),
	);
	const { providers } = nodes.model.parameters;
	return {
		...nodes,
		workflow,
		keepRows(...names) {
			providers.values = names.map((name) => providers.values.find((row) => row.provider === name));
			return providers.values;
		},
		plugIn(type, node) {
			workflow.nodes.push({ position: [0, 0], ...node });
			workflow.connections[node.name] = { [type]: [[{ node: NAMES.agent, type, index: 0 }]] };
		},
		unplug(node) {
			workflow.nodes.splice(workflow.nodes.indexOf(node), 1);
			delete workflow.connections[node.name];
		},
	};
}

/** As n8n's chat window sends a message that has files. */
async function multipart(fields, files) {
	const form = new FormData();
	for (const [name, value] of Object.entries(fields)) form.append(name, value);
	for (const file of files) form.append('files', file);
	const encoded = new Response(form);
	const headers = { 'content-type': encoded.headers.get('content-type') };
	return [await encoded.text(), { headers }];
}

/** Publishes the sample with a public chat, after `edit` has changed its draft. */
async function publishAgent({ n8n, credentials }, edit = () => {}) {
	const draft = draftOfSample();
	draft.trigger.webhookId = randomUUID();
	draft.trigger.parameters.public = true;
	edit(draft);
	const { lastExecution } = await n8n.publish(draft.workflow, Object.values(credentials));
	const sessionId = randomUUID();

	return {
		/** Resolves to the chat's reply, with the `execution` and the model's log entry for each call. */
		async say(chatInput, files) {
			const fields = { action: 'sendMessage', sessionId, chatInput };
			const request = files ? await multipart(fields, files) : [fields];
			const reply = await n8n.callWebhook(`${draft.trigger.webhookId}/chat`, ...request);
			const execution = await lastExecution();
			const runs = execution.runData[NAMES.model] ?? [];
			const log = runs.map(({ data, error }) => error ?? data.ai_languageModel[0][0].json);
			return { ...reply, execution, log };
		},
	};
}

module.exports = { publishAgent };
