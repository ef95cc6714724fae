// n8n's own chat models as rows of the chain, against loopback servers.

const assert = require('node:assert/strict');
const { randomUUID } = require('node:crypto');
const { after, beforeEach, test } = require('node:test');
const { startN8n } = require('../../scripts/n8n');
const { createPracticeCredentials } = require('../../scripts/n8n/sample');
const SAMPLE = require('../../workflows/existing-agent.json');
const { story, testEachModel } = require('./connected/eachModel');
const { testFiles } = require('./connected/files');
const { testLongIds } = require('./connected/longIds');
const { createModelCredentials, publishChain } = require('./connected/models');
const { testPromptCaching } = require('./connected/promptCaching');
const { testStoredAnswers } = require('./connected/storedAnswers');
const { testTakingOver } = require('./connected/takingOver');
const { startMoreVendors } = require('./connected/vendors');
const { useStage } = require('./support/stage');

const stage = useStage(async ({ practice }) => {
	const [n8n, more] = await Promise.all([startN8n(), startMoreVendors()]);
	const vendors = { ...practice, ...more };
	const credentials = {
		...(await createPracticeCredentials(n8n, practice, { providers: ['anthropic', 'openai2'] })),
		...(await createModelCredentials(n8n, vendors)),
	};
	return { n8n, vendors, credentials };
});
beforeEach(() => [stage.vendors.ollama, stage.vendors.bedrock].forEach((one) => one.reset()));
after(() => stage.vendors.close());

const skips = ({ skipped }) => skipped.map(({ provider, message }) => `${provider}: ${message}`);

testEachModel(stage);
testStoredAnswers(stage);
testLongIds(stage);
testFiles(stage);
testPromptCaching(stage);
testTakingOver(stage);

test('rows are asked in their order, whatever their kind', async () => {
	const { gemini, openai2, anthropic, ollama } = stage.vendors;
	const rows = ['Gemini', 'backup', { model: 'Anthropic', options: { name: 'claude' } }, 'Ollama'];
	const chain = await publishChain(stage, [...rows, 'Bedrock']);
	for (const vendor of [gemini, openai2, anthropic, ollama]) vendor.play('500');

	const item = await chain.ask();

	assert.deepEqual(story(item), [
		...['Gemini', 'backup', 'claude', 'Ollama'].map((name) => `${name} server_error`),
		'Bedrock ok',
	]);
	assert.equal(item.model, 'amazon.nova-lite-v1:0');
});

test('a sub-node that is missing, deactivated or broken costs its row alone', async () => {
	const chain = await publishChain(stage, [
		null,
		{ model: 'Gemini', node: { disabled: true } },
		{ model: 'OpenAI', node: { parameters: { options: { extraBody: '={{ "{" }}' } } } },
		{ model: 'Anthropic', options: { temperature: 0 } },
	]);

	const item = await chain.ask();

	assert.deepEqual(story(item), ['Anthropic ok']);
	const [missing, deactivated, broken] = skips(item);
	assert.match(missing, /^Model 1: No model is connected to input 1/);
	assert.equal(deactivated, 'Gemini: The connected node "Gemini" is deactivated.');
	assert.match(broken, /^OpenAI: The connected node "OpenAI" cannot be used: .*Extra Body/);
	assert.match(item.warnings.join(), /"Temperature" in the Row Options of row 4 .* is ignored/);
});

test("a request's parameters that a connected row goes without are named in a warning", async () => {
	const chain = await publishChain(stage, ['Anthropic']);
	const request = { prompt: 'Hello?', stop: ['END'] };

	const tuned = await chain.ask({ ...request, temperature: 0, reasoning_effort: 'low' });

	assert.deepEqual(tuned.warnings, [
		`Anthropic: the connected node used its own settings in place of the request's "temperature", "reasoning_effort".`,
	]);
	assert.deepEqual((await chain.ask(request)).warnings, []);
});

test("a circuit opens for one model of a node, and shows in the chain's status", async () => {
	const { ollama } = stage.vendors;
	const chainName = randomUUID();
	const node = { parameters: { model: '={{ $json.body.prompt }}' } };
	const rows = [{ model: 'Ollama', node }, 'backup'];
	const options = { failureThreshold: 1 };
	const chain = await publishChain(stage, rows, { options });
	const status = await publishChain(stage, rows, { options, operation: 'status' });
	ollama.play(({ body }) => (body.model === 'big' ? '401' : 'ok'));

	await chain.ask({ prompt: 'big' }, chainName);

	const { circuits } = await status.ask({ prompt: 'big' }, chainName);
	const [{ provider, model, state, last_cause }] = circuits;
	assert.deepEqual([provider, model, last_cause], ['Ollama', 'big', 'auth_failed']);
	assert.notEqual(state, 'closed');
	assert.deepEqual(story(await chain.ask({ prompt: 'small' }, chainName)), ['Ollama ok']);
});

