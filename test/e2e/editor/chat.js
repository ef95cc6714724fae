// What a visitor sees in n8n's hosted chat, and the owner in the editor.

const assert = require('node:assert/strict');
const { randomUUID } = require('node:crypto');
const { test } = require('node:test');
const { CHAIN_NODE_TYPE, createPracticeCredentials } = require('../../../scripts/n8n/sample');
const { NAMES, publishAgent, streaming } = require('../support/agent');
const { eventually } = require('./eventually');

const START =
	'A spare tyre is dead weight on every day but one, and on that one day it is worth more than the rest of the car';

/** Puts the main node in the place of the agent and all that hangs on it. */
function withMainNode({ agent, model, memory, tool, unplug }) {
	const parameters = { prompt: '={{ $json.chatInput }}', ...model.parameters };
	Object.assign(agent, { type: CHAIN_NODE_TYPE, typeVersion: 2, parameters });
	[model, memory, tool].forEach(unplug);
}

function testChat(stage) {
	async function publish(edit = () => {}) {
		const credentials = await createPracticeCredentials(stage.n8n, stage.practice);
		return publishAgent({ ...stage, credentials }, (draft) => {
			draft.model.parameters.options = { retryBackoffMs: '', chainName: randomUUID() };
			streaming(draft);
			edit(draft);
		});
	}

	/** The editor's chat is the widget of the hosted one, which would fetch its script from a CDN. */
	async function openChat(agent) {
		const { canvas } = stage;
		await canvas.open(agent);
		// The editor remembers whether its chat was open.
		const button = canvas.page.getByTestId('workflow-chat-button').first();
		if ((await button.innerText()).includes('Open')) await button.click();
		const input = canvas.page.getByTestId('chat-input');
		return {
			async say(text) {
				await input.fill(text);
				await input.press('Enter');
			},
			lastReply: async () =>
				(
					await canvas.page
						.locator('.chat-message-from-bot:not(.chat-message-typing)')
						.allInnerTexts()
				)
					.at(-1)
					?.trim(),
		};
	}

	for (const [speaker, edit] of Object.entries({
		'an agent': undefined,
		'the main node': withMainNode,
	})) {
		test(`the words of ${speaker} appear as they are written, and go on when the provider dies`, async () => {
			const { anthropic, openai } = stage.practice;
			const chat = await openChat(await publish(edit));
			anthropic.play({ chunks: [`${START} `, 'never sent'], fault: 'drop', afterChunks: 1 });
			let goOn;
			openai.play(() => new Promise((resolve) => (goOn = resolve)));

			await chat.say('Why keep a spare tyre?');

			await eventually(chat.lastReply, START);
			await eventually(() => openai.calls.length, 1);
			goOn({ rest: ' put together.' });
			await eventually(chat.lastReply, `${START} put together.`);
			if (edit) return;

			const { page } = stage.canvas;
			await page.getByTestId('logs-overview-body').getByText(NAMES.model).click();
			await page.getByTestId('log-details').getByText('Answered by openai').waitFor();
			anthropic.play();
			await chat.say('What did you say?');
			await eventually(async () => /The tools returned/.test(await chat.lastReply()), true);
			await page.getByTestId('log-details').getByText('Calls Calculator with').waitFor();
			const [, remembered] = anthropic.calls[1].body.messages;
			assert.equal(remembered.content[0].text, `${START} put together.`);
		});

		test(`when nobody can finish the words of ${speaker}, the error stands apart from them`, async () => {
			const chat = await openChat(await publish(edit));
			stage.breakAllProviders();
			const chunks = [`${START}\n\n\`\`\`js\nconst spare =`, ' 1;'];
			stage.practice.anthropic.play({ chunks, fault: 'drop', afterChunks: 1 }, '401');

			await chat.say('Why keep a spare tyre?');

			const bubble = stage.canvas.page.locator('.chat-message-from-bot').filter({ hasText: START });
			await bubble.locator('p', { hasText: /^Error: / }).waitFor();
			assert.equal((await bubble.locator('pre').innerText()).trim(), 'const spare =');
		});
	}

	test('with every row down, the visitor gets a plain sentence and the owner a line a row', async () => {
		const chat = await openChat(await publish());
		stage.breakAllProviders();

		await chat.say('Hello?');

		await eventually(
			async () => /Sorry, no answer can be given right now/.test(await chat.lastReply()),
			true,
		);
		assert.doesNotMatch(await chat.lastReply(), /anthropic|127\.0\.0\.1/);
		const panel = await stage.canvas.openNode(NAMES.model);
		const lines = panel.output.getByTestId('node-error-description').locator('p');
		await eventually(() => lines.count(), 3);
		assert.match(await lines.first().innerText(), /^1\. anthropic .*server_error.*Next try/);
	});
}

module.exports = { testChat };
