// What must hold for each of n8n's chat models as the first row, with a row of our own behind it.

const assert = require('node:assert/strict');
const { before, describe, test } = require('node:test');
const { USAGE } = require('../../../scripts/practice/answers');
const { publishAgent, streaming } = require('../support/agent');
const { MODELS, connectRows, publishChain } = require('./models');

const story = ({ attempts }) => attempts.map((one) => `${one.provider} ${one.fail_reason ?? 'ok'}`);

const CAUSES = {
	500: 'server_error',
	401: 'auth_failed',
	429: 'rate_limited',
	'too-long': 'context_too_long',
	reset: 'network_error',
	cut: 'network_error',
	drop: 'network_error',
	'stream-error': 'server_error',
	truncated: 'truncated',
	refusal: 'refusal',
};

/** Where the model's LangChain integration drops what the provider said. */
const HIDDEN_CAUSES = {
	OpenAI: { refusal: 'empty' },
	Gemini: { 'stream-error': 'network_error' },
};

const CALLS = {
	toolCalls: ['6 * 7', '100 + 11'].map((input) => ({ name: 'Calculator', input: { input } })),
};
const BOTH_RESULTS = /The tools returned: .*42.* and .*111/;

function testModel(stage, name) {
	const provider = () => stage.vendors[MODELS[name][0]];
	let chain;
	let agent;

	before(async () => {
		chain = await publishChain(stage, [name, 'backup']);
		agent = await publishAgent(stage, (draft) => {
			connectRows(draft.workflow, draft.model, [name, 'backup']);
			draft.model.parameters.options.chainName = '={{ $execution.id }}';
			draft.unplug(draft.memory);
			streaming(draft);
		});
	});

	test('answers under its name, with its tokens, and without reasoning or its key', async () => {
		const { apiKey } = provider();
		provider().play({ chunks: ['<thi', 'nk>Hm.</think>', 'Hello.'] }, { text: `Use ${apiKey}.` });

		const item = await chain.ask({ prompt: 'Hello?', system: 'Be brief.' });

		assert.deepEqual([item.output, story(item), item.warnings], ['Hello.', [`${name} ok`], []]);
		assert.equal(item.usage.input_tokens, USAGE.inputTokens);
		// LangChain adds the one token of Anthropic's opening event to its final count.
		assert.ok([0, 1].includes(item.usage.output_tokens - USAGE.outputTokens));
		assert.match(JSON.stringify(provider().calls[0].body), /Be brief\./);
		// Bedrock's key only signs a request, so its server has none to echo.
		if (name !== 'Bedrock') assert.equal((await chain.ask()).output, 'Use [hidden].');
	});

	test('each attempt costs one call, and its failure is read right', async () => {
		const expected = { ...CAUSES, ...HIDDEN_CAUSES[name] };
		if (name === 'Ollama') delete expected.refusal;
		const found = {};
		for (const fault of Object.keys(expected)) {
			provider().reset();
			provider().play(fault);
			const { attempts, final_provider } = await chain.ask();
			found[fault] = attempts[0].fail_reason;
			const calls = attempts.filter((attempt) => attempt.provider === name).length;
			assert.deepEqual(
				[fault, provider().calls.length, final_provider],
				[fault, calls, 'backup'],
				JSON.stringify(attempts),
			);
		}
		assert.deepEqual(found, expected);
	});

	test('an invalid answer is repaired', async () => {
		provider().play('prose', { text: '{"city": "Paris"}' });

		const item = await chain.ask({ prompt: 'A city?', validation: { required_keys: ['city'] } });

		assert.deepEqual(story(item), [`${name} invalid_json`, `${name} ok`]);
		assert.deepEqual(item.parsed, { city: 'Paris' });
	});

	test('a silence is cut at the timeout', async () => {
		const hasty = await publishChain(stage, [
			{ model: name, options: { timeoutSeconds: 1 } },
			'backup',
		]);
		provider().play('stall');

		assert.deepEqual(story(await hasty.ask()), [`${name} timeout`, 'backup ok']);
	});

	test('a tool loop stays with it, leaves it, and comes to it', async () => {
		const backup = stage.practice.openai2;
		const loops = [
			{ own: [CALLS, 'ok'], answeredBy: [name, name] },
			{ own: [CALLS, '500'], answeredBy: [name, 'backup'] },
			{ own: ['500', 'ok'], others: [CALLS], answeredBy: ['backup', name] },
		];
		for (const { own, others = [], answeredBy } of loops) {
			provider().play(...own);
			backup.play(...others);

			const { shown, log, execution } = await agent.say('Work out two sums.');

			assert.equal(execution.error?.message, undefined);
			const steps = log.map(({ response }) => response.generations[0][0].generationInfo);
			const said = JSON.stringify(steps.map(({ attempts }) => attempts));
			assert.deepEqual(
				steps.map(({ final_provider }) => final_provider),
				answeredBy,
				said,
			);
			assert.match(shown, BOTH_RESULTS);
		}
	});

	test('a visitor sees its text once, and the backup go on where it died', async () => {
		const chunks = ['The fox ', 'jumps over ', 'the lazy ', 'cat.'];
		provider().play({ chunks, fault: 'drop', afterChunks: 3, writingMs: 400 });
		stage.practice.openai2.play({ rest: ' dog.' });

		const { shown, pieces } = await agent.say('Tell me.');

		assert.equal(shown, 'The fox jumps over the lazy dog.');
		assert.equal(pieces[0], 'The fox');
	});
}

function testEachModel(stage) {
	for (const name of Object.keys(MODELS)) describe(name, () => testModel(stage, name));
}

module.exports = { story, testEachModel };
