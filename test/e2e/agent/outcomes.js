// What the owner and the visitor learn of an answer, and of a failure.

const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const { USAGE } = require('../../../scripts/practice/answers');
const { publishAgent, publishSampleAgent, replaceAgent, streaming } = require('../support/agent');

const DECLINE = "Sorry, I can't help with tax questions, but I'd be glad to take your order!";
const APOLOGY = "Sorry, I can't answer right now. Please try again in a minute.";

const errorsShown = ({ events }) =>
	events.filter(({ type }) => type === 'error').map(({ content }) => content);

function testExecution(stage, edit) {
	test('logs who answered, who failed before, and the tokens that were used', async () => {
		const agent = await publishAgent(stage, edit);
		stage.practice.anthropic.play('529');
		stage.practice.openai.play({ text: 'Hello.' });

		const [entry] = (await agent.say('Hello?')).log;

		const [[{ text, generationInfo }], [summary]] = entry.response.generations;
		const { final_provider, model, attempts } = generationInfo;
		assert.deepEqual([text, final_provider, model], ['Hello.', 'openai', 'gpt-6-luna']);
		assert.deepEqual(
			attempts.map(({ http_status }) => http_status),
			[529, 200],
		);
		assert.match(summary.text, /^Answered by openai \(gpt-6-luna\)\.\n\nanthropic failed/);
		assert.deepEqual(entry.tokenUsage, {
			promptTokens: USAGE.inputTokens,
			completionTokens: USAGE.outputTokens,
			totalTokens: USAGE.inputTokens + USAGE.outputTokens,
		});
	});

	test('fails with one line a row when all are down, and alerts', async () => {
		const { anthropic, openai, gemini, slack } = stage.practice;
		const agent = await publishAgent(stage, (draft) => {
			Object.assign(draft.model.parameters, {
				slackAlerts: true,
				options: { retryBackoffMs: '1' },
			});
			edit(draft);
		});
		anthropic.play('529');
		openai.play('401');
		gemini.play('500');

		const { execution } = await agent.say('Hello?');

		assert.equal(execution.status, 'error');
		assert.deepEqual(execution.error.message.match(/^\d\. .*?HTTP \d+/gm), [
			'1. anthropic (claude-haiku-5-5): server_error, HTTP 529',
			'2. openai (gpt-6-luna): auth_failed, HTTP 401',
			'3. gemini (gemini-3.5-flash-lite): server_error, HTTP 500',
		]);
		assert.equal(slack.messages.filter(({ text }) => /is (degraded|down)/.test(text)).length, 1);
	});
}

function testOutcomes(stage) {
	for (const [kind, edit] of Object.entries({ plain: () => {}, streaming })) {
		describe(`a ${kind} execution`, () => testExecution(stage, edit));
	}

	test('a bot that declines a topic has answered', async () => {
		const agent = await publishAgent(stage);
		stage.practice.anthropic.play({ text: DECLINE });

		assert.equal((await agent.say('How do I pay less tax?')).body.output, DECLINE);
		assert.equal(stage.practice.openai.calls.length, 0);
	});

	test('a visitor is told of a wrong setting without its name', async () => {
		const agent = await publishAgent(stage, (draft) => {
			draft.model.parameters.options.retryBackoffMs = 'soon';
			streaming(draft);
		});

		const reply = await agent.say('Hello?');

		assert.match(errorsShown(reply).join(), /^Sorry, no answer can be given right now\./);
		assert.doesNotMatch(reply.text, /Retry Backoff/);
		assert.match(reply.execution.error.message, /Retry Backoff/);
	});

	test('a message of only spaces calls nobody, and the visitor is asked for another', async () => {
		const agent = await publishAgent(stage, streaming);

		assert.match(errorsShown(await agent.say('   ')).join(), /^Your message is empty\./);
		assert.equal(stage.practice.anthropic.calls.length, 0);
	});

	for (const responseMode of ['streaming', 'lastNode']) {
		test(`the sample answers, and apologises in its own words, in mode ${responseMode}`, async () => {
			const agent = await publishSampleAgent(stage, ({ trigger, model }) => {
				trigger.parameters.options.responseMode = responseMode;
				model.parameters.options.retryBackoffMs = '';
			});
			const seen = ({ shown, body }) => shown ?? body.output;
			stage.practice.anthropic.play({ text: 'Hello there.' });
			assert.equal(seen(await agent.say('Hello?')), 'Hello there.');

			stage.breakAllProviders();
			const reply = await agent.say('Still there?');

			assert.equal(seen(reply), APOLOGY);
			assert.doesNotMatch(reply.text, /anthropic|127\.0\.0\.1|server_error/);
		});
	}

	test('a Basic LLM Chain fails over, and is never handed a stale answer', async () => {
		const chain = await publishAgent(stage, (draft) => {
			replaceAgent(draft, 'chainLlm', 1.9);
			draft.model.parameters.options.retryBackoffMs = '';
		});
		stage.practice.anthropic.play('529');
		assert.match((await chain.say('Hello?')).body.text, /^This is a practice answer from openai/);

		stage.breakAllProviders();
		const { execution } = await chain.say('Hello?');

		assert.match(execution.error.message, /^No provider in the chain gave a valid answer/);
	});

	test('a Summarization Chain counts tokens without a download', async () => {
		const chain = await publishAgent(stage, (draft) =>
			replaceAgent(draft, 'chainSummarization', 2.1, { options: {} }),
		);
		stage.practice.anthropic.play({ text: 'In short: a fox.' });

		const { text } = await chain.say('A fox jumps over a dog. '.repeat(100));

		assert.match(text, /In short: a fox\./);
		assert.doesNotMatch(stage.n8n.log(), /Failed to calculate number of tokens/);
	});
}

module.exports = { testOutcomes };
