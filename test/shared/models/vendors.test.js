// Where one vendor departs from the others.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { createChain } = require('../../..');
const { serverAt } = require('../../../dist/nodes/shared/protocols/openai/servers');
const { callRow, objection, turn } = require('../../support/calls');
const { read } = require('../../support/replies');
const { inTurn, story, useRig } = require('../../support/rig');

const rig = useRig();
const RESPONSES = { provider: 'openai', api: 'responses' };

const anthropicError = (status, error_code) =>
	objection('No.', status, { details: { error_code } });
const failedResponse = (code) => ({
	status: 200,
	body: { status: 'failed', output: [], error: { code, message: 'No.' } },
});
const quirksAt = (host) => serverAt(new URL(`https://${host}`));

// prettier-ignore
for (const [what, row, step, reason] of [
	["xAI's content check", 'openai', { status: 403, body: { error: 'Content violates usage guidelines.' } }, 'refusal'],
	["OpenAI's cyber policy", 'openai', objection('No.', 400, { code: 'cyber_policy' }), 'refusal'],
	...['bio_policy', 'misalignment_policy_violation', 'image_content_policy_violation'].map((code) => [code, RESPONSES, failedResponse(code), 'refusal']),
	...['invalid_image', 'failed_to_download_image', 'image_too_large', 'invalid_base64_image'].map((code) => [code, RESPONSES, failedResponse(code), 'bad_request']),
	["Anthropic's bar on image URLs", 'anthropic', anthropicError(403, 'organization_media_urls_disabled'), 'bad_request'],
	["Gemini's refusal of a GIF", 'gemini', objection('Unsupported MIME type: image/gif'), 'bad_request'],
]) {
	test(`${what} is ${reason}, and leaves the circuit closed`, async () => {
		const provider = row.provider ?? row;
		rig.practice[provider].play(step, 'ok');
		const ask = () => rig.ask({ rows: [row, 'openai3'], options: { failureThreshold: 1 } });
		assert.deepEqual((await inTurn(2, ask)).map(story), [[`${provider} ${reason}`, 'openai3 ok'], [`${provider} ok`]]);
	});
}

const limitedTo = (limit) => ({
	status: 429,
	headers: { 'x-ratelimit-limit-req-minute': limit },
	body: { message: 'Rate limit exceeded', code: '1300' },
});

for (const [what, provider, step, reason] of [
	...['cmek_key_disabled', 'cmek_key_network_blocked', 'organization_on_hold'].map((code) => [
		code,
		'anthropic',
		anthropicError(400, code),
		'auth_failed',
	]),
	["Mistral's limit of no requests", 'openai2', limitedTo(0), 'billing'],
	["Mistral's limit of some requests", 'openai2', limitedTo(60), 'rate_limited'],
]) {
	test(`${what} is ${reason}, and spares the row the next call`, async () => {
		rig.practice[provider].play(step);
		const ask = () =>
			rig.ask({ rows: [{ provider, stream: false }, 'gemini'], options: { failureThreshold: 1 } });
		const items = await inTurn(2, ask);
		assert.deepEqual(items.map(story), [[`${provider} ${reason}`, 'gemini ok'], ['gemini ok']]);
	});
}

test("Anthropic's rate limit on schemas costs one resend, and is not remembered", async () => {
	rig.playAll(anthropicError(429, 'schema_compilation_rate_limit_exceeded'), { text: '{}' });
	const validation = { jsonSchema: { properties: { a: { type: 'string' } } } };
	await inTurn(2, () => rig.ask({ validation }));
	const hadMode = rig.practice.anthropic.calls.map(({ body }) => 'output_config' in body);
	assert.deepEqual(hadMode, [true, false, true]);
});

test('an overloaded server is not asked again before the time that it names', async () => {
	const calledAt = [];
	rig.playAll(() =>
		calledAt.push(performance.now()) > 1 ? 'ok' : { fault: '529', headers: { 'retry-after': 1 } },
	);
	const item = await rig.ask({ rows: ['anthropic'], options: { retryBackoffMs: '1' } });
	assert.deepEqual(story(item), ['anthropic server_error', 'anthropic ok']);
	assert.ok(calledAt[1] - calledAt[0] >= 1000);
});

test('a call that n8n does not allow is not tried again, and is no outage', async () => {
	const keys = { openai: { allowedHttpRequestDomains: 'domains', allowedDomains: 'other.test' } };
	const options = { failureThreshold: 1, retryBackoffMs: '1' };
	const items = await inTurn(2, () => rig.ask({ rows: ['openai'], keys, options }));
	assert.deepEqual(items.map(story), [['openai not_configured'], ['openai not_configured']]);
});

const tools = [{ name: 'clock', parameters: { type: 'object' } }];
const call = { type: 'toolCall', id: 'one', name: 'clock', input: {} };
const resultOf = ({ id }) => ({ type: 'toolResult', callId: id, name: 'clock', output: 'Noon' });

