// Alerts and rehearsals of all three nodes, through the Telegram sample as it is shipped.

const assert = require('node:assert/strict');
const { randomUUID } = require('node:crypto');
const { test } = require('node:test');
const { startN8n } = require('../../scripts/n8n');
const {
	CHAIN_NODE_TYPE,
	createPracticeCredentials,
	publishEndpoint,
} = require('../../scripts/n8n/sample');
const { waitFor } = require('../../scripts/system/wait');
const SAMPLE = require('../../workflows/alerts-to-telegram.json');
const { useReceiver } = require('../support/receiver');
const { connectRows, createModelCredentials, publishChain } = require('./connected/models');
const { publishAgent } = require('./support/agent');
const { useStage } = require('./support/stage');

const LOGIN = { user: 'alerts', password: 'hush4711' };

const telegram = useReceiver();
const stage = useStage(async ({ practice }) => {
	const n8n = await startN8n();
	const unused = practice.openai4;
	const credentials = {
		...(await createPracticeCredentials(n8n, practice, { providers: ['anthropic', 'openai2'] })),
		...(await createModelCredentials(n8n, { ...practice, ollama: unused, bedrock: unused })),
	};
	const sample = structuredClone(SAMPLE);
	sample.nodes.find(({ name }) => name === 'Telegram').parameters.chatId = '4711';
	const relay = await n8n.publish(sample, [
		await n8n.createCredential('httpBasicAuth', LOGIN),
		await n8n.createCredential('telegramApi', { accessToken: '1:bot', baseUrl: telegram.url }),
	]);
	assert.equal((await relay.call({})).status, 401);
	const alertWebhookUrl = Object.assign(new URL(relay.webhookUrl), {
		username: LOGIN.user,
		password: LOGIN.password,
	}).href;
	return { n8n, credentials, options: { alertWebhookUrl, retryBackoffMs: '' } };
});

const nextMessage = () => waitFor('a message in Telegram', async () => telegram.posts.shift());

/** Each way in, on a row of its own and then a connected one. It resolves to the workflow, with `ask()`. */
const WAYS_IN = {
	async 'the main node'(options) {
		const settings = { options: { ...options, chainName: '' } };
		const chain = await publishChain(stage, ['backup', 'OpenAI'], settings);
		return { ...chain, ask: () => chain.ask({ prompt: randomUUID() }) };
	},
	async 'the chat model'(options) {
		const agent = await publishAgent(stage, ({ workflow, model }) => {
			connectRows(workflow, model, ['backup', 'OpenAI']);
			model.parameters.options = options;
		});
		return { ...agent, ask: () => agent.say('Hello?') };
	},
	async 'the endpoint'(options) {
		const edit = (node, workflow) => {
			connectRows(workflow, node, ['backup', 'OpenAI']);
			Object.assign(node.parameters, { options, path: randomUUID() });
		};
		const endpoint = await publishEndpoint(stage.n8n, stage.credentials, { edit });
		const path = `${endpoint.baseUrl.split('/webhook/')[1]}/chat/completions`;
		const body = { messages: [{ role: 'user', content: 'Hello?' }] };
		const headers = { authorization: `Bearer ${endpoint.keys.me}` };
		return { ...endpoint, ask: () => stage.n8n.callWebhook(path, body, { headers }) };
	},
};

for (const [way, publish] of Object.entries(WAYS_IN)) {
	test(`an outage of ${way} reaches Telegram, under its workflow's name`, async () => {
		const chain = await publish(stage.options);
		const { name } = await stage.n8n.rest('GET', `/workflows/${chain.id}`);
		for (const row of ['openai', 'openai2']) stage.practice[row].play('500');

		await chain.ask();

		const { url, body } = await nextMessage();
		assert.deepEqual([url, body.chat_id], ['/bot1:bot/sendMessage', '4711']);
		assert.ok(body.text.startsWith(`🔴 LLM chain "${name}" is down`), body.text);
		assert.ok(body.text.includes(`/workflow/${chain.id}/executions/`));
		assert.doesNotMatch(body.text, /[<>&]/, "Telegram's HTML mode would refuse it");
	});

	test(`a rehearsal of ${way} outlasts its execution, and leaves no trace in it`, async () => {
		const chain = await publish({ ...stage.options, rehearseEveryHours: 24 });
		const { promise: held, resolve: release } = Promise.withResolvers();
		stage.practice.openai.play(() => held);

		await chain.ask();
		const { status, runData } = await chain.lastExecution();
		release('401');

		assert.deepEqual([status, runData.OpenAI], ['success', undefined]);
		const { body } = await nextMessage();
		assert.match(body.text, /OpenAI .* needs action\.\n.*auth_failed.*\nIt failed a rehearsal/);
		assert.equal(stage.practice.openai.calls.length, 1);
	});
}

for (const typeVersion of [2.2, 3.1]) {
	test(`under AI Agent ${typeVersion}, a tool's run tells its owner who answered`, async () => {
		const { anthropic, openai2 } = stage.practice;
		const row = (name) => ({
			provider: 'openai2',
			model: { __rl: true, mode: 'id', value: name },
			options: { name },
		});
		const agent = await publishAgent(stage, (draft) => {
			draft.agent.typeVersion = typeVersion;
			draft.unplug(draft.tool);
			draft.plugIn('ai_tool', {
				name: 'Expert',
				type: `${CHAIN_NODE_TYPE}Tool`,
				typeVersion: 2,
				parameters: {
					prompt: 'Why?',
					openAiKeys: 2,
					providers: { values: ['alpha', 'beta'].map(row) },
				},
			});
		});
		anthropic.play({ toolCalls: [{ name: 'Expert', input: {} }] }, 'ok');
		openai2.play('500', 'ok');

		const { execution } = await agent.say('Ask the expert.');

		const notes = execution.runData.Expert[0].hints.map(({ message }) => message).join();
		assert.match(notes, /Answered by beta.*alpha failed \(server_error\)/);
		assert.doesNotMatch(JSON.stringify(anthropic.calls.at(-1).body), /alpha|server_error/);
	});
}
