// The endpoint in real n8n, called by clients that we did not write.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { anchorIn } = require('../../scripts/practice/goOn');
const { startN8n } = require('../../scripts/n8n');
const { createPracticeCredentials } = require('../../scripts/n8n/sample');
const { waitFor } = require('../../scripts/system/wait');
const { connectRows } = require('./connected/models');
const { CLIENTS } = require('../support/endpointClients');
const { ID, LONG_ID_INPUT, startLongIdRelay } = require('../support/longIdRelay');
const { HELLO, errorOf, openEndpoint } = require('./endpoint/client');
const { testErrors } = require('./endpoint/errors');
const { testEveryClient } = require('./endpoint/everyClient');
const { testKeys } = require('./endpoint/keys');
const { testStopping } = require('./endpoint/stopping');
const { useStage } = require('./support/stage');

const stage = useStage(async ({ practice, postgres }) => {
	const n8n = await startN8n();
	const providers = ['anthropic', 'openai', 'gemini', 'openai2'];
	return {
		n8n,
		credentials: await createPracticeCredentials(n8n, practice, { providers, postgres }),
	};
});

const CITY = {
	type: 'object',
	properties: { city: { type: 'string' } },
	required: ['city'],
	additionalProperties: false,
};

test('a completion fails over, and then starts the workflow with its item', async () => {
	const endpoint = await openEndpoint(stage);
	stage.practice.anthropic.play('529');
	stage.practice.openai.play({ text: 'Hello.' });

	const { data, response } = await endpoint.client.chat.completions.create(HELLO).withResponse();

	const [{ message, finish_reason }] = data.choices;
	assert.deepEqual(
		[message.content, finish_reason, data.usage.total_tokens],
		['Hello.', 'stop', 30],
	);
	assert.equal(response.headers.get('x-llm-chain-status'), 'success');
	const [[item], ...others] = await endpoint.outputs();
	assert.deepEqual([item.final_provider, item.caller, others], ['openai', 'ann', [[], []]]);
});

test('the models are the chain and its rows, and a row that is named goes first', async () => {
	const { client } = await openEndpoint(stage);
	const { data } = await client.models.list();
	assert.deepEqual(
		data.map(({ id }) => id),
		['chain', 'anthropic', 'openai', 'gemini'],
	);

	const answerOf = async (model) =>
		(await client.chat.completions.create({ ...HELLO, model })).choices[0].message.content;
	assert.match(await answerOf('gemini'), /from gemini/);
	assert.match(await answerOf('gpt-4o'), /from anthropic/);
});

test('a stream comes word by word, and goes on when its provider dies', async () => {
	const { client } = await openEndpoint(stage);
	const chunks = ['The fox ', 'jumps over ', 'the lazy ', 'cat.'];
	stage.practice.anthropic.play({ chunks, fault: 'drop', afterChunks: 3, writingMs: 400 });
	stage.practice.openai.play({ rest: ' dog.' });

	const pieces = [];
	const stream = client.chat.completions
		.stream({ ...HELLO, stream_options: { include_usage: true } })
		.on('content', (piece) => pieces.push(piece));
	const { choices, usage } = await stream.finalChatCompletion();

	assert.deepEqual(
		[pieces[0], choices[0].message.content],
		['The fox', 'The fox jumps over the lazy dog.'],
	);
	assert.ok(usage.completion_tokens >= 20);
});

test('a stream that nobody can finish ends in an error, which is no part of its text', async () => {
	const { client } = await openEndpoint(stage);
	stage.breakAllProviders();
	const chunks = ['The fox ', 'jumps'];
	stage.practice.anthropic.play({ chunks, fault: 'drop', afterChunks: 1 }, '401');

	let text = '';
	const stream = client.chat.completions.stream(HELLO).on('content', (piece) => (text += piece));

	await assert.rejects(stream.finalChatCompletion(), /broke off/);
	assert.equal(text, 'The fox');
});

