// The AI Agent sample, as the starting point of every workflow that uses the chat model.

const { randomUUID } = require('node:crypto');
const SAMPLE = require('../../../workflows/ai-agent.json');

const AI_NODES = '@n8n/n8n-nodes-langchain';
const NAMES = {
	trigger: 'When chat message received',
	agent: 'AI Agent',
	model: 'LLM Fallback Chain Model',
	memory: 'Simple Memory',
	tool: 'Calculator',
	apology: 'Write an apology',
	response: 'Send the apology',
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

/** What a streaming execution, or one node of it, sent: its `events`, and the text `shown`. */
function readStream(text, nodeName) {
	const events = text
		.trim()
		.split('\n')
		.map((line) => JSON.parse(line))
		.filter(({ metadata }) => !nodeName || metadata?.nodeName === nodeName);
	const pieces = events
		.filter(({ type, content }) => type === 'item' && content)
		.map(({ content }) => content);
	return { events, pieces, shown: pieces.join('') };
}

/** Publishes the sample with a public chat, after `edit` has changed its draft. */
async function publishSampleAgent({ n8n, credentials }, edit = () => {}) {
	const draft = draftOfSample();
	draft.trigger.webhookId = randomUUID();
	draft.trigger.parameters.public = true;
	edit(draft);
	const published = await n8n.publish(draft.workflow, Object.values(credentials));
	const {
		path = `${draft.trigger.webhookId}/chat`,
		responseMode,
		options,
	} = draft.trigger.parameters;
	const isStreaming = (responseMode ?? options.responseMode) === 'streaming';
	const sessionId = randomUUID();

	return {
		...published,
		chatUrl: `${n8n.url}/webhook/${path}`,
		/** Resolves to the chat's reply, with the `execution` and the model's log entry for each call. */
		async say(chatInput, files) {
			const fields = { action: 'sendMessage', sessionId, chatInput };
			const request = files ? await multipart(fields, files) : [fields];
			const reply = await n8n.callWebhook(path, ...request);
			const execution = await published.lastExecution();
			const runs = execution.runData[NAMES.model] ?? [];
			const log = runs.map(({ data, error }) => error ?? data.ai_languageModel[0][0].json);
			return { ...reply, ...(isStreaming && readStream(reply.text)), execution, log };
		},
	};
}

/** The same for a bare agent, which does not stream and stops at an error. */
const publishAgent = (stage, edit = () => {}) =>
	publishSampleAgent(stage, (draft) => {
		delete draft.trigger.parameters.options.responseMode;
		delete draft.agent.onError;
		delete draft.workflow.connections[NAMES.agent];
		[draft.apology, draft.response].forEach(draft.unplug);
		edit(draft);
	});

const streaming = ({ trigger }) => (trigger.parameters.options.responseMode = 'streaming');

/** Puts another of n8n's AI nodes in the agent's place. */
function replaceAgent({ agent, memory, tool, unplug }, type, typeVersion, parameters = {}) {
	Object.assign(agent, { type: `${AI_NODES}.${type}`, typeVersion, parameters });
	[memory, tool].forEach(unplug);
}

module.exports = {
	AI_NODES,
	NAMES,
	publishAgent,
	publishSampleAgent,
	readStream,
	replaceAgent,
	streaming,
};