test("a provider's own wait is kept, and spares its row", async () => {
	for (const [model, vendor] of Object.entries({ Anthropic: 'anthropic', Bedrock: 'bedrock' })) {
		const chain = await publishChain(stage, [model, 'backup']);
		const chainName = randomUUID();
		stage.vendors[vendor].play({ fault: '429', retryAfterSeconds: 50 });

		await chain.ask(undefined, chainName);
		const { skipped } = await chain.ask(undefined, chainName);

		assert.equal(stage.vendors[vendor].calls.length, 1);
		assert.ok(Date.parse(skipped[0].retry_at) - Date.now() > 30_000, skipped[0].retry_at);
	}
});

test('the test operation calls each row once, and waits for no rate limit', async () => {
	const rows = ['OpenAI', 'Bedrock', null, 'backup'];
	const chain = await publishChain(stage, rows, { operation: 'test' });
	stage.vendors.bedrock.play({ fault: '429', retryAfterSeconds: 1 }, 'ok');

	const items = await chain.items();

	assert.deepEqual(
		items.map(({ provider, fail_reason }) => `${provider} ${fail_reason ?? 'ok'}`),
		['OpenAI ok', 'Bedrock rate_limited', 'Model 3 not_configured', 'backup ok'],
	);
});

test("a drill names a row by its node's name", async () => {
	const options = { simulateFailure: 'OpenAI Responses' };
	const chain = await publishChain(stage, ['OpenAI Responses', 'Gemini'], { options });

	assert.deepEqual(story(await chain.ask()), ['OpenAI Responses simulated', 'Gemini ok']);
	assert.equal(stage.vendors.openai.calls.length, 0);
});

test('a row answers unstreamed when it is told to, or its server refuses a stream', async () => {
	const { openai, bedrock } = stage.vendors;
	const chain = await publishChain(stage, [
		{ model: 'Bedrock', options: { stream: false } },
		{ model: 'OpenAI', options: { name: 'unverified' } },
	]);
	bedrock.play('ok', 'truncated');
	openai.play('no-stream');

	assert.deepEqual(story(await chain.ask()), ['Bedrock ok']);
	assert.deepEqual(story(await chain.ask()), [
		'Bedrock truncated',
		'unverified bad_request',
		'unverified ok',
	]);
	assert.deepEqual(
		[...bedrock.calls, ...openai.calls].map(({ stream }) => stream),
		[false, false, true, false],
	);
});

test('every model is shown an image', async () => {
	const base64 = Buffer.from('\x89PNG\r\n\x1a\n and the rest', 'latin1').toString('base64');
	const content = [
		{ type: 'text', text: 'What is this?' },
		{ type: 'image_url', image_url: { url: `data:image/png;base64,${base64}` } },
	];
	const rows = ['OpenAI', 'OpenAI Responses', 'Anthropic', 'Gemini', 'Ollama', 'Bedrock'];
	const chain = await publishChain(stage, rows);
	const { openai, anthropic, gemini, ollama, bedrock } = stage.vendors;
	const vendors = [openai, anthropic, gemini, ollama, bedrock];
	for (const vendor of vendors) vendor.play('500');

	await chain.ask({ messages: [{ role: 'user', content }] });

	assert.deepEqual(
		vendors
			.flatMap(({ calls }) => calls)
			.map(({ status, body }) => [status, JSON.stringify(body).includes(base64)]),
		rows.map(() => [500, true]),
	);
});

test('the sample for an existing agent fails over, with no key of our own', async () => {
	const { openAiApi, anthropicApi } = stage.credentials;
	const workflow = structuredClone(SAMPLE);
	const trigger = workflow.nodes.find(({ webhookId }) => webhookId);
	trigger.parameters.public = true;
	trigger.parameters.options.responseMode = 'lastNode';
	await stage.n8n.publish(workflow, [openAiApi, anthropicApi]);
	stage.vendors.openai.play('500');

	const message = { action: 'sendMessage', sessionId: 'one', chatInput: 'Hello?' };
	const { body } = await stage.n8n.callWebhook(`${trigger.webhookId}/chat`, message);

	assert.match(body.output, /^This is a practice answer from anthropic/);
	assert.equal(stage.vendors.openai.calls.length, 1);
});
