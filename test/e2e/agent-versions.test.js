// The chat model under every version of n8n's agents, with providers that write slowly. The agents
// stand in one line, so that a single execution tries them all.

const assert = require('node:assert/strict');
const { randomUUID } = require('node:crypto');
const { before, describe, test } = require('node:test');
const { startN8n } = require('../../scripts/n8n');
const { createPracticeCredentials } = require('../../scripts/n8n/sample');
const SAMPLE = require('../../workflows/ai-agent.json');
const { AI_NODES, NAMES, readStream } = require('./support/agent');
const { useStage } = require('./support/stage');

const AGENT_VERSIONS = [1, 1.1, 1.2, 1.3, 1.4, 1.5, 1.6, 1.7, 1.8, 1.9, 2, 2.1, 2.2, 2.3, 3, 3.1];
const ASKERS = [
	...AGENT_VERSIONS.map((version) => ({ name: `Agent ${version}`, type: 'agent', version })),
	{ name: 'Tool 2', type: 'agentTool', version: 2.2 },
	{ name: 'Tool 3', type: 'agentTool', version: 3 },
	{ name: 'Basic LLM Chain', type: 'chainLlm', version: 1.9 },
];
/** These show each piece as it comes, so a row that fails is continued and not replaced. */
const LIVE = ['Agent 3', 'Agent 3.1', 'Tool 3'];

const ANSWER = 'Your order 123456 left our warehouse on Monday, and should be with you by Friday.';
const HALF = 'Let me look that up for you. I have checked the records, and what they show is that';
const SLOWLY = { chunks: 12, writingMs: 120 };
const TROUBLES = {
	none: { text: ANSWER },
	refusal: { text: HALF, finish: 'refusal' },
	'lost connection': { text: HALF, fault: 'cut', afterChunks: 9 },
	'token limit': { text: HALF, finish: 'length' },
};

const stage = useStage(async ({ practice }) => {
	const n8n = await startN8n();
	return { n8n, credentials: await createPracticeCredentials(n8n, practice) };
});

const fromSample = (role) => structuredClone(SAMPLE.nodes.find(({ name }) => name === NAMES[role]));

function lineOfAskers(responseMode) {
	const [nodes, connections] = [[], {}];
	const add = (node) => nodes.push({ ...node, id: randomUUID(), position: [0, 0] });
	const wire = (from, type, node) => (connections[from] = { [type]: [[{ node, type, index: 0 }]] });

	function addModel(parent, provider) {
		const model = { ...fromSample('model'), name: `Model of ${parent}` };
		const { providers, options } = model.parameters;
		providers.values = providers.values.filter((row) => provider.includes(row.provider));
		options.chainName = `={{ $execution.id }} ${parent}`;
		add(model);
		wire(model.name, 'ai_languageModel', parent);
	}
	function addAsker({ name, type, version }, providers) {
		const text = `=<${name}> {{ $('Chat').first().json.chatInput }}`;
		const parameters = { promptType: 'define', text, hasOutputParser: false, options: {} };
		add({ name, type: `${AI_NODES}.${type}`, typeVersion: version, parameters });
		addModel(name, providers);
	}

	const chat = { ...fromSample('trigger'), name: 'Chat', webhookId: randomUUID() };
	chat.parameters = { public: true, options: { responseMode } };
	add(chat);
	let last = chat.name;
	for (const asker of ASKERS) {
		addAsker(asker, ['anthropic', 'openai']);
		const step = asker.type === 'agentTool' ? `User of ${asker.name}` : asker.name;
		if (asker.type === 'agentTool') {
			addAsker({ name: step, type: 'agent', version: 3.1 }, ['gemini']);
			wire(asker.name, 'ai_tool', step);
		} else if (asker.type === 'agent') {
			const parameters = { sessionIdType: 'customKey', sessionKey: step, contextWindowLength: 1 };
			add({ ...fromSample('memory'), name: `Memory of ${step}`, parameters });
			wire(`Memory of ${step}`, 'ai_memory', step);
		}
		wire(last, 'main', step);
		last = step;
	}
	return { workflow: { nodes, connections }, path: `${chat.webhookId}/chat` };
}

/** Up to version 1.5 the agent asks for its answer in JSON. */
function inAskedForm(step, { body }) {
	if (!JSON.stringify(body).includes('Final Answer')) return { ...SLOWLY, ...step };
	const json = JSON.stringify({ action: 'Final Answer', action_input: step.text });
	return { ...SLOWLY, ...step, text: `\`\`\`json\n${json}\n\`\`\`` };
}

function useTool({ body }) {
	const sent = JSON.stringify(body);
	if (sent.includes('functionResponse')) return { text: 'Done.' };
	return { toolCalls: [{ name: /"(Tool_\d)"/.exec(sent)[1], input: {} }] };
}

for (const responseMode of ['lastNode', 'streaming']) {
	describe(`in mode ${responseMode}`, () => {
		const live = responseMode === 'streaming' ? LIVE : [];
		const { workflow, path } = lineOfAskers(responseMode);
		let published;
		before(async () => {
			published = await stage.n8n.publish(workflow, Object.values(stage.credentials));
		});

		for (const [trouble, step] of Object.entries(TROUBLES)) {
			test(`every agent gives and remembers one whole answer; trouble: ${trouble}`, async () => {
				const { anthropic, openai, gemini } = stage.practice;
				const isLive = ({ body }) =>
					live.some((name) => JSON.stringify(body).includes(`<${name}>`));
				anthropic.play((call) => inAskedForm(isLive(call) ? TROUBLES.none : step, call));
				openai.play((call) => inAskedForm(TROUBLES.none, call));
				gemini.play(useTool);

				const message = { action: 'sendMessage', sessionId: 'one', chatInput: 'My order?' };
				const { text } = await stage.n8n.callWebhook(path, message);
				const { runData, error } = await published.lastExecution();

				assert.ifError(error);
				const lastOf = (name) => Object.values(runData[name].at(-1).data)[0][0][0];
				for (const { name, type } of ASKERS) {
					const { json } = lastOf(name);
					assert.equal(json.output ?? json.text, ANSWER, name);
					if (type !== 'agent') continue;
					const { chatHistory } = lastOf(`Memory of ${name}`).json;
					assert.equal(chatHistory.at(-1).kwargs.content, ANSWER, `the memory of ${name}`);
				}
				assert.equal(openai.calls.length, trouble === 'none' ? 0 : ASKERS.length - live.length);
				for (const name of live) {
					const { pieces, shown } = readStream(text, name);
					assert.deepEqual([shown, pieces.length > 1], [ANSWER, true], name);
				}
				assert.doesNotMatch(text, /Let me look/);
			});
		}
	});
}
