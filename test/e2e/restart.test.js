// What a workflow with no store chosen remembers when real n8n restarts.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { startN8n } = require('../../scripts/n8n');
const { createPracticeCredentials, publishSample } = require('../../scripts/n8n/sample');
const { waitFor } = require('../../scripts/system/wait');
const { useStage } = require('./support/stage');

const stage = useStage(async ({ practice }) => {
	const n8n = await startN8n();
	return { n8n, credentials: await createPracticeCredentials(n8n, practice) };
});

const publish = (path, edit = () => {}) =>
	publishSample(stage.n8n, stage.credentials, ({ webhook, chain }) => {
		webhook.path = path;
		delete chain.store;
		chain.options = {};
		edit(chain);
	});

test('an outage, a spent budget and a stale answer outlast a restart', async () => {
	const plain = await publish('plain');
	const capped = await publish('capped', ({ options, providers }) => {
		options.dailyBudgetUsd = 1;
		// A practice answer has 20 tokens, and so costs a dollar.
		providers.values[0].options = { inputPrice: 0, outputPrice: 50_000 };
	});
	const known = await plain.ask({ prompt: 'Known.' });
	assert.equal((await capped.ask({ prompt: 'One.' })).status, 200);
	assert.deepEqual((await capped.lastItem()).warnings, []);
	stage.breakAllProviders();
	assert.equal((await plain.ask({ prompt: 'New.' })).status, 503);
	const { messages } = stage.practice.slack;
	const outage = messages.find(({ text }) => /is down/.test(text));
	const countBefore = messages.length;

	await stage.n8n.restart();

	const stale = await plain.ask({ prompt: 'Known.' });
	assert.deepEqual([stale.body.status, stale.body.output], ['stale', known.body.output]);
	assert.equal(messages.length, countBefore, 'the outage is not announced again');

	for (const name of ['anthropic', 'openai', 'gemini']) stage.practice[name].play('ok');
	assert.equal((await capped.ask({ prompt: 'Two.' })).status, 429);
	await waitFor('a probe', async () => (await plain.ask({ prompt: 'Again.' })).status === 200);
	const recovered = messages.find(({ text }) => /has recovered/.test(text));
	assert.equal(recovered.thread_ts, outage.ts);
	assert.match(recovered.text, /and 1 a stale answer/);
});