test("a stream that goes on keeps to the caller's token limit, and ends there as cut", async () => {
	const { client } = await openEndpoint(stage);
	const start = `The fox ${'runs and '.repeat(40)}then at long last it comes to the fence, and it`;
	stage.practice.anthropic.play({ chunks: [start, ' stops.'], fault: 'drop', afterChunks: 1 });
	stage.practice.openai.play(({ body }) => ({ text: `${anchorIn(body)} jumps`, finish: 'length' }));

	const stream = client.chat.completions.stream({ ...HELLO, max_tokens: 150 });
	const [{ message, finish_reason }] = (await stream.finalChatCompletion()).choices;

	assert.deepEqual([message.content, finish_reason], [`${start} jumps`, 'length']);
	const { max_tokens, max_completion_tokens } = stage.practice.openai.calls[0].body;
	assert.ok((max_tokens ?? max_completion_tokens) < 80);
});

test('parse gets JSON that fits its schema, without the prose around it', async () => {
	const { client } = await openEndpoint(stage);
	stage.practice.anthropic.play('off-schema', { text: 'Here:\n```json\n{"city": "Oslo"}\n```' });
	const json_schema = { name: 'place', strict: true, schema: CITY };

	const { choices } = await client.chat.completions.parse({
		...HELLO,
		response_format: { type: 'json_schema', json_schema },
	});

	assert.deepEqual(choices[0].message.parsed, { city: 'Oslo' });
});

test('an image, a temperature and stop texts reach the provider', async () => {
	const { client } = await openEndpoint(stage);
	const data = Buffer.from('\x89PNG\r\n\x1a\n and the rest', 'latin1').toString('base64');
	const content = [
		{ type: 'text', text: 'What is this?' },
		{ type: 'image_url', image_url: { url: `data:image/png;base64,${data}` } },
	];

	const messages = [{ role: 'user', content }];
	await client.chat.completions.create({
		model: 'gemini',
		messages,
		temperature: 0.3,
		stop: 'END',
	});

	const [{ body }] = stage.practice.gemini.calls;
	const { temperature, stopSequences } = body.generationConfig;
	assert.deepEqual([temperature, stopSequences], [0.3, ['END']]);
	assert.ok(JSON.stringify(body.contents).includes(data));
});

test("max_tokens can only lower the owner's, and a text that it cuts is the answer", async () => {
	const { client } = await openEndpoint(
		stage,
		({ parameters }) => (parameters.options.maxTokens = 100),
	);
	const { anthropic } = stage.practice;
	anthropic.play('ok', 'truncated');

	await client.chat.completions.create({ ...HELLO, max_tokens: 5000 });
	const { choices } = await client.chat.completions.create({ ...HELLO, max_tokens: 20 });

	assert.deepEqual(
		anthropic.calls.map(({ body }) => body.max_tokens),
		[100, 20],
	);
	assert.equal(choices[0].finish_reason, 'length');
});

test('a caller that leaves stops the call, and no other row is asked', async () => {
	const { client } = await openEndpoint(stage);
	const { anthropic, openai } = stage.practice;
	anthropic.play('hang');
	const caller = new AbortController();

	const failing = errorOf(client.chat.completions.create(HELLO, { signal: caller.signal }));
	await waitFor('the call', () => anthropic.calls.length === 1);
	caller.abort();

	assert.equal((await failing).constructor.name, 'APIUserAbortError');
	await waitFor('the call to be closed', () => anthropic.calls[0].closed);
	assert.deepEqual(openai.calls, []);
});

