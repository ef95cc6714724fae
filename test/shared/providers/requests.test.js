const assert = require('node:assert/strict');
const { test } = require('node:test');
const { inTurn, story, useRig } = require('../../support/rig');

const rig = useRig();
const RESPONSES = { provider: 'openai', api: 'responses' };

/** What the practice provider, which refuses what the real one does, received and accepted. */
async function sentBy(row, settings) {
	const item = await rig.ask({ rows: [row], ...settings });
	assert.equal(item.attempts.length, 1, item.attempts[0]?.message);
	assert.equal(item.attempts[0].http_status, 200, item.attempts[0].message);
	return rig.practice[row.provider ?? row].calls.at(-1).body;
}

test('nothing is sent that was not asked for', async () => {
	const { model } = rig;
	const text = 'A question.';
	assert.deepEqual(await sentBy('anthropic'), {
		model,
		max_tokens: 8192,
		messages: [{ role: 'user', content: [{ type: 'text', text }] }],
	});
	assert.deepEqual(await sentBy('openai'), { model, messages: [{ role: 'user', content: text }] });
	assert.deepEqual(await sentBy('gemini'), { contents: [{ role: 'user', parts: [{ text }] }] });
	assert.deepEqual(await sentBy(RESPONSES), {
		model,
		store: false,
		input: [{ role: 'user', content: [{ type: 'input_text', text }] }],
	});
});

test('each server gets the output limit under its own name', async () => {
	const settings = { options: { maxTokens: 77, temperature: 0 } };
	assert.equal((await sentBy('anthropic', settings)).max_tokens, 77);
	assert.equal((await sentBy('openai', settings)).max_completion_tokens, 77);
	assert.equal((await sentBy({ provider: 'openai2', maxTokens: 5 }, settings)).max_tokens, 5);
	assert.equal((await sentBy(RESPONSES, settings)).max_output_tokens, 77);
	assert.deepEqual((await sentBy('gemini', settings)).generationConfig, {
		maxOutputTokens: 77,
		temperature: 0,
	});
});

test('extraBody is merged in depth', async () => {
	const extraBody = '{"generationConfig": {"thinkingConfig": {"thinkingLevel": "LOW"}}}';
	const { generationConfig } = await sentBy({ provider: 'gemini', maxTokens: 9, extraBody });
	assert.deepEqual(generationConfig, {
		maxOutputTokens: 9,
		thinkingConfig: { thinkingLevel: 'LOW' },
	});
});

for (const row of ['anthropic', 'openai', 'gemini', RESPONSES]) {
	test(`${row.api ?? row} takes system text, several turns, an image and a PDF`, async () => {
		const messages = ['user one', 'user two', 'assistant three', 'user four'].map((turn) => ({
			role: turn.split(' ')[0],
			content: turn,
		}));
		const binary = {
			photo: { mimeType: 'image/JPG', data: 'cGhvdG8=' },
			paper: { mimeType: 'application/pdf', data: 'cGFwZXI=', fileName: 'paper.pdf' },
		};
		const body = await sentBy(row, {
			inputMode: 'request',
			host: { items: [{ json: { body: { system: 'Be brief.', messages } }, binary }] },
			options: { binaryProperties: 'photo, paper' },
		});
		const inOrder =
			'Be brief.*user one.*user two.*assistant three.*image/jpeg.*cGhvdG8=.*application/pdf.*cGFwZXI=.*user four';
		assert.match(JSON.stringify(body), new RegExp(inOrder));
	});
}

test('Gemma, which refuses a system instruction, gets it in the first turn', async () => {
	const body = await sentBy(
		{ provider: 'gemini', model: 'gemma-4' },
		{ options: { systemPrompt: 'Be brief.' } },
	);
	assert.deepEqual(body, {
		contents: [{ role: 'user', parts: [{ text: 'Be brief.' }, { text: 'A question.' }] }],
	});
});

const AWKWARD_SCHEMA = {
	$schema: 'https://json-schema.org/draft/2020-12/schema',
	type: 'object',
	$defs: { name: { type: 'string', minLength: 2, pattern: '^(?!x)' } },
	properties: {
		name: { $ref: '#/$defs/name' },
		age: { type: 'integer', minimum: 0, multipleOf: 1 },
		kind: { const: 'person' },
		contact: { oneOf: [{ type: 'string', format: 'idn-email' }, { type: 'null' }] },
		tags: { type: 'array', items: { type: 'string' }, minItems: 2, uniqueItems: true },
	},
	allOf: [{ required: ['name'] }],
	not: { required: ['secret'] },
};

