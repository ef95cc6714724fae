// The editor keeps what was typed.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { NODE, openChain } = require('./chain');
const { eventually } = require('./eventually');
const { byId } = require('../../support/rows');

function testTypedSettings(stage) {
	async function storedBy(panel) {
		await panel.close();
		return stage.canvas.exportedParameters(NODE);
	}

	test("a row's options stay with it, and in view, when rows are dragged and deleted", async () => {
		const values = [
			{ provider: 'anthropic', model: byId('a') },
			{ provider: 'gemini', model: byId('b'), options: { weight: 3 } },
			{ provider: 'openai', model: byId('c'), options: { dailyBudgetUsd: 5 } },
		];
		const panel = await openChain(stage, { parameters: { providers: { values } } });

		await panel.dragToTop('OpenAI');
		await eventually(() => panel.chain(), ['OpenAI c 5', 'Anthropic a', 'Gemini b 3']);
		await panel.deleteRow(1);
		await eventually(() => panel.chain(), ['OpenAI c 5', 'Gemini b 3']);

		assert.deepEqual(
			(await storedBy(panel)).providers.values.map(({ options }) => options),
			[{ dailyBudgetUsd: 5 }, { weight: 3 }],
		);
	});

	test('0 and -1 stay as typed, and set no limit', async () => {
		const typed = { timeoutSeconds: 0, totalTimeoutSeconds: -1, maxTokens: -1 };
		const options = { timeoutSeconds: 9, totalTimeoutSeconds: 9, maxTokens: 9 };
		const parameters = { prompt: 'Hello?', options };
		const panel = await openChain(stage, { providers: ['openai'], parameters });
		stage.practice.openai.play({ text: 'Worth the wait.', delayMs: 1500 });

		for (const [name, value] of Object.entries(typed)) await panel.type(name, String(value));
		await panel.run();

		await panel.output.getByText('Worth the wait.').waitFor();
		assert.doesNotMatch(JSON.stringify(stage.practice.openai.calls[0].body), /max_/);
		assert.deepEqual((await storedBy(panel)).options, typed);
	});

	test('a number that cannot be meant stays as typed, and the error names it', async () => {
		const parameters = { prompt: 'Hello?', options: { temperature: 1 } };
		const panel = await openChain(stage, { providers: ['openai'], parameters });

		await panel.type('temperature', '70');
		await panel.run();

		await panel.error
			.getByText('"Temperature" in Options must be a number from 0 to 2, but is 70.')
			.waitFor();
	});

	test('the Slack channel outlasts turning the alerts off and on', async () => {
		const panel = await openChain(stage, { parameters: { slackAlerts: true } });
		await panel.type('slackChannel', '#on-call');

		for (const isOn of [false, true]) {
			await panel.field('slackAlerts').locator('.el-switch').click();
			await eventually(async () => (await panel.slots()).includes('Slack'), isOn);
			await panel.page
				.getByText(isOn ? 'The Slack credential is above' : 'Kept, but not')
				.waitFor();
		}

		assert.equal((await storedBy(panel)).slackChannel, '#on-call');
	});

	test("Generate's settings outlast the other operations, which do not use them", async () => {
		const parameters = {
			prompt: '={{ $json.yetToCome }}',
			outputMode: 'merge',
			validation: { requiredKeywords: 'tyre' },
			options: { systemPrompt: 'Be brief.', simulateFailure: ['anthropic'], temperature: 0.5 },
		};
		const panel = await openChain(stage, { providers: ['anthropic'], parameters });

		await panel.choose(panel.field('operation'), 'Test');
		await panel.page.getByText('for Generate is kept').waitFor();
		await panel.run();
		await panel.output.getByText('The row answered.').waitFor();
		await panel.choose(panel.field('operation'), 'Get Status');
		await panel.field('periodHours').waitFor();
		await panel.choose(panel.field('operation'), 'Generate');
		await panel.field('prompt').waitFor();

		const [{ body }] = stage.practice.anthropic.calls;
		assert.deepEqual([body.system, body.temperature], [undefined, 0.5]);
		assert.partialDeepStrictEqual(await storedBy(panel), parameters);
	});

	test('the prompt outlasts a look at JSON Request', async () => {
		const parameters = { prompt: '=Sum up this text: {{ $json.yetToCome }}' };
		const panel = await openChain(stage, { parameters });

		await panel.choose(panel.field('inputMode'), 'JSON Request');
		await panel.field('request').waitFor();
		await panel.choose(panel.field('inputMode'), 'Prompt');
		await panel.field('request').waitFor({ state: 'hidden' });

		assert.equal((await storedBy(panel)).prompt, parameters.prompt);
	});

	test('a warning is a notice above the output, and stays text', async () => {
		const values = [{ provider: 'openai', model: byId('m') }];
		const options = { preferredProvider: 'openai/<a href="/x">m</a>' };
		const parameters = { prompt: 'Hello?', providers: { values }, options };
		const panel = await openChain(stage, { providers: ['openai'], parameters });

		await panel.run();

		await panel.hints.getByText('>m</a>').waitFor();
		assert.equal(await panel.hints.locator('a').count(), 0);
	});
}

module.exports = { testTypedSettings };
