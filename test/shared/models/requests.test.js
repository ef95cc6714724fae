const assert = require('node:assert/strict');
const { test } = require('node:test');
const { acceptedBody, objection } = require('../../support/calls');
const { inTurn, story, useRig } = require('../../support/rig');

const rig = useRig();
const sentBy = (row, settings) => acceptedBody(rig, row, settings);
/** This server refuses stream_options, which would add a resend. */
const STRICT = { provider: 'openai2', stream: false };
const RESPONSES = { provider: 'openai', api: 'responses' };

test('nothing is sent that was not asked for', async () => {
	const { model } = rig;
	const text = 'A question.';
	assert.deepEqual(await sentBy('anthropic'), {
		model,
		stream: true,
		max_tokens: 8192,
		messages: [{ role: 'user', content: [{ type: 'text', text }] }],
	});
	assert.deepEqual(await sentBy('openai'), {
		model,
		stream: true,
		stream_options: { include_usage: true },
		messages: [{ role: 'user', content: text }],
	});
	assert.deepEqual(await sentBy('gemini'), { contents: [{ role: 'user', parts: [{ text }] }] });
	assert.deepEqual(await sentBy(RESPONSES), {
		model,
		stream: true,
		store: false,
		input: [{ role: 'user', content: [{ type: 'input_text', text }] }],
	});
});

test('each server gets the output limit under its own name', async () => {
	const settings = { options: { maxTokens: 77, temperature: 0 } };
	assert.equal((await sentBy('anthropic', settings)).max_tokens, 77);
	assert.equal((await sentBy('openai', settings)).max_completion_tokens, 77);
	assert.equal((await sentBy({ ...STRICT, maxTokens: 5 }, settings)).max_tokens, 5);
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
		const [photo, paper] = [btoa('\xff\xd8\xff\xdbphoto'), btoa('%PDF-1.7 paper')];
		const binary = {
			photo: { mimeType: 'image/JPG', data: photo },
			paper: { mimeType: 'application/pdf', data: paper, fileName: 'paper.pdf' },
		};
		const body = await sentBy(row, {
			inputMode: 'request',
			host: { items: [{ json: { body: { system: 'Be brief.', messages } }, binary }] },
			options: { binaryProperties: 'photo, paper' },
		});
		const inOrder = `Be brief.*user one.*user two.*assistant three.*image/jpeg.*${photo}.*application/pdf.*${paper}.*user four`;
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

test('what extraBody sets is not also set by us', async () => {
	const extraBody = { max_tokens: 9, response_format: { type: 'json_object' } };
	const validation = { jsonSchema: { type: 'object' } };
	const body = await sentBy({ ...STRICT, maxTokens: 50, extraBody }, { validation });
	assert.deepEqual([body.max_tokens, body.response_format], [9, { type: 'json_object' }]);
});

test("one request's own trouble never opens a circuit", async () => {
	const prompt = 'Why do I get "invalid api key"?';
	rig.practice.gemini.play(objection(`Unsupported content: ${prompt}`), {
		status: 200,
		body: { candidates: [{ finishReason: 'OTHER' }] },
	});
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
	assert.match(correction.content, /"score" must be a number/);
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
	assert.equal(
		rig.practice.gemini.calls[0].path,
		'/gemini/v1beta/models/flash:streamGenerateContent',
	);
});

test('a local server gets no Authorization header without a key, and the extra header', async () => {
	rig.practice.openai2.apiKey = '';
	await sentBy(STRICT, { keys: { openai2: { headerName: 'X-Team: ', headerValue: 'blue' } } });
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
	anthropic.play(objection(`Consumer 'api_key:${anthropic.apiKey}' is suspended`, 403));
	openai.play({ text: `{"key": "${openai.apiKey}"}` });
	const item = await rig.ask({ validation: { requireJson: true } });
	assert.deepEqual(item.parsed, { key: '[hidden]' });
	assert.doesNotMatch(JSON.stringify(item), /key-0000/);
});

const withLimit = (limit) => ({ generationConfig: { maxOutputTokens: limit } });

// prettier-ignore
for (const [row, limitIn] of [
	[{ provider: 'anthropic', maxTokens: 100 }, (body) => body.max_tokens],
	[{ provider: 'openai', maxTokens: 100 }, (body) => body.max_completion_tokens],
	[{ ...STRICT, maxTokens: 20, extraBody: { max_tokens: 100 } }, (body) => body.max_tokens],
	[{ ...RESPONSES, extraBody: { max_output_tokens: 100 } }, (body) => body.max_output_tokens],
	[{ provider: 'gemini', extraBody: withLimit(100) }, (body) => body.generationConfig.maxOutputTokens],
]) {
	test(`a caller can lower the limit of ${JSON.stringify(row)}, and not raise it`, async () => {
		const sent = [];
		for (const max_tokens of [50, 500, null]) {
			const host = { items: [{ json: { body: { prompt: 'Hi', max_tokens } } }] };
			sent.push(limitIn(await sentBy(row, { inputMode: 'request', host })));
		}
		assert.deepEqual(sent, [50, 100, 100]);
	});
}

test('Gemini, which matches results to calls by their order, gets them in that order', async () => {
	const call = (id) => ({ id, function: { name: 'weather', arguments: `{"city": "${id}"}` } });
	const messages = [
		{ role: 'user', content: 'Oslo or Rome?' },
		{ role: 'assistant', tool_calls: [call('Oslo'), call('Rome')] },
		{ role: 'tool', tool_call_id: 'Rome', content: 'sun' },
		{ role: 'tool', tool_call_id: 'Oslo', content: 'snow' },
	];
	const host = { items: [{ json: { body: { messages, tools: [{ name: 'weather' }] } } }] };
	const { contents } = await sentBy('gemini', { inputMode: 'request', host });
	assert.deepEqual(
		contents.at(-1).parts.map(({ functionResponse }) => functionResponse.response.output),
		['snow', 'sun'],
	);
});