test('a reader that pauses gets the whole text, in far fewer events than were written', async () => {
	const endpoint = await openEndpoint(stage);
	const chunks = Array.from({ length: 40_000 }, (_, n) => `${String(n).padEnd(300, ' word')}.`);
	stage.practice.anthropic.play({ chunks });

	const response = await endpoint.post(JSON.stringify({ ...HELLO, stream: true }));
	await endpoint.lastExecution();
	const events = (await response.text()).match(/(?<=^data: ){.*/gm).map((json) => JSON.parse(json));

	const text = events.map(({ choices }) => choices[0].delta.content ?? '').join('');
	assert.ok(text === chunks.join(''));
	assert.ok(events.length < chunks.length * 0.8, `${events.length} events`);
});

test("one of n8n's own models is a row of the endpoint", async () => {
	const { baseUrl: url, apiKey } = stage.practice.anthropic;
	const anthropicApi = await stage.n8n.createCredential('anthropicApi', { url, apiKey });
	const credentials = { ...stage.credentials, anthropicApi };
	const { client } = await openEndpoint({ ...stage, credentials }, (node, workflow) =>
		connectRows(workflow, node, ['backup', 'Anthropic']),
	);
	stage.practice.openai2.play('500');

	assert.match(await client.chat.completions.stream(HELLO).finalContent(), /from anthropic/);
	assert.equal((await client.models.list()).data.at(-1).id, 'Anthropic');
});

test('a connected row whose credential was pointed at the endpoint is refused, not looped', async () => {
	const { n8n, practice } = stage;
	const blank = { url: practice.url, apiKey: 'none' };
	const openAiApi = await n8n.createCredential('openAiApi', blank);
	const anthropicApi = await n8n.createCredential('anthropicApi', blank);
	const credentials = { ...stage.credentials, openAiApi, anthropicApi };
	const endpoint = await openEndpoint({ n8n, credentials }, (node, workflow) =>
		connectRows(workflow, node, ['OpenAI', 'OpenAI Responses', 'Anthropic', 'backup']),
	);
	await openAiApi.update({ url: endpoint.baseUrl, apiKey: endpoint.keys.bob });
	await anthropicApi.update({ url: endpoint.rootUrl, apiKey: endpoint.keys.bob });

	assert.match(await endpoint.client.chat.completions.stream(HELLO).finalContent(), /from openai2/);

	const [[{ caller, attempts }]] = await endpoint.outputs();
	const loops = attempts.filter(({ message }) => /leads back to the endpoint/.test(message));
	assert.deepEqual([caller, loops.length], ['ann', 3]);
	// A request that had gone round would have called the backup too.
	assert.equal(practice.openai2.calls.length, attempts.length - 3);
});

test("a row's credential may hold an expression", async () => {
	const { baseUrl, apiKey } = stage.practice.anthropic;
	const data = { baseUrl, apiKey: `={{ "${apiKey}".trim() }}` };
	const anthropic = await stage.n8n.createCredential(stage.credentials.anthropic.type, data);
	const credentials = { ...stage.credentials, anthropic };
	const { client } = await openEndpoint({ ...stage, credentials });

	assert.match(await client.chat.completions.stream(HELLO).finalContent(), /from anthropic/);
});

test("Anthropic's client works with the base URL that is meant for OpenAI's", async () => {
	const { baseUrl, keys } = await openEndpoint(stage);
	const client = await CLIENTS["Anthropic's Messages"]({ rootUrl: baseUrl }, keys.ann);

	assert.match(await client.ask(), /from anthropic/);
});

test('embeddings and uploads are told that they are not served', async () => {
	const { client } = await openEndpoint(stage);
	const file = new File([Buffer.alloc(5_000_000)], 'speech.mp3');

	for (const call of [
		() => client.embeddings.create({ model: 'small', input: 'Hi' }),
		() => client.audio.transcriptions.create({ model: 'whisper-1', file }),
		() => client.files.list(),
	]) {
		assert.match((await errorOf(call())).message, /use a second credential/);
	}
});

test('a long id keeps every digit in a tool call and in JSON, streamed or not', async () => {
	const { anthropic } = stage.practice;
	const { baseUrl } = await startLongIdRelay(anthropic);
	const { type } = stage.credentials.anthropic;
	const relayed = await stage.n8n.createCredential(type, { baseUrl, apiKey: anthropic.apiKey });
	const credentials = { ...stage.credentials, anthropic: relayed };
	const { client } = await openEndpoint({ ...stage, credentials });
	const tools = [{ type: 'function', function: { name: 'find' } }];
	const replies = (request) =>
		Promise.all([
			client.chat.completions.create({ ...HELLO, ...request }),
			client.chat.completions.stream({ ...HELLO, ...request }).finalChatCompletion(),
		]);

	anthropic.play({ toolCalls: [{ name: 'find', input: LONG_ID_INPUT }] });
	for (const { choices } of await replies({ tools })) {
		assert.equal(choices[0].message.tool_calls[0].function.arguments, `{"id":${ID},"n":0}`);
	}
	anthropic.play({ text: `Here it is: {"id": ${ID}}` });
	for (const { choices } of await replies({ response_format: { type: 'json_object' } })) {
		assert.equal(choices[0].message.content, `{"id":${ID}}`);
	}
});

testKeys(stage);
testErrors(stage);
testEveryClient(stage);
testStopping(stage);
