// A newcomer's walk through n8n's own editor, in a real browser.

const assert = require('node:assert/strict');
const { readdirSync } = require('node:fs');
const { join } = require('node:path');
const { afterEach, test } = require('node:test');
const { NodeHelpers } = require('n8n-workflow');
const { startN8n } = require('../../scripts/n8n');
const { createPracticeCredentials } = require('../../scripts/n8n/sample');
const { PROVIDER_NAMES } = require('../../scripts/practice');
const { startBrowser } = require('./editor/browser');
const { testCallers } = require('./editor/callers');
const { Canvas } = require('./editor/canvas');
const { NODE, addPracticeKey, openChain } = require('./editor/chain');
const { testChat } = require('./editor/chat');
const { testConnectedRows } = require('./editor/connected');
const { eventually } = require('./editor/eventually');
const { NodePanel } = require('./editor/node-panel');
const { testRows } = require('./editor/rows');
const { testSavedNodes } = require('./editor/saved');
const { testTypedSettings } = require('./editor/typed');
const { useStage } = require('./support/stage');

const SAMPLES = join(__dirname, '..', '..', 'workflows');
const MODEL_NODE = 'LLM Fallback Chain Model';
const FIRST_SLOTS = ['Anthropic Key', 'OpenAI Key', 'Gemini Key'];

const stage = useStage(async () => {
	const n8n = await startN8n();
	// Tall enough for all three rows, since a row cannot be dragged to where it is not seen.
	const viewport = { width: 1400, height: 1600 };
	const browser = await startBrowser();
	return { n8n, browser, canvas: await Canvas.signIn(browser, n8n, { viewport }) };
});

// The editor attaches any credential that exists, unasked.
afterEach(async () => {
	await stage.canvas.page.goto('about:blank');
	for (const { id } of await stage.n8n.rest('GET', '/credentials')) {
		await stage.n8n.rest('DELETE', `/credentials/${id}`);
	}
});

test('a newcomer finds the node, adds one key and one row, types a prompt and gets an answer', async () => {
	const { canvas, practice } = stage;
	await canvas.openEmpty();
	await canvas.page.getByTestId('canvas-plus-button').click();
	await canvas.pick('Trigger manually');
	await canvas.addTo('When clicking ‘Execute workflow’');
	for (const word of ['failover', 'fallback']) {
		await canvas.search('');
		await eventually(async () => (await canvas.offeredNodes()).includes(NODE), false);
		await canvas.search(word);
		await eventually(
			async () => (await canvas.offeredNodes()).slice(0, 3).sort(),
			[NODE, `${NODE} Endpoint`, MODEL_NODE],
		);
	}
	await canvas.pick(NODE, 'Generate an answer');
	const panel = await NodePanel.whenOpen(canvas.page);

	await panel.type('prompt', 'Why keep a spare tyre?');
	await panel.run();
	await panel.error.getByText('"Providers" is empty. Add at least one row.').waitFor();
	await addPracticeKey(panel, 'OpenAI Key', practice.openai);
	await panel.addRow('OpenAI');
	await panel.pickModel(0, 'gpt-6-sol');
	await eventually(() => panel.chain(), ['OpenAI gpt-6-sol']);
	await panel.run();

	await panel.output.getByText('This is a practice answer from openai.').waitFor();
	assert.equal(practice.openai.calls[0].body.messages.at(-1).content, 'Why keep a spare tyre?');
});

test('the first view is short, and further slots appear only when they are asked for', async () => {
	const panel = await openChain(stage);
	await eventually(
		() => panel.labels(),
		[
			...[
				'Operation',
				'Input',
				'Prompt',
				'Output',
				...FIRST_SLOTS,
				'OpenAI-Compatible Keys',
				'Providers',
			],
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

test('an operation that calls no row shows nothing of Generate that was never set', async () => {
	const panel = await openChain(stage, { parameters: { operation: 'reset' } });

	await eventually(
		() => panel.labels(),
		[
			'Operation',
			'Row to Reset',
			...FIRST_SLOTS,
			'OpenAI-Compatible Keys',
			'Providers',
			'Store',
			'Slack Alerts',
			'Options',
		],
	);
});

test('the credential dialog says what is wrong, and closes once it is put right', async () => {
	const { baseUrl, apiKey } = stage.practice.anthropic;
	const panel = await openChain(stage);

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
		const plainPort = await pressTest({ baseUrl: right.baseUrl.replace('http:', 'https:') });
		assert.match(
			plainPort,
			/^Error: .*does not speak TLS on this port\. Try http:\/\/ in the address\.$/,
		);
		assert.match(
			await pressTest({ baseUrl: `${practice.url}/nowhere` }),
			/^Error: .*(address|404)/,
		);
	});
}

test('Generate has three labelled outputs, and another operation has one', async () => {
	const panel = await openChain(stage);
	await eventually(() => stage.canvas.outputsOf(NODE), ['Success', 'Stale', 'Degraded']);

	await panel.choose(panel.field('operation'), 'Get Status');

	await eventually(() => stage.canvas.outputsOf(NODE), ['']);
});

test('a hint points out an item that left by an output that leads nowhere', async () => {
	const panel = await openChain(stage, {
		providers: ['openai'],
		parameters: { prompt: 'Anyone there?' },
	});
	stage.practice.openai.play('401');

	await panel.run();

	const hint = await panel.output.getByText('not connected to anything').innerText();
	assert.match(hint, /1 item left by the Degraded output/);
	await panel.output.getByText('No credential is selected for: Anthropic, Gemini.').waitFor();
});

test('the icon has a light and a dark version', async () => {
	const { canvas } = stage;
	await (await openChain(stage)).close();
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

test("the chat model is offered at an AI Agent's model connector, and a connected row gives it an input", async () => {
	const { n8n, canvas } = stage;
	const type = '@n8n/n8n-nodes-langchain.agent';
	const agent = { name: 'Agent', type, typeVersion: 3.1, position: [0, 0], parameters: {} };
	await canvas.open(await n8n.createWorkflow({ nodes: [agent], connections: {} }));

	await canvas.addTo('Agent', 'ai_languageModel');
	await canvas.pick(MODEL_NODE, 'Add to workflow');

	const panel = await NodePanel.whenOpen(canvas.page);
	await panel.addRow('Connected Model 1');
	await panel.close();
	await eventually(() => canvas.modelInputsOf(MODEL_NODE), ['1']);
	const { connections } = await canvas.exported();
	assert.equal(connections[MODEL_NODE].ai_languageModel[0][0].node, 'Agent');
});

testRows(stage);
testTypedSettings(stage);
testConnectedRows(stage);
testCallers(stage);
testSavedNodes(stage);
testChat(stage);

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
