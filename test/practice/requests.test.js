// Other tests trust the practice providers to refuse a wrong request. These show that they do.

const assert = require('node:assert/strict');
const { after, before, beforeEach, describe, test } = require('node:test');
const { startPractice } = require('../../scripts/practice');

let practice;
before(async () => (practice = await startPractice()));
beforeEach(() => practice.reset());
after(() => practice.close());

const QUESTION = { role: 'user', content: 'Weather?' };
const CITY = { type: 'object', properties: { city: { type: 'string' } }, required: ['city'] };
const TWO_CALLS = { toolCalls: [{ name: 'weather' }, { name: 'time' }] };

async function post(url, headers, body) {
	const response = await fetch(url, { method: 'POST', headers, body: JSON.stringify(body) });
	return { status: response.status, body: await response.json() };
}

async function assertRefused(pendingReply, reason, status = 400) {
	const reply = await pendingReply;
	assert.match(JSON.stringify(reply.body), reason);
	assert.equal(reply.status, status);
}

describe('practice Anthropic', () => {
	const ask = (fields, headers) =>
		post(
			`${practice.anthropic.baseUrl}/v1/messages`,
			{ 'x-api-key': practice.anthropic.apiKey, 'anthropic-version': '2023-06-01', ...headers },
			{ model: 'any', max_tokens: 9, messages: [QUESTION], ...fields },
		);
	const withSchema = (schema) =>
		ask({ output_config: { format: { type: 'json_schema', schema } } });

	test('refuses a wrong key, version, limit, field, role or text', async () => {
		await assertRefused(ask({}, { 'x-api-key': 'wrong' }), /authentication_error/, 401);
		await assertRefused(ask({}, { 'anthropic-version': '' }), /anthropic-version/);
		await assertRefused(ask({ max_tokens: undefined }), /max_tokens/);
		await assertRefused(ask({ response_format: {} }), /response_format: Extra/);
		await assertRefused(ask({ messages: [{ role: 'system', content: 'x' }] }), /role/);
		await assertRefused(ask({ messages: [{ role: 'user', content: '' }] }), /non-empty/);
	});

	test('fits a supported schema and refuses another', async () => {
		const closed = { ...CITY, additionalProperties: false };
		assert.equal((await withSchema(closed)).body.content[0].text, '{"city":"practice"}');
		await assertRefused(withSchema(CITY), /additionalProperties/);
		await assertRefused(withSchema({ ...closed, properties: { n: { minimum: 1 } } }), /minimum/);
	});

	test('wants its tool turn back whole, and answered', async () => {
		const tools = [{ name: 'weather', input_schema: CITY }];
		const [thinking, use] = (await ask({ tools })).body.content;
		const result = { type: 'tool_result', tool_use_id: use.id, content: 'sunny' };
		const resume = (content, answer = [result]) =>
			ask({
				tools,
				messages: [QUESTION, { role: 'assistant', content }, { role: 'user', content: answer }],
			});

		assert.match((await resume([thinking, use])).body.content[0].text, /sunny/);
		await assertRefused(resume([use]), /cannot be modified/);
		await assertRefused(resume([{ ...thinking, signature: 'other' }, use]), /signature/);
		await assertRefused(resume([thinking, use], 'Well?'), /without `tool_result`/);
	});
});

describe('practice Bearer providers', () => {
	const call = (name, path, body) =>
		post(
			practice[name].baseUrl + path,
			{ authorization: `Bearer ${practice[name].apiKey}` },
			{ model: 'any', ...body },
		);
	const chat = (name, fields) =>
		call(name, '/chat/completions', { messages: [QUESTION], ...fields });

	test('each takes its own name for the output limit', async () => {
		assert.equal((await chat('openai', { max_completion_tokens: 9 })).status, 200);
		assert.equal((await chat('openai2', { max_tokens: 9 })).status, 200);
		await assertRefused(chat('openai', { max_tokens: 9 }), /unsupported_parameter/);
		await assertRefused(chat('openai2', { max_completion_tokens: 9 }), /extra_forbidden/, 422);
	});

	test('one refuses `stream_options`', async () => {
		const fields = { stream: true, stream_options: { include_usage: true } };
		await assertRefused(chat('openai2', fields), /extra_forbidden.*stream_options/, 422);
	});

	test('JSON modes need the word "json", or a schema that qualifies as strict', async () => {
		const json_schema = { name: 'city', schema: CITY, strict: true };
		await assertRefused(
			chat('openai', { response_format: { type: 'json_object' } }),
			/word 'json'/,
		);
		await assertRefused(
			chat('openai', { response_format: { type: 'json_schema', json_schema } }),
			/additionalProperties/,
		);
	});

	test('call ids follow the vendor, and every call needs its result', async () => {
		const id = 'toolu_0123456789';
		const tool_calls = [{ id, type: 'function', function: { name: 'weather', arguments: '{}' } }];
		const asked = [QUESTION, { role: 'assistant', content: null, tool_calls }];
		const messages = [...asked, { role: 'tool', tool_call_id: id, content: 'sunny' }];

		assert.match((await chat('openai', { messages })).body.choices[0].message.content, /sunny/);
		await assertRefused(chat('openai2', { messages }), /length of 9/);
		await assertRefused(chat('openai', { messages: asked }), /must be followed/);
	});

	test('one model takes tools only through Responses, with its reasoning sent back', async () => {
		const model = 'gpt-6.2-sol';
		const weather = { name: 'weather', parameters: CITY };
		const respond = (...input) =>
			call('openai', '/responses', { model, input, tools: [{ type: 'function', ...weather }] });
		await assertRefused(
			chat('openai', { model, tools: [{ type: 'function', function: weather }] }),
			/"param":"reasoning_effort"/,
		);

		const [reasoning, use] = (await respond(QUESTION)).body.output;
		const result = { type: 'function_call_output', call_id: use.call_id, output: 'sunny' };
		const { body } = await respond(QUESTION, reasoning, use, result);
		assert.match(body.output[0].content[0].text, /sunny/);
		await assertRefused(respond(QUESTION, use, result), /required 'reasoning' item/);
	});
});

describe('practice Gemini', () => {
	const question = { role: 'user', parts: [{ text: 'Weather?' }] };
	const ask = (fields, key = practice.gemini.apiKey) =>
		post(
			`${practice.gemini.baseUrl}/v1beta/models/any:generateContent`,
			{ 'x-goog-api-key': key },
			{ contents: [question], ...fields },
		);

	test("refuses a wrong key with a 400, and another vendor's fields", async () => {
		await assertRefused(ask({}, 'wrong'), /API_KEY_INVALID/);
		await assertRefused(ask({ max_tokens: 9 }), /Unknown name/);
		await assertRefused(ask({ contents: [{ ...question, role: 'assistant' }] }), /valid role/);
	});

	test('wants parallel calls together, under its signature or the one for foreign calls', async () => {
		practice.gemini.play(TWO_CALLS, 'ok');
		const [first, second] = (await ask()).body.candidates[0].content.parts;
		const resultOf = ({ functionCall: { name } }) => ({
			functionResponse: { name, response: { output: 'sunny' } },
		});
		const resume = (...parts) =>
			ask({
				contents: [
					question,
					{ role: 'model', parts },
					{ role: 'user', parts: parts.map(resultOf) },
				],
			});

		assert.equal((await resume(first, second)).status, 200);
		const foreign = { ...second, thoughtSignature: 'skip_thought_signature_validator' };
		assert.equal((await resume(foreign)).status, 200);
		await assertRefused(resume(first), /Corrupted/);
		await assertRefused(resume(second), /missing a thought_signature/);
	});
});