test('each native JSON mode gets a schema that it takes, and the model is told the original', async () => {
	rig.playAll({ text: '{"name": "Ada"}' });
	const settings = { validation: { jsonSchema: JSON.stringify(AWKWARD_SCHEMA) } };

	const anthropic = await sentBy('anthropic', settings);
	assert.ok(anthropic.system.includes(JSON.stringify(AWKWARD_SCHEMA)));
	assert.deepEqual(anthropic.output_config.format.schema, {
		type: 'object',
		required: ['name'],
		additionalProperties: false,
		properties: {
			name: { type: 'string' },
			age: { type: 'integer' },
			kind: { type: 'string', enum: ['person'] },
			contact: { anyOf: [{ type: 'string' }, { type: 'null' }] },
			tags: { type: 'array', items: { type: 'string' } },
		},
	});
	assert.equal((await sentBy('openai', settings)).response_format.json_schema.strict, false);
	assert.equal((await sentBy(RESPONSES, settings)).text.format.type, 'json_schema');
	const { responseJsonSchema } = (await sentBy('gemini', settings)).generationConfig;
	assert.deepEqual(responseJsonSchema.properties.age, { type: 'integer', minimum: 0 });
});

test('OpenAI is strict only for a schema that already qualifies', async () => {
	const jsonSchema = {
		type: 'object',
		properties: { a: { type: 'string' } },
		required: ['a'],
		additionalProperties: false,
	};
	const body = await sentBy('openai', { validation: { jsonSchema: JSON.stringify(jsonSchema) } });
	assert.deepEqual(body.response_format.json_schema, {
		name: 'answer',
		schema: jsonSchema,
		strict: true,
	});
});

for (const [kind, validation, answer, openAiMode] of [
	['no schema', { requireJson: true }, {}, 'json_object'],
	['an array', { jsonSchema: { type: 'array' } }, [1], undefined],
	['a choice', { jsonSchema: { enum: ['yes', 'no'] } }, 'yes', undefined],
	[
		'a map',
		{
			jsonSchema: {
				properties: { a: { type: 'number' } },
				additionalProperties: { type: 'number' },
			},
		},
		{ b: 1 },
		'json_schema',
	],
	[
		'a key that a branch needs',
		{ jsonSchema: { properties: { a: { type: 'number' } }, oneOf: [{ required: ['b'] }] } },
		{ b: 1 },
		'json_schema',
	],
	['a free object', { jsonSchema: { type: 'object' } }, { a: 1 }, 'json_schema'],
	[
		'recursion',
		{ jsonSchema: { properties: { child: { $ref: '#' } } } },
		{ child: {} },
		'json_object',
	],
	[
		'a key outside it',
		{ jsonSchema: { properties: { a: { type: 'string' } } }, requiredKeys: 'b' },
		{ b: 1 },
		'json_object',
	],
]) {
	test(`no native mode is asked for that would forbid a valid answer: ${kind}`, async () => {
		rig.playAll({ text: JSON.stringify(answer) });
		assert.equal((await sentBy('anthropic', { validation })).output_config, undefined);
		assert.equal((await sentBy('openai', { validation })).response_format?.type, openAiMode);
	});
}

const objection = (status, body) => ({ status, body });

for (const [feature, row, refusal, isSent] of [
	[
		'temperature',
		{ provider: 'anthropic', temperature: 0.2 },
		objection(400, { error: { message: '`temperature` is deprecated for this model.' } }),
		(body) => 'temperature' in body,
	],
	[
		'JSON mode',
		{ provider: 'openai2' },
		objection(400, { error: { message: 'This response_format type is unavailable now' } }),
		(body) => 'response_format' in body,
	],
	[
		'JSON mode',
		{ provider: 'gemini' },
		objection(400, { error: { message: 'JSON mode is not enabled for this model' } }),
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
			rig.ask({ rows: [{ provider: slot, maxTokens: 50 }], keys: { [slot]: { apiKey, baseUrl } } });
		assert.deepEqual(
			(await inTurn(2, ask)).map((item) => item.attempts.length),
			[2, 1],
		);
		assert.equal(rig.practice[server].calls.at(-1).body[name], 50);
	});
}

test('a limit that is too high, or a field that is not ours, is not sent again', async () => {
	for (const message of [
		'Invalid max_tokens value, the valid range is [1, 8192]',
		'temperature is unsupported',
	]) {
		rig.practice.openai2.play(objection(400, { error: { message } }));
		const item = await rig.ask({ rows: [{ provider: 'openai2', maxTokens: 99_999 }] });
		assert.deepEqual(story(item), ['openai2 bad_request']);
	}
});

test('one schema that is too complex does not cost other schemas the JSON mode', async () => {
	const withKey = (key) => ({
		validation: { jsonSchema: { properties: { [key]: { type: 'string' } } } },
	});
	rig.practice.anthropic.play(objection(400, { error: { message: 'Schema is too complex.' } }), {
		text: '{}',
	});
	await rig.ask(withKey('a'));
	assert.equal((await sentBy('anthropic', withKey('a'))).output_config, undefined);
	assert.ok((await sentBy('anthropic', withKey('b'))).output_config);
});

test('a refusal is remembered only if the resend gets through', async () => {
	const row = { provider: 'openai2', maxTokens: 5000 };
	rig.practice.openai2.play(
		objection(400, { error: { message: 'max_tokens above 4096 is not supported' } }),
		'ok',
	);
	assert.equal((await rig.ask({ rows: [row] })).status, 'degraded');
	assert.equal((await sentBy({ ...row, maxTokens: 100 })).max_tokens, 100);
});

