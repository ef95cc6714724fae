// The rows of the panel: their models, their order and their names.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { Canvas } = require('./canvas');
const { NODE, addPracticeKey, openChain } = require('./chain');
const { eventually } = require('./eventually');
const { NodePanel } = require('./node-panel');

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

	test("a row lists its own provider's models, page by page, and searches all pages", async () => {
		const panel = await openChain(stage, { providers: ['anthropic', 'gemini'] });
		await panel.setModelMode(2, 'From list');
		await panel.modelInput(2).click();

		await panel.listedModel('gemini-practice-100').scrollIntoViewIfNeeded();
		await panel.listedModel('gemini-4-hydrogen').click();
		await eventually(() => panel.chain(), [CLAUDE, GPT, 'Gemini gemini-4-hydrogen']);

		await panel.setModelMode(0, 'From list');
		await panel.searchModels(0, 'OPUS');
		await panel.listedModel('claude-practice-1').waitFor({ state: 'hidden' });
		await panel.listedModel('claude-opus-5-6').click();
		await eventually(async () => (await panel.chain())[0], 'Anthropic claude-opus-5-6');
	});

	test('changing the provider of a row changes its list, and points out the old model', async () => {
		const panel = await openChain(stage, { providers: ['anthropic', 'openai'] });
		await panel.setModelMode(0, 'From list');
		await panel.modelInput(0).click();
		await panel.listedModel('claude-practice-1').click();

		await panel.choose(panel.field('provider').first(), 'OpenAI');
		await eventually(() => panel.chain(), ['OpenAI claude-practice-1', GPT, GEMINI]);
		const notice = panel.rows.first().getByText("This looks like another vendor's model");
		await notice.waitFor();
		await panel.modelInput(0).click();
		await panel.listedModel('gpt-6-sol').click();

		await eventually(() => panel.chain(), ['OpenAI gpt-6-sol', GPT, GEMINI]);
		await notice.waitFor({ state: 'hidden' });
	});

	test('a row without a key says why it has no list', async () => {
		const panel = await openChain(stage, { providers: ['anthropic'] });
		await panel.setModelMode(2, 'From list');
		await panel.searchModels(2, 'pro');

		const problem = await panel.rows.last().getByTestId('rlc-error-container').innerText();
		assert.match(problem, /No Gemini credential is selected/);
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

	test('a dragged row keeps its model, and the subtitle shows the new order', async () => {
		const panel = await openChain(stage);

		await panel.dragRow(1, 0);
		await panel.close();

		await stage.canvas.node(NODE).getByText('openai → anthropic → gemini').waitFor();
		await stage.canvas.openNode(NODE);
		await eventually(() => panel.chain(), [GPT, CLAUDE, GEMINI]);
	});

	for (const typeVersion of [1, 2]) {
		test(`on version ${typeVersion}, models from a list outlast adding and switching credentials`, async () => {
			const { n8n, practice, canvas } = stage;
			const wrong = { apiKey: 'a-wrong-key', baseUrl: practice.anthropic.baseUrl };
			await n8n.createCredential('llmChainAnthropicApi', wrong, 'A dead key');
			const panel = await openChain(stage, { providers: ['anthropic', 'gemini'], typeVersion });
			for (const [row, model] of [
				[0, 'claude-practice-1'],
				[2, 'gemini-4-hydrogen'],
			]) {
				await panel.setModelMode(row, 'From list');
				await panel.searchModels(row, model);
				await panel.listedModel(model).first().click();
			}
			// A model that was typed and not picked.
			await panel.setModelMode(1, 'From list');
			const chosen = ['Anthropic claude-practice-1', GPT, 'Gemini gemini-4-hydrogen'];
			await eventually(() => panel.chain(), chosen);

			for (const change of [
				() => addPracticeKey(panel, 'OpenAI Key', practice.openai),
				() => panel.chooseCredential('Anthropic Key', 'A dead key'),
				() => panel.chooseCredential('Anthropic Key', 'Practice anthropic'),
			]) {
				await change();
				// The editor would empty a model a moment after it has looked it up.
				await canvas.page.waitForTimeout(1500);
				assert.deepEqual(await panel.chain(), chosen);
			}
			await panel.close();
			const { parameters } = (await canvas.exported()).nodes.find(({ name }) => name === NODE);
			assert.deepEqual(
				parameters.providers.values.map(({ model }) => model.value),
				chosen.map((row) => row.split(' ')[1]),
			);
		});
	}

	test('models of an imported workflow outlast a change of credential, with or without a key', async () => {
		const values = ['anthropic', 'openai', 'gemini', 'anthropic'].map((provider, index) => ({
			provider,
			model: { __rl: true, mode: 'list', value: `unlisted-${index}` },
		}));
		const parameters = { providers: { values } };
		const panel = await openChain(stage, { providers: ['anthropic'], parameters });
		await eventually(async () => (await panel.chain()).length, 4);
		const before = await panel.chain();

		await addPracticeKey(panel, 'OpenAI Key', stage.practice.openai);
		await stage.canvas.page.waitForTimeout(2000);

		assert.deepEqual(await panel.chain(), before);
		assert.equal(before[3], 'Anthropic unlisted-3');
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
