// A newcomer's walk through n8n's own editor, in a real browser.

const assert = require('node:assert/strict');
const { readdirSync } = require('node:fs');
const { join } = require('node:path');
const { afterEach, test } = require('node:test');
const { NodeHelpers } = require('n8n-workflow');
const { startN8n } = require('../../scripts/n8n');
const { CHAIN_NODE_TYPE, createPracticeCredentials } = require('../../scripts/n8n/sample');
const { PROVIDER_NAMES } = require('../../scripts/practice');
const { startBrowser } = require('./editor/browser');
const { Canvas } = require('./editor/canvas');
const { eventually } = require('./editor/eventually');
const { NodePanel } = require('./editor/node-panel');
const { useStage } = require('./support/stage');

const SAMPLES = join(__dirname, '..', '..', 'workflows');
const NODE = 'LLM Fallback Chain';
const MODEL_NODE = 'LLM Fallback Chain Model';
const [CLAUDE, GPT, GEMINI] = [
	'Anthropic claude-haiku-5-5',
	'OpenAI gpt-6-luna',
	'Gemini gemini-3.5-flash-lite',
];
const FIRST_SLOTS = ['Anthropic Key', 'OpenAI Key', 'Gemini Key'];

const stage = useStage(async () => {
	const n8n = await startN8n();
	// Tall enough for all three rows, since a row cannot be dragged to where it is not seen.
	const viewport = { width: 1400, height: 1600 };
	return { n8n, canvas: await Canvas.signIn(await startBrowser(), n8n, { viewport }) };
});

// The editor attaches any credential that exists, unasked.
afterEach(async () => {
	await stage.canvas.page.goto('about:blank');
	for (const { id } of await stage.n8n.rest('GET', '/credentials')) {
		await stage.n8n.rest('DELETE', `/credentials/${id}`);
	}
});

/** Opens a workflow of a manual trigger and the node, which has the practice keys of `providers`. */
async function openChain({ providers = [], parameters = {} } = {}) {
	const { n8n, practice, canvas } = stage;
	const credentials = await createPracticeCredentials(n8n, practice, { providers });
	const nodes = [
		{ name: 'Start', type: 'n8n-nodes-base.manualTrigger', position: [0, 0], parameters: {} },
		{ name: NODE, type: CHAIN_NODE_TYPE, position: [240, 0], parameters },
	].map((node) => ({ ...node, typeVersion: 1 }));
	const connections = { Start: { main: [[{ node: NODE, type: 'main', index: 0 }]] } };
	const keys = providers.map((provider) => credentials[provider]);
	await canvas.open(await n8n.createWorkflow({ nodes, connections }, keys));
	return canvas.openNode(NODE);
}

async function addPracticeKey(panel, slot, { baseUrl, apiKey }) {
	const dialog = await panel.addCredential(slot, { baseUrl, apiKey });
	await dialog.waitFor({ state: 'hidden' });
}

test('a newcomer finds the node, adds one key, types a prompt and gets an answer', async () => {
	const { canvas, practice } = stage;
	await canvas.openEmpty();
	await canvas.page.getByTestId('canvas-plus-button').click();
	await canvas.pick('Trigger manually');
	await canvas.addTo('When clicking ‘Execute workflow’');
	for (const word of ['failover', 'fallback']) {
		await canvas.search('');
		await eventually(async () => (await canvas.offeredNodes()).includes(NODE), false);
		await canvas.search(word);
		await eventually(async () => (await canvas.offeredNodes()).slice(0, 2), [NODE, MODEL_NODE]);
	}
	await canvas.pick(NODE, 'Generate an answer');
	const panel = await NodePanel.whenOpen(canvas.page);

	await panel.type('prompt', 'Why keep a spare tyre?');
	await addPracticeKey(panel, 'OpenAI Key', practice.openai);
	await panel.run();

	await panel.output.getByText('This is a practice answer from openai.').waitFor();
	await panel.output.getByText('No credential is selected for: Anthropic, Gemini.').waitFor();
	assert.equal(practice.openai.calls[0].body.messages.at(-1).content, 'Why keep a spare tyre?');
});

