const assert = require('node:assert/strict');
const { execFile } = require('node:child_process');
const { readFileSync } = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const { promisify } = require('node:util');
const library = require('../../..');
const { waitFor } = require('../../../scripts/system/wait');
const { connection, uniqueName } = require('../../support/database');
const { story, useRig } = require('../../support/rig');

const ROOT = join(__dirname, '../../..');
const rig = useRig();

function chainWith(options) {
	const providers = ['anthropic', 'openai'].map((provider) => {
		const { apiKey, baseUrl } = rig.practice[provider];
		return { provider, model: rig.model, apiKey, baseUrl };
	});
	return library.createChain({ providers, retryBackoffMs: [], ...options });
}

const runNode = (args, env) => promisify(execFile)(process.execPath, args, { cwd: ROOT, env });

test('it exports one function, and loads nothing of n8n', async () => {
	assert.deepEqual(Object.keys(library), ['createChain']);
	const { stdout } = await runNode(['-p', 'require("."), Object.keys(require.cache).join("\\n")']);
	assert.match(stdout, /node_modules.ajv/);
	assert.doesNotMatch(stdout, /node_modules.@?n8n/);
});

test("its result is the node's item", async () => {
	rig.practice.anthropic.play('401');
	const request = { prompt: 'Hi', validation: { min_chars: '5' } };
	// Only a node's alert names its workflow.
	const steady = (result) =>
		JSON.stringify(result, (key, value) => (/_ms$|request_id/.test(key) ? 0 : value)).replace(
			/LLM chain \\".*?\\"|\\nWorkflow .*?executions\/\d+/g,
			'',
		);
	const options = { chainName: rig.model };
	const result = await chainWith(options).run(request);
	assert.equal(steady(result), steady(await rig.request(request, { options })));
});

test('validate rejects with a reason, a throw or false, and the model is told why', async () => {
	rig.playAll({ text: '{"answer": "Yes"}' });
	const opinions = [
		() => 'Too vague.',
		() => assert.fail('No total.'),
		async () => false,
		({ parsed }) => typeof parsed.answer === 'string',
	];
	const validate = (answer) => opinions.shift()(answer);
	const result = await chainWith({
		validate,
		validation: { requireJson: true },
	}).run({ prompt: 'Hi' });
	assert.deepEqual(story(result).slice(-2), ['openai rejected', 'openai ok']);
	assert.match(rig.practice.anthropic.calls[1].body.messages.at(-1).content[0].text, /Too vague\./);
});

test("a validate function that hangs is cut off, and is not the provider's fault", async () => {
	const chain = chainWith({
		validate: () => new Promise(() => {}),
		timeoutSeconds: 1,
		failureThreshold: 1,
		alertOn: ['circuit_open'],
	});
	const { attempts, alerts } = await chain.run({ prompt: 'Hi' });
	assert.match(attempts[0].message, /validate function/);
	assert.deepEqual(alerts, []);
});

test('a stale answer must pass validate too, and stays within its scope', async () => {
	let accepts = true;
	const chain = chainWith({ validate: () => accepts });
	const statusFor = async (cacheScope) =>
		(await chain.run({ prompt: 'Hi' }, { cacheScope })).status;
	await statusFor('ada');
	rig.playAll('too-long');
	assert.deepEqual(
		[await statusFor('ada'), await statusFor('bob'), await statusFor(undefined)],
		['stale', 'degraded', 'degraded'],
	);
	accepts = false;
	assert.equal(await statusFor('ada'), 'degraded');
});

test('an abort closes the socket and rejects with its reason', async () => {
	rig.playAll('trickle');
	const controller = new AbortController();
	const running = chainWith().run({ prompt: 'Hi' }, { signal: controller.signal });
	const call = await waitFor('the call', () => rig.practice.anthropic.calls[0]);
	controller.abort(new Error('Enough'));
	await assert.rejects(running, /Enough/);
	await waitFor('the socket to close', () => call.closed, { timeoutMs: 20_000 });
	assert.equal(rig.callCount, 1);
});

test('a bad request is a 400, and a bad option throws at once', async () => {
	assert.equal((await chainWith().run({})).status_code, 400);
	assert.throws(() => chainWith({ timeout: 5 }), /"timeout" is not a known key/);
	assert.throws(
		() => chainWith({ providers: [{ provider: 'openai', model: 'm', key: 'k' }] }),
		/"providers\[0\].key"/,
	);
	assert.throws(() => library.createChain({}), /"providers" must be a list/);
});

test('two chains on one Postgres share their answers', async (t) => {
	const options = { postgres: connection, postgresSchema: uniqueName() };
	const [one, other] = [chainWith(options), chainWith(options)];
	t.after(() => Promise.all([one.close(), other.close()]));
	const { output } = await one.run({ prompt: 'Hi' });
	rig.playAll('500');
	const stale = await other.run({ prompt: 'Hi' });
	assert.deepEqual([stale.status, stale.output, stale.warnings], ['stale', output, []]);
});

test('the example in the docs runs', async () => {
	const [, example] = /```js\n(.*?)```/s.exec(readFileSync(join(ROOT, 'docs/library.md'), 'utf8'));
	const fromHere = example.replace('n8n-nodes-llm-fallback-chain', './index.js');
	const { anthropic, openai } = rig.practice;
	anthropic.play('529');
	const { stdout } = await runNode(['--input-type=module', '-e', fromHere], {
		ANTHROPIC_API_KEY: anthropic.apiKey,
		ANTHROPIC_BASE_URL: anthropic.baseUrl,
		OPENAI_API_KEY: openai.apiKey,
		OPENAI_BASE_URL: openai.baseUrl,
	});
	assert.match(stdout, /^success openai { city: '.+' }\n$/);
});

for (const [mistake, runAs] of Object.entries({
	'spelt cache_scope': (id) => [{ prompt: 'Hi' }, { cache_scope: id }],
	'put in the request': (id) => [{ prompt: 'Hi', cacheScope: id }],
	'made from an object': (id) => [{ prompt: 'Hi' }, { cacheScope: `tenant-${{ id }}` }],
	'made from a missing key': (id) => [{ prompt: 'Hi' }, { cacheScope: `tenant:${id.name}` }],
})) {
	test(`a scope that is ${mistake} never lets two tenants share an answer`, async () => {
		const chain = chainWith({ freshCacheSeconds: 60 });
		await chain.run(...runAs('ada'));
		const { cached, warnings } = await chain.run(...runAs('bob'));
		assert.equal(cached, false);
		assert.equal(warnings.length > 0, !mistake.includes('spelt'));
	});
}