test('Gemini takes a history that begins with a tool call', async () => {
	const messages = [turn('assistant', call), turn('user', resultOf(call))];
	const { type, body } = await callRow(rig, { provider: 'gemini' }, { messages, tools });
	assert.equal(type, 'finish');
	assert.deepEqual(
		body.contents.map(({ role }) => role),
		['user', 'model', 'user'],
	);
});

test("beside tools, DeepSeek gets reasoning on each of the assistant's turns", async () => {
	const row = { provider: 'openai3', quirks: quirksAt('api.deepseek.com') };
	const messages = [turn('user', 'Hi'), turn('assistant', 'Hello'), turn('user', 'Time?')];
	const reasoningWith = async (tools) =>
		(await callRow(rig, row, { messages, tools })).body.messages[1].reasoning_content;
	assert.deepEqual([await reasoningWith(tools), await reasoningWith([])], [' ', undefined]);
});

test('Mistral gets its own thinking back, and another row does not', async () => {
	const content = [{ type: 'thinking', thinking: [{ type: 'text', text: 'Hm' }], signature: 's' }];
	const tool_calls = [{ id: 'abcdefghi', function: { name: 'clock', arguments: '{}' } }];
	rig.playAll({ status: 200, body: { choices: [{ message: { content, tool_calls } }] } });
	const { toolCalls, native } = (await callRow(rig, { provider: 'openai2' }, { tools })).reply;
	const messages = [
		turn('user', 'Time?'),
		{ ...turn('assistant', ...toolCalls), native },
		turn('user', resultOf(toolCalls[0])),
	];
	const contentFor = async (provider) =>
		(await callRow(rig, { provider }, { messages, tools })).body.messages[1].content;
	assert.deepEqual([await contentFor('openai2'), await contentFor('openai')], [content, null]);
});

test('Perplexity is asked through Responses, whatever the row says', async () => {
	await callRow(rig, { provider: 'openai3', api: 'chat', quirks: quirksAt('api.perplexity.ai') });
	assert.equal(rig.practice.openai3.calls[0].path, '/openai3/v1/responses');
});

test('Fireworks, which takes a high output limit only in a stream, answers', async () => {
	const message = 'Requests with max_tokens > 4096 must have stream=true';
	rig.playAll(({ body }) =>
		body.stream ? 'ok' : objection(message, 400, { param: 'max_tokens' }),
	);
	const rows = [{ provider: 'openai3', maxTokens: 9000 }];
	assert.deepEqual(story(await rig.ask({ rows })), ['openai3 ok']);
});

test('a higher output limit is advised only where it would help', () => {
	const adviceAfter = (completion_tokens) =>
		read(
			'openai',
			{ choices: [{ finish_reason: 'length' }], usage: { completion_tokens } },
			{ maxTokens: 500 },
		).failure.message;
	assert.match(adviceAfter(499), /Raise Maximum Number of Tokens/);
	assert.match(adviceAfter(40), /after 40 of the 500 tokens allowed.*context is full/);
	const paused = read('gemini', { candidates: [{ finishReason: 'CONTINUATION' }] }).failure;
	assert.match(paused.message, /^Gemini paused the answer.*Ask for less/);
});

test('a "completed" response that used up its output limit is truncated', () => {
	const reasonAfter = (output_tokens) =>
		read(
			'responses',
			{ status: 'completed', output: [], usage: { output_tokens } },
			{ maxTokens: 50 },
		).failure?.reason;
	assert.deepEqual([reasonAfter(50), reasonAfter(49)], ['truncated', undefined]);
});

const withLogin = () => rig.practice.openai3.baseUrl.replace('//', '//ada:hunter2-word@');

test('a login in the base URL beside a key is refused', async () => {
	rig.practice.openai3.apiKey = '';
	const keys = { openai3: { apiKey: 'some-key-0123', baseUrl: withLogin() } };
	const refused = await rig.ask({ rows: ['openai3', 'gemini'], keys });
	assert.deepEqual(story(refused), ['gemini ok']);
	assert.match(refused.skipped[0].message, /both a key and a user or password/);
	assert.doesNotMatch(JSON.stringify(refused), /hunter2/);
});

test('a login without a key is sent, by the node and by the library', async () => {
	rig.practice.openai3.apiKey = '';
	const baseUrl = withLogin();
	const providers = [{ provider: 'openai3', model: rig.model, baseUrl }];
	const items = [
		await rig.ask({ rows: ['openai3'], keys: { openai3: { baseUrl } } }),
		await createChain({ providers }).run({ prompt: 'Hi' }),
	];
	assert.deepEqual(
		items.flatMap(({ warnings }) => warnings),
		[],
	);
	assert.deepEqual(
		rig.practice.openai3.calls.map(({ headers }) => headers.authorization),
		Array(2).fill(`Basic ${btoa('ada:hunter2-word')}`),
	);
});

test('an extra header value without a name is warned of, and not shown', async () => {
	const keys = { openai: { headerValue: 'gateway-secret-0123' } };
	const { status, warnings } = await rig.ask({ rows: ['openai'], keys });
	assert.equal(status, 'success');
	assert.match(warnings.join(), /Extra Header Value but no Extra Header Name/);
	assert.doesNotMatch(warnings.join(), /secret/);
});