test('the first view is short, and further slots appear only when they are asked for', async () => {
	const panel = await openChain();
	await eventually(
		() => panel.labels(),
		[
			...['Operation', 'Input', 'Prompt', ...FIRST_SLOTS, 'OpenAI-Compatible Keys', 'Providers'],
			...['Store', 'Slack Alerts', 'Validation', 'Options'],
		],
	);

	const slots = [...FIRST_SLOTS];
	async function expectNewSlot(slot) {
		slots.push(slot);
		await eventually(() => panel.slots(), slots);
	}
	for (const count of ['2', '3', '4']) {
		await panel.type('openAiKeys', count);
		await expectNewSlot(`OpenAI-Compatible ${count} Key`);
	}
	await panel.choose(panel.field('store'), 'Postgres');
	await expectNewSlot('Postgres');
	await panel.field('slackAlerts').locator('.el-switch').click();
	await expectNewSlot('Slack');
});

test('a second key leaves every row its model, and takes over when the first fails', async () => {
	const panel = await openChain({ providers: ['anthropic'], parameters: { prompt: 'Hello?' } });
	stage.practice.anthropic.play('529');

	await addPracticeKey(panel, 'OpenAI Key', stage.practice.openai);
	await panel.run();

	await panel.output.getByText('This is a practice answer from openai.').waitFor();
	assert.deepEqual(await panel.chain(), [CLAUDE, GPT, GEMINI]);
});

test('the credential dialog says what is wrong, and closes once it is put right', async () => {
	const { baseUrl, apiKey } = stage.practice.anthropic;
	const panel = await openChain();

	const dialog = await panel.addCredential('Anthropic Key', { baseUrl, apiKey: 'a-wrong-key' });
	await dialog.getByText('More details').click();
	await dialog.getByText(/127\.0\.0\.1:\d+ refused the API key\./).waitFor();

	await panel.saveCredential({ apiKey });
	await eventually(() => dialog.isVisible(), false);
});

for (const name of [...PROVIDER_NAMES, 'slack']) {
	test(`the ${name} credential's test tells a wrong key from a wrong address`, async () => {
		const { n8n, practice } = stage;
		const secret = name === 'slack' ? 'accessToken' : 'apiKey';
		const right = { baseUrl: practice[name].baseUrl, [secret]: practice[name][secret] };
		const created = await createPracticeCredentials(n8n, practice, { providers: PROVIDER_NAMES });
		async function pressTest(changes) {
			const credentials = { ...created[name], data: { ...right, ...changes } };
			const { status, message } = await n8n.rest('POST', '/credentials/test', { credentials });
			return `${status}: ${message}`;
		}

		assert.match(await pressTest(), /^OK/);
		assert.match(await pressTest({ [secret]: 'a-wrong-key' }), /^Error: .*refused/);
		assert.match(
			await pressTest({ baseUrl: `${practice.url}/nowhere` }),
			/^Error: .*(address|404)/,
		);
	});
}

test("a row lists its own provider's models, page by page, and searches all pages", async () => {
	const panel = await openChain({ providers: ['anthropic', 'gemini'] });
	await panel.setModelMode(2, 'From list');
	await panel.modelInput(2).click();

	await panel.listedModel('gemini-practice-100').scrollIntoViewIfNeeded();
	await panel.listedModel('gemini-4-hydrogen').click();
	await eventually(() => panel.chain(), [CLAUDE, GPT, 'Gemini gemini-4-hydrogen']);

	await panel.setModelMode(0, 'From list');
	await panel.modelInput(0).click();
	await panel.rows.first().getByTestId('rlc-search').fill('OPUS');
	await panel.listedModel('claude-practice-1').waitFor({ state: 'hidden' });
	await panel.listedModel('claude-opus-5-6').click();
	await eventually(async () => (await panel.chain())[0], 'Anthropic claude-opus-5-6');
});

test('changing the provider of a row changes its list', async () => {
	const panel = await openChain({ providers: ['anthropic', 'openai'] });
	await panel.setModelMode(0, 'From list');
	await panel.modelInput(0).click();
	await panel.listedModel('claude-practice-1').click();

	await panel.choose(panel.field('provider').first(), 'OpenAI');
	await eventually(() => panel.chain(), ['OpenAI claude-practice-1', GPT, GEMINI]);
	await panel.modelInput(0).click();
	await panel.listedModel('gpt-6-sol').click();

	await eventually(() => panel.chain(), ['OpenAI gpt-6-sol', GPT, GEMINI]);
});

test('a row without a key says why it has no list', async () => {
	const panel = await openChain({ providers: ['anthropic'] });
	await panel.setModelMode(2, 'From list');
	await panel.modelInput(2).click();

	const problem = await panel.rows.last().getByTestId('rlc-error-container').innerText();
	assert.match(problem, /No Gemini credential is selected/);
});