test('a schema whose references multiply is sent in words only', async () => {
	const level = (next) => ({
		properties: Object.fromEntries(
			[...'abcdefghijkl'].map((key) => [key, { $ref: `#/$defs/${next}` }]),
		),
	});
	const $defs = {
		two: level('three'),
		three: level('leaf'),
		leaf: { type: 'string', description: 'x'.repeat(100_000) },
	};
	rig.playAll({ text: '{}' });
	const body = await sentBy('openai', { validation: { jsonSchema: { ...level('two'), $defs } } });
	assert.deepEqual(body.response_format, { type: 'json_object' });
});

test('what extraBody sets is not also set by us', async () => {
	const extraBody = { max_tokens: 9, response_format: { type: 'json_object' } };
	const validation = { jsonSchema: { type: 'object' } };
	const body = await sentBy({ provider: 'openai2', maxTokens: 50, extraBody }, { validation });
	assert.deepEqual([body.max_tokens, body.response_format], [9, { type: 'json_object' }]);
});

test("one request's own trouble never opens a circuit", async () => {
	const prompt = 'Why do I get "invalid api key"?';
	rig.practice.gemini.play(
		objection(400, { error: { message: `Unsupported content: ${prompt}` } }),
		{ status: 200, body: { candidates: [{ finishReason: 'OTHER' }] } },
	);
	const items = await inTurn(3, () =>
		rig.ask({ prompt, rows: ['gemini', 'openai'], options: { failureThreshold: 1 } }),
	);
	assert.deepEqual(
		items.map((item) => story(item)[0]),
		['gemini bad_request', 'gemini bad_response', 'gemini bad_response'],
	);
});

test('a repair shows the model its answer and what was wrong; the next row starts afresh', async () => {
	rig.practice.openai.play({ text: '{"score": "9"}' });
	rig.practice.gemini.play({ text: '{"score": 9}' });
	const validation = { jsonSchema: { properties: { score: { type: 'number' } } } };
	const item = await rig.ask({ rows: ['openai', 'gemini'], validation });
	assert.deepEqual(story(item), ['openai schema_mismatch', 'openai schema_mismatch', 'gemini ok']);

	const [answer, correction] = rig.practice.openai.calls[1].body.messages.slice(-2);
	assert.deepEqual(answer, { role: 'assistant', content: '{"score": "9"}' });
	assert.match(correction.content, /\/score must be number/);
	assert.equal(rig.practice.gemini.calls[0].body.contents.length, 1);
});

test('an empty answer is repaired without an empty turn, which Anthropic would refuse', async () => {
	rig.practice.anthropic.play('empty', 'ok');
	assert.deepEqual(story(await rig.ask()), ['anthropic empty', 'anthropic ok']);
});

test('a key pasted with spaces or "Bearer", and a Gemini model with "models/", work', async () => {
	for (const provider of ['anthropic', 'openai', 'gemini']) {
		const keys = { [provider]: { apiKey: ` Bearer ${rig.practice[provider].apiKey}\u200B\n` } };
		await sentBy({ provider, model: provider === 'gemini' ? ' models/flash' : 'm' }, { keys });
	}
	assert.equal(rig.practice.gemini.calls[0].path, '/gemini/v1beta/models/flash:generateContent');
});

test('a local server gets no Authorization header without a key, and the extra header', async () => {
	rig.practice.openai2.apiKey = '';
	await sentBy('openai2', { keys: { openai2: { headerName: 'X-Team: ', headerValue: 'blue' } } });
	const { authorization, 'x-team': team } = rig.practice.openai2.calls[0].headers;
	assert.deepEqual([authorization, team], [undefined, 'blue']);
});

test('a redirect is not followed, so the key goes nowhere else', async () => {
	rig.practice.openai.play({
		status: 307,
		headers: { location: `${rig.practice.openai2.baseUrl}/chat/completions` },
	});
	const item = await rig.ask({ rows: ['openai'] });
	assert.deepEqual([story(item), rig.callCount], [['openai bad_response'], 1]);
});

test("the credential's allowed domains hold", async () => {
	const limitedTo = (allowedDomains) => ({
		openai: { allowedHttpRequestDomains: 'domains', allowedDomains },
	});
	const item = await rig.ask({ rows: ['openai'], keys: limitedTo('api.openai.com') });
	assert.match(item.attempts[0].message, /allowed domains/);
	assert.equal(rig.callCount, 0);
	await sentBy('openai', { keys: limitedTo('127.0.0.1') });
});

test('a key that a provider echoes, in an error or in an answer, is nowhere in the item', async () => {
	const { anthropic, openai } = rig.practice;
	anthropic.play(
		objection(403, { error: { message: `Consumer 'api_key:${anthropic.apiKey}' is suspended` } }),
	);
	openai.play({ text: `{"key": "${openai.apiKey}"}` });
	const item = await rig.ask({ validation: { requireJson: true } });
	assert.deepEqual(item.parsed, { key: '[hidden]' });
	assert.doesNotMatch(JSON.stringify(item), /key-0000/);
});
