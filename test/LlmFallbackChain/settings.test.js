const assert = require('node:assert/strict');
const { test } = require('node:test');
const { NodeHelpers } = require('n8n-workflow');
const { createChain } = require('../..');
const { nodeType } = require('../support/nodeTypes');
const { story, useRig } = require('../support/rig');

const rig = useRig();

test('a warning about the settings reaches the item', async () => {
	const validation = { requiredKeywords: '' };
	const { apiKey, baseUrl } = rig.practice.anthropic;
	const providers = [{ provider: 'anthropic', model: rig.model, apiKey, baseUrl }];
	for (const { warnings } of [
		await rig.ask({ validation }),
		await createChain({ providers, validation }).run({ prompt: 'Hi' }),
	]) {
		assert.equal(warnings.length, 1);
		assert.match(warnings[0], /is empty, so it checks nothing/);
	}
});

test('rows without a model are skipped, unless they have a key', async () => {
	const rows = [{ provider: 'openai', model: '' }, { provider: 'openai', model: '' }, 'gemini'];
	assert.deepEqual(story(await rig.ask({ rows, keys: { openai: null } })), ['gemini ok']);
	const { error } = await rig.run({ rows });
	assert.equal(error.message, '"Model" in row 1 (OpenAI) is empty. Choose a model.');
});

test("a provider's name still means its first row once it has two", async () => {
	const rows = ['gemini', { provider: 'openai', model: 'a' }, { provider: 'openai', model: 'b' }];
	const items = [{ json: { body: { prompt: 'Hi', preferred_provider: 'openai' } } }];
	const item = await rig.ask({ inputMode: 'request', host: { items }, rows });
	assert.equal(item.final_provider, 'openai/a');
});

test("a model that a policy swaps in is not given the row's prices", async () => {
	const rows = [{ provider: 'anthropic', inputPrice: 1e6, outputPrice: 0 }];
	const usageWith = async (anthropic) =>
		(await rig.ask({ rows, options: { policyJson: { models: { anthropic } } } })).usage;
	const own = await usageWith(rig.model);
	assert.ok(own.cost_usd > 0);
	assert.equal(own.cost_usd, own.input_tokens);
	assert.equal((await usageWith('another-model')).cost_usd, null);
});

test('a model that was picked from the list is called, and a drill may be a list or a text', async () => {
	const providers = {
		values: ['gemini', 'openai'].map((provider) => ({ provider, listedModel: 'picked' })),
	};
	for (const simulateFailure of [['gemini'], 'gemini']) {
		const item = await rig.ask({ providers, options: { simulateFailure } });
		assert.deepEqual([story(item), item.model], [['gemini simulated', 'openai ok'], 'picked']);
	}
});

test('a node with no rows calls nothing, but can still show a status', async () => {
	assert.match((await rig.run({ providers: {} })).error.message, /^"Providers" is empty/);
	assert.equal((await rig.ask({ providers: {}, operation: 'status' })).requests, 0);
	assert.equal(rig.callCount, 0);
});

test('the library and a JSON request keep their own keys in messages', async () => {
	const providers = [{ provider: 'openai', model: 'm', timeoutSeconds: 'soon' }];
	assert.throws(() => createChain({ providers }), /"providers\[0\].timeoutSeconds"/);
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

test('createChain names a row that has no key, unless it is a server of its own', () => {
	const local = { provider: 'openai2', model: 'm', baseUrl: rig.practice.openai2.baseUrl };
	for (const provider of ['anthropic', 'openai', 'gemini']) {
		const providers = [local, { provider, model: 'm', apiKey: undefined }];
		const message = new RegExp(`"providers\\[1\\]" \\("${provider}"\\) cannot be used.*no API key`);
		assert.throws(() => createChain({ providers }), message);
	}
	assert.doesNotThrow(() => createChain({ providers: [local] }));
});

test("createChain also names a row that has a vendor's base URL and no key", () => {
	const create = (row) => () =>
		createChain({ providers: [{ provider: 'openai', model: 'm', ...row }] });
	const azure = { baseUrl: 'https://acme.openai.azure.com', headerName: 'api-key' };
	for (const row of [
		{ baseUrl: 'https://api.openai.com/v1' },
		{ baseUrl: 'https://api.groq.com', apiKey: ' ' },
		{ baseUrl: 'https://ollama.com' },
		{ baseUrl: 'https://openrouter.ai', headerName: 'X-Title', headerValue: 'Shop' },
		azure,
	]) {
		assert.throws(create(row), /no API key/, row.baseUrl);
	}
	assert.doesNotThrow(create({ ...azure, headerValue: 'a-key' }));
	assert.doesNotThrow(create({ baseUrl: 'http://localhost:11434' }));
	assert.doesNotThrow(create({ baseUrl: 'https://vllm.eastus.cloudapp.azure.com' }));
});

test('two rows on one input are refused', async () => {
	const { error } = await rig.run({ rows: ['connected', 'connected1'] });
	assert.match(error.message, /^"Provider" in row 2 .* calls input 1, as an earlier row does\./);
});

test('a preferred provider/model still means its row once that has the provider to itself', async () => {
	const rows = ['gemini', { provider: 'openai', model: 'big' }];
	const item = await rig.ask({ rows, options: { preferredProvider: 'openai/big' } });
	assert.deepEqual([story(item), item.warnings], [['openai ok'], []]);
});
