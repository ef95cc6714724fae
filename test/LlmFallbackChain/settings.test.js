const assert = require('node:assert/strict');
const { test } = require('node:test');
const { NodeHelpers } = require('n8n-workflow');
const { createChain } = require('../..');
const { nodeType } = require('../support/nodeTypes');
const { story, useRig } = require('../support/rig');

const rig = useRig();

for (const version of [1, 2]) {
	const host = { node: { typeVersion: version } };

	test(`on version ${version}, a warning about the settings reaches the item`, async () => {
		const validation = { requiredKeywords: '' };
		const { apiKey, baseUrl } = rig.practice.anthropic;
		const providers = [{ provider: 'anthropic', model: rig.model, apiKey, baseUrl }];
		for (const { warnings } of [
			await rig.ask({ host, validation }),
			await createChain({ version, providers, validation }).run({ prompt: 'Hi' }),
		]) {
			assert.equal(warnings.length, 1);
			assert.match(warnings[0], /is empty, so it checks nothing/);
		}
	});

	test(`on version ${version}, rows without a model are skipped, unless they have a key`, async () => {
		const rows = [{ provider: 'openai', model: '' }, { provider: 'openai', model: '' }, 'gemini'];
		assert.deepEqual(story(await rig.ask({ host, rows, keys: { openai: null } })), ['gemini ok']);
		const { error } = await rig.run({ host, rows });
		assert.equal(error.message, '"Model" in row 1 (OpenAI) is empty. Choose a model.');
	});

	test(`on version ${version}, a provider's name still means its first row once it has two`, async () => {
		const rows = ['gemini', { provider: 'openai', model: 'a' }, { provider: 'openai', model: 'b' }];
		const items = [{ json: { body: { prompt: 'Hi', preferred_provider: 'openai' } } }];
		const item = await rig.ask({ inputMode: 'request', host: { ...host, items }, rows });
		assert.equal(item.final_provider, 'openai/a');
	});

	test(`on version ${version}, a model that a policy swaps in is not given the row's prices`, async () => {
		const rows = [{ provider: 'anthropic', inputPrice: 1e6, outputPrice: 0 }];
		const usageWith = async (anthropic) =>
			(await rig.ask({ host, rows, options: { policyJson: { models: { anthropic } } } })).usage;
		const own = await usageWith(rig.model);
		assert.ok(own.cost_usd > 0);
		assert.equal(own.cost_usd, own.input_tokens);
		assert.equal((await usageWith('another-model')).cost_usd, null);
	});
}

const host = { node: { typeVersion: 2 } };

test('a model that was picked from the list is called, and a drill may be a list or a text', async () => {
	const providers = {
		values: ['gemini', 'openai'].map((provider) => ({ provider, listedModel: 'picked' })),
	};
	for (const simulateFailure of [['gemini'], 'gemini']) {
		const item = await rig.ask({ host, providers, options: { simulateFailure } });
		assert.deepEqual([story(item), item.model], [['gemini simulated', 'openai ok'], 'picked']);
	}
});

test('version 2 with no rows calls nothing, but can still show a status', async () => {
	assert.match((await rig.run({ host, providers: {} })).error.message, /^"Providers" is empty/);
	assert.equal((await rig.ask({ host, providers: {}, operation: 'status' })).requests, 0);
	assert.equal(rig.callCount, 0);
});

test('the library and a JSON request keep their own keys in messages', async () => {
	const providers = [{ provider: 'openai', model: 'm', timeoutSeconds: 0 }];
	assert.throws(() => createChain({ version: 2, providers }), /"providers\[0\].timeoutSeconds"/);
	const { output } = await rig.request({ prompt: 'Hi', validation: { min_chars: 'x' } });
	assert.match(output, /^"validation.min_chars" must be/);
});

test("a notice shows for another vendor's model, and for no other", () => {
	const { properties } = nodeType('llmFallbackChain', 2).description;
	const fields = properties.find(({ name }) => name === 'providers').options[0].values;
	const noticesFor = (row) =>
		fields.filter(
			(field) => field.type === 'notice' && NodeHelpers.displayParameter(row, field, null, null),
		).length;
	const models = [
		'',
		'={{ $json.model }}',
		'claude-x',
		'deepseek',
		'gemini-4',
		'gemma',
		'gpt-6',
		'llama',
	];
	for (const [provider, expected] of Object.entries({
		anthropic: ['gemini-4', 'gpt-6'],
		openai: ['claude-x', 'gemini-4'],
		openai2: [],
	})) {
		const typed = (value) => ({
			provider,
			listedModel: '',
			model: { __rl: true, mode: 'id', value },
		});
		assert.deepEqual(
			models.filter((value) => noticesFor(typed(value))),
			expected,
		);
		assert.deepEqual(
			models.filter(
				(listedModel) =>
					listedModel && !listedModel.startsWith('=') && noticesFor({ provider, listedModel }),
			),
			expected,
		);
	}
});
