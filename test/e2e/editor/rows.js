// The rows of the panel: their models, their order and their names.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { CHAIN_NODE_TYPE } = require('../../../scripts/n8n/sample');
const { Canvas } = require('./canvas');
const { NODE, addPracticeKey, openChain } = require('./chain');
const { eventually } = require('./eventually');
const { NodePanel } = require('./node-panel');
const { byId } = require('../../support/rows');

const [CLAUDE, GPT, GEMINI] = [
	'Anthropic claude-haiku-5-5',
	'OpenAI gpt-6-luna',
	'Gemini gemini-3.5-flash-lite',
];

function testRows(stage) {
	test('a second key leaves every row its model, and takes over when the first fails', async () => {
		const panel = await openChain(stage, {
			providers: ['anthropic'],
			parameters: { prompt: 'Hello?' },
		});
		stage.practice.anthropic.play('529');

		await addPracticeKey(panel, 'OpenAI Key', stage.practice.openai);
		await panel.run();

		await panel.output.getByText('This is a practice answer from openai.').waitFor();
		assert.deepEqual(await panel.chain(), [CLAUDE, GPT, GEMINI]);
	});

	test("a row lists all pages of its provider's models, and a dragged row keeps its own", async () => {
		const panel = await openChain(stage, { providers: ['anthropic', 'gemini'] });
		await panel.pickModel(2, 'gemini-4-hydrogen');
		await panel.pickModel(0, 'claude-opus-5-6');
		const [claude, gemini] = ['Anthropic claude-opus-5-6', 'Gemini gemini-4-hydrogen'];
		await eventually(() => panel.chain(), [claude, GPT, gemini]);

		await panel.dragToTop('Gemini');
		await eventually(() => panel.chain(), [gemini, claude, GPT]);
		await panel.close();

		await stage.canvas.node(NODE).getByText('gemini → anthropic → openai').waitFor();
		await stage.canvas.openNode(NODE);
		await eventually(() => panel.chain(), [gemini, claude, GPT]);
	});

	test('changing the provider of a row changes its list, and points out the old model', async () => {
		const panel = await openChain(stage, { providers: ['anthropic', 'openai'] });
		const notice = panel.rows.first().getByText("This looks like another vendor's model");

		await panel.choose(panel.field('provider').first(), 'OpenAI');
		await notice.waitFor();
		await panel.pickModel(0, 'gpt-6-sol');

		await eventually(() => panel.chain(), ['OpenAI gpt-6-sol', GPT, GEMINI]);
		await notice.waitFor({ state: 'hidden' });
	});

	const offered = async (panel, select) => {
		await select.click();
		const options = panel.page.locator('[role=option]:visible');
		await options.first().waitFor();
		const labels = await options.allInnerTexts();
		await select.click();
		await options.first().waitFor({ state: 'hidden' });
		return labels.join('\n');
	};

	for (const [kind, type, prompt] of [
		['node', CHAIN_NODE_TYPE, '={{ $json.yetToCome }}'],
		['tool', `${CHAIN_NODE_TYPE}Tool`, "={{ $fromAI('Prompt') }}"],
	]) {
		test(`on a ${kind} whose prompt has no value yet, the list follows the provider too`, async () => {
			const parameters = { prompt };
			const panel = await openChain(stage, {
				providers: ['anthropic', 'gemini'],
				parameters,
				type,
			});
			await eventually(() => panel.value('listedModel', panel.rows.first()), 'Type an ID');

			await panel.choose(panel.field('provider').first(), 'Gemini');
			await panel.pickModel(0, 'gemini-4-hydrogen');

			assert.doesNotMatch(await offered(panel, panel.field('listedModel').first()), /claude/);
			const providers = await offered(panel, panel.field('provider').first());
			assert.equal(providers.includes('Connected Model'), kind === 'node');
		});
	}

	test('a change of model shows in Preferred Provider at once, and costs no answer', async () => {
		const values = ['big', 'small'].map((id) => ({ provider: 'openai', model: byId(id) }));
		const options = { preferredProvider: 'openai/small' };
		const parameters = { prompt: 'Hello?', providers: { values }, options };
		const panel = await openChain(stage, { providers: ['openai'], parameters });
		await eventually(() => panel.value('preferredProvider'), 'openai/small');

		await panel.modelInput(1).fill('tiny');

		await eventually(
			() => panel.value('preferredProvider'),
			'openai/small (no row has this model now; choose again)',
		);
		await panel.run();
		await panel.output.getByText('This is a practice answer from openai.').waitFor();
		await panel.hints.getByText('"Preferred Provider" in Options names "openai/small"').waitFor();
	});

	test('a row without a key says why it has no list', async () => {
		const panel = await openChain(stage, { providers: ['anthropic'] });

		await eventually(
			() => panel.field('listedModel').last().locator('input').inputValue(),
			'Type an ID',
		);
		await panel.field('listedModel').last().click();

		await stage.canvas.page.getByText('No Gemini credential is selected').waitFor();
	});

	test('a model that no list has can be typed', async () => {
		const panel = await openChain(stage, {
			providers: ['anthropic'],
			parameters: { prompt: 'Hello?' },
		});
		await panel.modelInput(0).fill('claude-of-tomorrow');
		await panel.run();

		await panel.output.getByText('This is a practice answer from anthropic.').waitFor();
		assert.equal(stage.practice.anthropic.calls[0].body.model, 'claude-of-tomorrow');
	});

	/** Adds one credential and switches another twice, and resolves to the rows as they are stored. */
	async function changeCredentials(panel) {
		const { practice, canvas } = stage;
		await addPracticeKey(panel, 'OpenAI Key', practice.openai);
		for (const name of ['A dead key', 'Practice anthropic']) {
			await panel.chooseCredential('Anthropic Key', name);
			// The editor would empty a model a moment after it has looked it up.
			await canvas.page.waitForTimeout(1500);
		}
		const shown = await panel.chain();
		await panel.close();
		const { parameters } = (await canvas.exported()).nodes.find(({ name }) => name === NODE);
		return {
			shown,
			stored: parameters.providers.values.map((row) => row.listedModel ?? row.model.value),
		};
	}

	const addDeadKey = () =>
		stage.n8n.createCredential(
			'llmChainAnthropicApi',
			{ apiKey: 'a-wrong-key', baseUrl: stage.practice.anthropic.baseUrl },
			'A dead key',
		);

	test('picked and typed models outlast adding and switching credentials', async () => {
		await addDeadKey();
		const panel = await openChain(stage, { providers: ['anthropic', 'gemini'] });
		await panel.pickModel(0, 'claude-practice-1');
		await panel.pickModel(2, 'gemini-4-hydrogen');

		assert.deepEqual(await changeCredentials(panel), {
			shown: ['Anthropic claude-practice-1', GPT, 'Gemini gemini-4-hydrogen'],
			stored: ['claude-practice-1', 'gpt-6-luna', 'gemini-4-hydrogen'],
		});
	});

	test('models in the From List mode stay stored', async () => {
		await addDeadKey();
		const values = ['anthropic', 'openai', 'gemini'].map((provider) => ({
			provider,
			model: { __rl: true, mode: 'list', value: 'unlisted' },
		}));
		const parameters = { providers: { values } };
		const panel = await openChain(stage, { providers: ['anthropic'], parameters });
		await panel.searchModels(0, 'OPUS');
		await panel.listedModel('claude-opus-5-6').click();

		const { stored } = await changeCredentials(panel);

		assert.deepEqual(stored, ['claude-opus-5-6', 'unlisted', 'unlisted']);
	});

	test('deleted rows stay deleted, and nothing is called', async () => {
		const panel = await openChain(stage, {
			providers: ['anthropic'],
			parameters: { prompt: 'Hello?' },
		});
		for (const left of [2, 1, 0]) {
			await panel.deleteRow(0);
			await eventually(() => panel.rows.count(), left);
		}

		await panel.run();

		await panel.error.getByText('"Providers" is empty.').waitFor();
		assert.deepEqual(stage.practice.anthropic.calls, []);
		await stage.canvas.page.reload();
		assert.deepEqual(await (await NodePanel.whenOpen(stage.canvas.page)).chain(), []);
	});

	test('rows are offered by the names that the subtitle shows', async () => {
		const row = (value, options) => ({
			provider: 'openai',
			model: { __rl: true, mode: 'id', value },
			options,
		});
		const providers = { values: [row('big', {}), row('small', { name: 'cheap' })] };
		const options = { preferredProvider: '', simulateFailure: [] };
		const parameters = { prompt: 'Hello?', providers, options };
		const panel = await openChain(stage, { providers: ['openai'], parameters });

		await panel.choose(panel.field('preferredProvider'), 'cheap');
		await panel.choose(panel.field('simulateFailure'), 'cheap');
		await stage.canvas.page.keyboard.press('Escape');
		await panel.field('prompt').click();
		await panel.run();

		await panel.output.getByText('This is a drill').first().waitFor();
		assert.deepEqual(
			stage.practice.openai.calls.map(({ body }) => body.model),
			['big'],
		);
		await panel.close();
		await stage.canvas.node(NODE).getByText('openai/big → cheap').waitFor();
	});

	test('an error names the row and the field as the panel does', async () => {
		const model = { __rl: true, mode: 'id', value: 'm' };
		const values = [
			{ provider: 'gemini', model },
			{ provider: 'openai', model, options: { extraBody: "{'a': 1}" } },
		];
		const panel = await openChain(stage, {
			parameters: { prompt: 'Hello?', providers: { values } },
		});

		await panel.run();

		await panel.error
			.getByText('"Extra Body" in the Row Options of row 2 (OpenAI) is not valid JSON')
			.waitFor();
	});

	test('a mistake in a JSON Schema is told in plain words, with the labels of the panel', async () => {
		const validation = { jsonSchema: '{"city": "Paris"}' };
		const parameters = { prompt: 'Hello?', validation };
		const panel = await openChain(stage, { providers: ['openai'], parameters });

		await panel.run();

		await panel.error.getByText(/^"JSON Schema" in Validation .* or use "JSON Example"/).waitFor();
	});

	test('where the editor folds rows up, each is one line with its name and model', async () => {
		const page = await stage.browser.newPage({
			baseURL: stage.n8n.url,
			viewport: { width: 1400, height: 1200 },
		});
		await page.addInitScript(
			`localStorage.N8N_EXPERIMENT_OVERRIDES = '{"048_collection_overhaul": "variant"}'`,
		);
		const canvas = await Canvas.signIn({ newPage: () => page }, stage.n8n);

		await openChain({ ...stage, canvas });

		await page.getByText('openai: gpt-6-luna').waitFor();
		await page.close();
	});
}

module.exports = { testRows };
