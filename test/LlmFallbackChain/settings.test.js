const assert = require('node:assert/strict');
const { test } = require('node:test');
const { createChain } = require('../..');
const { useRig } = require('../support/rig');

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