test('a model that no list has can be typed', async () => {
	const panel = await openChain({ providers: ['anthropic'], parameters: { prompt: 'Hello?' } });
	await panel.modelInput(0).fill('claude-of-tomorrow');
	await panel.run();

	await panel.output.getByText('This is a practice answer from anthropic.').waitFor();
	assert.equal(stage.practice.anthropic.calls[0].body.model, 'claude-of-tomorrow');
});

test('a dragged row keeps its model, and the subtitle shows the new order', async () => {
	const panel = await openChain();

	await panel.dragRow(1, 0);
	await panel.close();

	await stage.canvas.node(NODE).getByText('openai → anthropic → gemini').waitFor();
	await stage.canvas.openNode(NODE);
	await eventually(() => panel.chain(), [GPT, CLAUDE, GEMINI]);
});

test('Generate has three labelled outputs, and another operation has one', async () => {
	const panel = await openChain();
	await eventually(() => stage.canvas.outputsOf(NODE), ['Success', 'Stale', 'Degraded']);

	await panel.choose(panel.field('operation'), 'Get Status');

	await eventually(() => stage.canvas.outputsOf(NODE), ['']);
});

test('a hint points out an item that left by an output that leads nowhere', async () => {
	const panel = await openChain({ providers: ['openai'], parameters: { prompt: 'Anyone there?' } });
	stage.practice.openai.play('401');

	await panel.run();

	const hint = await panel.output.getByText('not connected to anything').innerText();
	assert.match(hint, /1 item left by the Degraded output/);
});

test('the icon has a light and a dark version', async () => {
	const { canvas } = stage;
	await (await openChain()).close();
	const shownIcon = () =>
		canvas
			.node(NODE)
			.locator('img')
			.evaluate(({ naturalWidth, src }) => naturalWidth > 0 && src.split('/').at(-1));

	await canvas.page.emulateMedia({ colorScheme: 'dark' });
	await eventually(shownIcon, 'chain.dark.svg');
	await canvas.page.emulateMedia({ colorScheme: 'light' });
	await eventually(shownIcon, 'chain.svg');
});

test("the chat model is offered at an AI Agent's model connector", async () => {
	const { n8n, canvas } = stage;
	const type = '@n8n/n8n-nodes-langchain.agent';
	const agent = { name: 'Agent', type, typeVersion: 3.1, position: [0, 0], parameters: {} };
	await canvas.open(await n8n.createWorkflow({ nodes: [agent], connections: {} }));

	await canvas.addTo('Agent', 'ai_languageModel');
	await canvas.pick(MODEL_NODE, 'Add to workflow');

	const panel = await NodePanel.whenOpen(canvas.page);
	await eventually(() => panel.chain(), [CLAUDE, GPT, GEMINI]);
	await panel.close();
	const { connections } = await canvas.exported();
	assert.equal(connections[MODEL_NODE].ai_languageModel[0][0].node, 'Agent');
});

/** The parts of `whole` that `shape` has too. */
function cutTo(shape, whole) {
	if (typeof shape !== 'object' || shape === null) return whole;
	if (Array.isArray(shape)) return shape.map((item, index) => cutTo(item, whole?.[index]));
	return Object.fromEntries(
		Object.keys(shape).map((key) => [key, cutTo(shape[key], whole?.[key])]),
	);
}

/** An export leaves out each value that equals its default. */
async function parametersWithDefaults(node) {
	const type = (await stage.n8n.nodeTypes()).find(
		({ name, version }) => name === node.type && [version].flat().includes(node.typeVersion),
	);
	assert.ok(type, `n8n does not know ${node.type} ${node.typeVersion}`);
	return NodeHelpers.getNodeParameters(type.properties, node.parameters, true, false, node, type);
}

for (const file of readdirSync(SAMPLES)) {
	test(`${file} imports with every node, parameter and connection`, async () => {
		const sample = require(join(SAMPLES, file));
		await stage.canvas.openEmpty();

		await stage.canvas.importFile(join(SAMPLES, file));

		await eventually(() => stage.canvas.drawnNodes().count(), sample.nodes.length);
		const imported = await stage.canvas.exported();
		for (const { name, parameters } of sample.nodes) {
			const kept = await parametersWithDefaults(imported.nodes.find((node) => node.name === name));
			assert.deepEqual(cutTo(parameters, kept), parameters);
		}
		assert.deepEqual(imported.connections, sample.connections);
	});
}
