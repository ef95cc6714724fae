// In real n8n, an item does not vanish, reach the wrong person, or go out under another's key.

const assert = require('node:assert/strict');
const { randomUUID } = require('node:crypto');
const { test } = require('node:test');
const { startN8n } = require('../../scripts/n8n');
const { CHAIN_NODE_TYPE, createPracticeCredentials } = require('../../scripts/n8n/sample');
const { waitFor } = require('../../scripts/system/wait');
const ENDPOINT_SAMPLE = require('../../workflows/endpoint.json');
const { startBrowser } = require('./editor/browser');
const { Canvas } = require('./editor/canvas');
const { AI_NODES, NAMES, publishSampleAgent, readStream } = require('./support/agent');
const { useStage } = require('./support/stage');

const stage = useStage(async ({ practice }) => {
	const n8n = await startN8n();
	return { n8n, credentials: await createPracticeCredentials(n8n, practice) };
});

const node = (name, type, typeVersion, parameters = {}) => ({
	name,
	type: type.includes('.') ? type : `n8n-nodes-base.${type}`,
	typeVersion,
	parameters,
	position: [0, 0],
});
const to = (name, type = 'main') => ({ [type]: [[{ node: name, type, index: 0 }]] });
const providers = {
	values: [{ provider: 'anthropic', model: { __rl: true, mode: 'id', value: 'a-model' } }],
};
const chain = (prompt = '={{ $json.text }}') =>
	node('Chain', CHAIN_NODE_TYPE, 2, { prompt, providers });
const next = () => node('Next', 'noOp', 1);

/** Nodes in a row, each on the first output of the one before. */
const inRow = (...nodes) => ({
	nodes: nodes.map((one, index) => ({ ...one, position: [index * 250, 0] })),
	connections: Object.fromEntries(
		nodes.slice(1).map(({ name }, index) => [nodes[index].name, to(name)]),
	),
});

const webhook = (responseMode = 'lastNode') => ({
	...node('Webhook', 'webhook', 2.1, { httpMethod: 'POST', path: randomUUID(), responseMode }),
	webhookId: randomUUID(),
});
const batchOf = (...nodes) =>
	inRow(webhook(), node('Rows', 'splitOut', 1, { fieldToSplitOut: 'body.rows' }), ...nodes);

async function run(workflow, rows, credential = stage.credentials.anthropic) {
	const published = await stage.n8n.publish(workflow, [credential]);
	await published.call({ rows });
	return published.lastExecution();
}

const TEXTS = [{ text: 'One' }, { text: 'Two' }, { text: 'Three' }];

test('with only Success wired, a lost item fails the execution and runs the error workflow', async () => {
	const { n8n, practice } = stage;
	const alarm = await n8n.publish(inRow(node('Failed', 'errorTrigger', 1), next()));
	practice.anthropic.play('ok', 'too-long');

	const workflow = { ...batchOf(chain(), next()), settings: { errorWorkflow: alarm.id } };
	const { status } = await run(workflow, TEXTS);

	assert.deepEqual([status, practice.anthropic.calls.length], ['error', 2]);
	const [{ json }] = (await alarm.lastExecution()).runData.Next[0].data.main[0];
	assert.match(json.execution.error.message, /^Item 2 got no answer.*Degraded/);
});

test('under "continue using error output" the item takes that output, with its columns', async () => {
	stage.practice.anthropic.play('ok', 'too-long', 'ok');

	const workflow = batchOf({ ...chain(), onError: 'continueErrorOutput' }, next());
	const { main } = (await run(workflow, TEXTS)).runData.Chain[0].data;

	assert.deepEqual(
		main.map(({ length }) => length),
		[2, 0, 0, 1],
	);
	assert.equal(main[3][0].json.text, 'Two');
	assert.match(main[3][0].json.error, /Degraded output leads nowhere/);
});

test('as the last node of a sub-workflow, it fails the caller too', async () => {
	const trigger = node('Called', 'executeWorkflowTrigger', 1.1, { inputSource: 'passthrough' });
	const { id } = await stage.n8n.publish(inRow(trigger, chain()), [stage.credentials.anthropic]);
	stage.practice.anthropic.play('ok', 'too-long');

	const call = node('Call', 'executeWorkflow', 1, { workflowId: id });
	const { error } = await run(batchOf(call), TEXTS);

	assert.match(error.message, /Degraded output leads nowhere/);
});

