const assert = require('node:assert/strict');
const { test } = require('node:test');
const { acceptedBody, objection } = require('../../support/calls');
const { inTurn, story, useRig } = require('../../support/rig');

const rig = useRig();
/** This server refuses stream_options, which would add a resend to each test. */
const STRICT = { provider: 'openai2', stream: false };
const sentBy = (row, settings) => acceptedBody(rig, row, settings);

for (const [feature, row, refusal, isSent] of [
	[
		'temperature',
		{ provider: 'anthropic', temperature: 0.2 },
		objection('`temperature` is deprecated for this model.'),
		(body) => 'temperature' in body,
	],
	[
		'JSON mode',
		STRICT,
		objection('This response_format type is unavailable now'),
		(body) => 'response_format' in body,
	],
	[
		'JSON mode',
		{ provider: 'gemini' },
		objection('JSON mode is not enabled for this model'),
		(body) => 'generationConfig' in body,
	],
]) {
	test(`${row.provider} refusing our ${feature} gets one resend, a warning, and is remembered`, async () => {
		const provider = rig.practice[row.provider];
		provider.play(({ body }) => (isSent(body) ? refusal : { text: '{}' }));
		const [first, second] = await inTurn(2, () =>
			rig.ask({ rows: [row], validation: { requireJson: true } }),
		);
		assert.deepEqual(story(first), [`${row.provider} bad_request`, `${row.provider} ok`]);
		assert.match(first.warnings.join(), new RegExp(feature));
		assert.deepEqual(story(second), [`${row.provider} ok`]);
	});
}

for (const [slot, server, name] of [
	['openai', 'openai2', 'max_tokens'],
	['openai2', 'openai', 'max_completion_tokens'],
]) {
	test(`a server that wants ${name} gets it on the resend, and from then on`, async () => {
		const { apiKey, baseUrl } = rig.practice[server];
		const ask = () =>
			rig.ask({
				rows: [{ ...STRICT, provider: slot, maxTokens: 50 }],
				keys: { [slot]: { apiKey, baseUrl } },
			});
		assert.deepEqual(
			(await inTurn(2, ask)).map((item) => item.attempts.length),
			[2, 1],
		);
		assert.equal(rig.practice[server].calls.at(-1).body[name], 50);
	});
}

test('a field that is not ours is not sent again', async () => {
	rig.practice.openai2.play(objection('temperature is unsupported'));
	assert.deepEqual(story(await rig.ask({ rows: [STRICT] })), ['openai2 bad_request']);
});

test('one schema that is too complex does not cost other schemas the JSON mode', async () => {
	const withKey = (key) => ({
		validation: { jsonSchema: { properties: { [key]: { type: 'string' } } } },
	});
	rig.practice.anthropic.play(objection('Schema is too complex.'), {
		text: '{}',
	});
	await rig.ask(withKey('a'));
	assert.equal((await sentBy('anthropic', withKey('a'))).output_config, undefined);
	assert.ok((await sentBy('anthropic', withKey('b'))).output_config);
});

test('a refusal is remembered only if the resend gets through', async () => {
	const row = { ...STRICT, maxTokens: 5000 };
	rig.practice.openai2.play(objection('max_tokens is not supported'), 'ok');
	assert.equal((await rig.ask({ rows: [row] })).status, 'degraded');
	assert.equal((await sentBy({ ...row, maxTokens: 100 })).max_tokens, 100);
});

for (const [status, message] of [
	[400, 'The compiled grammar is too large. Simplify your tool schemas.'],
	[400, 'Schemas contains too many optional parameters (87). (limit: 24)'],
	[400, 'Request contains an invalid argument.'],
	[422, 'Structured outputs are not available for this deployment.'],
	[400, '该模型不支持此参数'],
]) {
	test(`after "${message}" the request goes again without its JSON mode`, async () => {
		rig.playAll(({ body }) => (body.response_format ? objection(message, status) : { text: '{}' }));
		const item = await rig.ask({ rows: ['openai'], validation: { requireJson: true } });
		assert.deepEqual(story(item), ['openai bad_request', 'openai ok']);
	});
}

test('an error about something else does not cost the JSON mode a second call', async () => {
	for (const step of [objection('The PDF is corrupt.'), objection('Bad schema cache.', 500)]) {
		rig.playAll(step);
		const item = await rig.ask({ rows: ['openai'], validation: { requireJson: true } });
		assert.equal(item.attempts.length, 1);
	}
});

for (const [status, message] of [
	[400, 'System role not supported'],
	[500, 'Conversation roles must alternate user/assistant/user/assistant/...'],
	[400, "Unsupported value: 'messages[0].role' does not support 'system' with this model."],
	[400, 'Developer instruction is not enabled for this model'],
]) {
	test(`after "${message}" the system text goes in the first turn, from then on`, async () => {
		rig.playAll(({ body }) =>
			body.messages[0].role === 'system' ? objection(message, status) : 'ok',
		);
		const settings = { options: { systemPrompt: 'Be brief.' } };
		assert.equal((await rig.ask({ rows: ['openai'], ...settings })).status, 'success');
		const [first, ...others] = (await sentBy('openai', settings)).messages;
		assert.match(first.content, /^Be brief\.\s+A question\.$/);
		assert.deepEqual(others, []);
	});
}

test('an error that only mentions a system keeps the role', async () => {
	for (const message of ['The system message is too long.', 'Our system is not available.']) {
		rig.playAll(objection(message));
		const item = await rig.ask({ rows: ['openai'], options: { systemPrompt: 'Be brief.' } });
		assert.equal(item.attempts.length, 1, message);
	}
});

const RESPONSES = { provider: 'openai', api: 'responses' };
const onResponses = (step) => (call) => (call.path.endsWith('/responses') ? step : 'ok');

for (const [server, step] of Object.entries({
	'a FastAPI server': { status: 404, body: { detail: 'Not Found' } },
	Ollama: { status: 404, body: '404 page not found' },
	Express: { status: 404, body: '<html><pre>Cannot POST /v1/responses</pre></html>' },
	'llama.cpp': objection('File Not Found', 404, { type: 'not_found_error' }),
	'LM Studio': {
		status: 200,
		body: { error: 'Unexpected endpoint or method. (POST /v1/responses)' },
	},
	'a web app': 'html',
	'a proxy': { status: 405, body: '' },
	'a gateway': objection('not implemented', 500),
})) {
	test(`a Responses row works on ${server} that has only Chat Completions`, async () => {
		rig.playAll(onResponses(step));
		const [first, second] = await inTurn(2, () => rig.ask({ rows: [RESPONSES] }));
		assert.deepEqual(story(first), ['openai bad_request', 'openai ok']);
		assert.match(first.warnings.join(), /no Responses API/);
		assert.deepEqual(story(second), ['openai ok']);
	});
}

test('a Responses row whose model is unknown, or whose server is down, stays on its API', async () => {
	for (const [step, reason] of [
		[objection('The model `x` does not exist.', 404), 'model_not_found'],
		['500', 'server_error'],
	]) {
		rig.playAll(onResponses(step));
		assert.deepEqual(story(await rig.ask({ rows: [RESPONSES] })), [`openai ${reason}`]);
	}
});

test('a model that only the Responses API serves is asked there', async () => {
	const refusal = objection('This model is only supported in v1/responses.', 404);
	rig.playAll(({ path }) => (path.endsWith('/responses') ? 'ok' : refusal));
	assert.deepEqual(story(await rig.ask({ rows: ['openai'] })), ['openai bad_request', 'openai ok']);
});