test('the editor shows the cause and the remedy', async () => {
	const { n8n, practice, credentials } = stage;
	practice.anthropic.play('401');
	const workflow = inRow(node('Start', 'manualTrigger', 1), chain('Hello'), next());
	const saved = await n8n.createWorkflow(workflow, [credentials.anthropic]);
	const canvas = await Canvas.signIn(await startBrowser(), n8n);

	await canvas.open(saved);
	await canvas.page.getByTestId('execute-workflow-button').click();
	await canvas.page.getByText('leads nowhere').first().waitFor();
	await canvas.openNode('Chain');

	const shown = await canvas.page.getByTestId('node-error-description').first().innerText();
	assert.match(shown, /anthropic: .*key.*Connect the Degraded output/s);
	await canvas.page.close();
});

const withModel = (workflow) => ({
	nodes: [
		...workflow.nodes,
		node('Model', CHAIN_NODE_TYPE.replace('llmF', 'lmChatF'), 2, { providers }),
	],
	connections: { ...workflow.connections, Model: to('Ask', 'ai_languageModel') },
});
const basicChain = () =>
	node('Ask', `${AI_NODES}.chainLlm`, 1.7, { promptType: 'define', text: '={{ $json.text }}' });

test('a chain with no credential is a settings error on all three nodes', async () => {
	const message = /has no row with a credential/;
	for (const workflow of [batchOf(chain()), withModel(batchOf(basicChain()))]) {
		const { error } = await run(workflow, TEXTS, stage.credentials.slack);
		assert.match(`${error.message} ${error.description}`, message);
	}

	const keys = await stage.n8n.createCredential('llmChainEndpointApi', {
		keys: `me:${randomUUID()}`,
	});
	const { id } = await stage.n8n.publish(ENDPOINT_SAMPLE, [keys]);
	const publication = () => stage.n8n.rest('GET', `/workflows/${id}/publication-status`);
	await waitFor('the objection', async () => message.test(JSON.stringify(await publication())));
});

function credentialWithExpression() {
	const data = { apiKey: '={{ $json.key }}', baseUrl: stage.practice.anthropic.baseUrl };
	return stage.n8n.createCredential(stage.credentials.anthropic.type, data);
}
const withKeys = (...keys) => keys.map((key, index) => ({ ...TEXTS[index], key }));
const sentKeys = () => stage.practice.anthropic.calls.map(({ headers }) => headers['x-api-key']);
const OTHER_KEY = 'practice-other-key-0000';

test('each item goes out under its own key', async () => {
	const keys = [stage.practice.anthropic.apiKey, OTHER_KEY];
	await run(batchOf(chain()), withKeys(...keys), await credentialWithExpression());
	assert.deepEqual(sentKeys(), keys);
});

test('the chat model refuses a batch whose keys differ, and serves it in a loop', async () => {
	const { apiKey } = stage.practice.anthropic;
	const credential = await credentialWithExpression();

	const { error } = await run(
		withModel(batchOf(basicChain())),
		withKeys(apiKey, OTHER_KEY),
		credential,
	);
	assert.match(error.message, /differs from item to item.*Loop Over Items/);
	assert.deepEqual(sentKeys(), []);

	const looped = withModel(
		batchOf(node('Loop', 'splitInBatches', 3, { batchSize: 1 }), basicChain()),
	);
	looped.connections.Loop.main.unshift([]);
	looped.connections.Ask = to('Loop');
	await run(looped, withKeys(apiKey, OTHER_KEY), credential);
	assert.deepEqual(sentKeys(), [apiKey, OTHER_KEY]);

	const alike = await run(withModel(batchOf(basicChain())), withKeys(apiKey, apiKey), credential);
	assert.equal(alike.status, 'success');
});

test("the visitor reads the agent's reply, and not the rating before it", async () => {
	stage.practice.anthropic.play({ text: 'A rude visitor.' }, { text: 'How can I help?' });
	const chat = await publishSampleAgent(stage, ({ workflow }) => {
		const rating = chain('=Rate: {{ $json.chatInput }}');
		rating.parameters.outputMode = 'merge';
		workflow.nodes.push(rating);
		Object.assign(workflow.connections, { [NAMES.trigger]: to('Chain'), Chain: to(NAMES.agent) });
	});

	const { shown, execution } = await chat.say('Oi!');

	assert.equal(shown, 'How can I help?');
	assert.equal(execution.runData.Chain[0].data.main[0][0].json.output, 'A rude visitor.');
});

test('of two main nodes in a row, the visitor reads the second', async () => {
	stage.practice.anthropic.play({ text: 'A draft.' }, { text: 'The reply.' });
	const second = { ...chain('=Polish: {{ $json.output }}'), name: 'Second' };
	const workflow = inRow(webhook('streaming'), chain('Draft it.'), second);
	const published = await stage.n8n.publish(workflow, [stage.credentials.anthropic]);

	assert.equal(readStream((await published.call({})).text).shown, 'The reply.');
});
