// A row takes over a tool loop that another began.

const assert = require('node:assert/strict');
const { json } = require('node:stream/consumers');
const { test } = require('node:test');
const { outputInText } = require('../../../dist/nodes/shared/protocols/inbound/toolOutput');
const { PROTOCOL_ROWS, objection } = require('../../support/calls');
const { inTurn, story, useRig } = require('../../support/rig');
const { serve } = require('../../support/serve');

const rig = useRig();
const PNG = Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex').toString('base64');
const TOOLS = [{ type: 'function', function: { name: 'look' } }];
const CHAT = PROTOCOL_ROWS['Chat Completions'];
const MISTRAL = { provider: 'openai2', stream: false };

const user = (content) => ({ role: 'user', content });
const calling = (...ids) => ({
	role: 'assistant',
	tool_calls: ids.map((id) => ({
		id,
		function: { name: 'look', arguments: '{"at":1790123456789012345}' },
	})),
});
const result = (id, content) => ({ role: 'tool', tool_call_id: id, content });
const LOOP = [user('The light?'), calling('a'), result('a', 'Red.')];
const IMAGE = { type: 'image_url', image_url: { url: `data:image/png;base64,${PNG}` } };
const WITH_IMAGE = [
	user('The light?'),
	calling('a', 'b'),
	result('b', 'Dark.'),
	result('a', [IMAGE]),
];

const ask = (row, messages, tools = TOOLS) => rig.request({ messages, tools }, { rows: [row] });
const sentTo = ({ provider }) => rig.practice[provider].calls.at(-1).body;
const resent = ({ provider }) => [`${provider} bad_request`, `${provider} ok`];

const IMAGE_IN = {
	Messages: ({ messages }) => messages[2].content[0].content[0].source.data,
	'Chat Completions': ({ messages }) => messages[4].content[1].image_url.url,
	Responses: ({ input }) => input[3].output[0].image_url,
	Gemini: ({ contents }) => contents[2].parts[3].inlineData.data,
};

for (const [protocol, row] of Object.entries(PROTOCOL_ROWS)) {
	test(`${protocol} is shown the image that a tool returned`, async () => {
		assert.deepEqual(story(await ask(row, WITH_IMAGE)), [`${row.provider} ok`]);
		assert.ok(IMAGE_IN[protocol](sentTo(row)).endsWith(PNG));
		assert.match(JSON.stringify(sentTo(row)), /Dark\./);
	});
}

test("an image in MCP's or Anthropic's form is one too, and a broken one is a 400", async () => {
	for (const block of [
		{ type: 'image', data: PNG, mimeType: 'image/png' },
		{ type: 'image', source: { type: 'base64', media_type: 'image/png', data: PNG } },
	]) {
		await ask(PROTOCOL_ROWS.Messages, [...LOOP.slice(0, 2), result('a', [block])]);
		assert.equal(IMAGE_IN.Messages(sentTo(PROTOCOL_ROWS.Messages)), PNG);
	}
	const bitmap = { type: 'image', data: PNG, mimeType: 'image/bmp' };
	const item = await ask(CHAT, [...LOOP.slice(0, 2), result('a', [bitmap])]);
	assert.match(item.output, /"messages\[2\].content\[0\]" is of type "image\/bmp"/);
});

test('a list of files that a tool found stays its text', async () => {
	const found = [
		{ type: 'file', mimeType: 'application/pdf', name: 'a.pdf' },
		{ type: 'image', mimeType: 'image/png', data: 'https://example.com/b.png' },
	];
	await ask(CHAT, [...LOOP.slice(0, 2), result('a', found)]);
	assert.equal(sentTo(CHAT).messages.at(-1).content, JSON.stringify(found));
});

test("an agent's tool has its images taken out of its JSON, and nothing else", () => {
	const image = { type: 'image', mimeType: 'image/png', data: PNG };
	const { output, files } = outputInText(
		JSON.stringify([{ response: [{ type: 'text', text: 'Now.' }, image] }]),
	);
	assert.equal(output, '[{"response":[{"type":"text","text":"Now."},"(attached file 1)"]}]');
	assert.deepEqual(files, [{ type: 'file', mediaType: 'image/png', base64: PNG }]);

	const record = `[{ "avatar": "${IMAGE.image_url.url}", "id": 1790123456789012345 }]`;
	assert.deepEqual(outputInText(record), { output: record, files: [] });
});

test('a server that takes only text in a result gets the image after it', async () => {
	const row = PROTOCOL_ROWS.Responses;
	rig.practice.openai.play(
		objection("Invalid type for 'input[3].output': expected a string."),
		'ok',
	);
	assert.deepEqual(story(await ask(row, WITH_IMAGE)), resent(row));
	assert.ok(sentTo(row).input.at(-1).content[1].image_url.endsWith(PNG));
});

test("Mistral gets an answer between a result and the user's next message, on any host", async () => {
	for (const messages of [[...LOOP, user('And now?')], WITH_IMAGE]) {
		const named = await ask({ ...MISTRAL, model: 'org/Devstral-Small' }, messages);
		assert.deepEqual(story(named), ['openai2 ok']);
	}
	const [first, second] = await inTurn(2, () => ask(MISTRAL, [...LOOP, user('And now?')]));
	assert.deepEqual([story(first), story(second)], [resent(MISTRAL), ['openai2 ok']]);

	await ask(CHAT, [...LOOP, user('And now?')]);
	assert.deepEqual(
		sentTo(CHAT).messages.map(({ role }) => role),
		['user', 'assistant', 'tool', 'user'],
	);
});

/** The practice providers refuse the fields that these servers demand, so each is a server's stand-in. */
for (const [message, isSatisfied] of [
	[
		'The `reasoning_content` in the thinking mode must be passed back to the API.',
		(turn) => turn.reasoning_content,
	],
	[
		'thinking is enabled but reasoning_content is missing in assistant tool call message',
		(turn) => turn.reasoning_content,
	],
	[
		'Function call is missing a thought_signature in functionCall parts.',
		(turn) => turn.tool_calls[0].extra_content?.google.thought_signature,
	],
]) {
	test(`a gateway's thinking model gets what it demands: ${message}`, async (t) => {
		const baseUrl = await gateway(t, ({ messages }) =>
			isSatisfied(messages[1]) ? undefined : message,
		);
		const run = () =>
			rig.request(
				{ messages: LOOP, tools: TOOLS },
				{ rows: ['openai'], keys: { openai: { baseUrl } } },
			);
		assert.deepEqual((await inTurn(2, run)).map(story), [resent(CHAT), ['openai ok']]);
	});
}

/** A Chat Completions server that answers unless `objectTo(body)` gives a message. */
async function gateway(t, objectTo) {
	const origin = await serve(t, async (request, response) => {
		const message = objectTo(await json(request));
		const answer = { choices: [{ message: { content: 'It is red.' }, finish_reason: 'stop' }] };
		response
			.writeHead(message ? 400 : 200)
			.end(JSON.stringify(message ? { error: { message } } : answer));
	});
	return `${origin}/v1`;
}

for (const [protocol, message] of [
	[
		'Messages',
		'messages.1.content.0.type: Expected `thinking` or `redacted_thinking`, but found `tool_use`.',
	],
	['Messages', 'The `content[].thinking` in the thinking mode must be passed back to the API.'],
	[
		'Chat Completions',
		'The toolConfig field must be defined when using toolUse and toolResult content blocks.',
	],
	['Responses', 'The `reasoning_text` in the thinking mode must be passed back to the API.'],
	[
		'Chat Completions',
		'When `thinking` is enabled, a final `assistant` message must start with a thinking block.',
	],
]) {
	test(`${protocol} is told the calls in words after: ${message}`, async () => {
		const row = PROTOCOL_ROWS[protocol];
		rig.practice[row.provider].play(objection(message), { text: 'It is red.' });
		assert.deepEqual(story(await ask(row, WITH_IMAGE)), resent(row));
		const sent = JSON.stringify(sentTo(row));
		assert.doesNotMatch(sent, /"assistant"|tool_result|"tool"|function_call/);
		assert.match(sent, new RegExp(`look.*1790123456789012345.*${PNG}.*Dark\\.`));
	});
}

test('a long number in an earlier call stays a number', async () => {
	await ask(CHAT, LOOP);
	assert.equal(
		sentTo(CHAT).messages[1].tool_calls[0].function.arguments,
		'{"at":1790123456789012345}',
	);
});

test("after a repair, Claude's later steps are taken at once", async () => {
	const row = PROTOCOL_ROWS.Messages;
	const call = (name) => ({ toolCalls: [{ name }] });
	rig.practice.anthropic.play(call('lok'), call('look'), call('look'), 'ok');
	const messages = [user('The light?')];
	const stories = await inTurn(3, async () => {
		const item = await ask(row, messages);
		for (const { id, name } of item.tool_calls ?? []) {
			messages.push({ role: 'assistant', tool_calls: [{ id, name }] }, result(id, 'Red.'));
		}
		return story(item);
	});
	assert.deepEqual(stories, [
		['anthropic invalid_json', 'anthropic ok'],
		['anthropic ok'],
		['anthropic ok'],
	]);
	assert.equal(sentTo(row).messages[3].content[0].type, 'thinking');
});

test("a call with a long id, sent back as the item has it, keeps its number and its model's reasoning", async () => {
	const written = '{"at":1790123456789012345}';
	const call = { id: 'theirs', type: 'function', function: { name: 'look', arguments: written } };
	const message = { reasoning_content: 'Let me see.', tool_calls: [call] };
	rig.practice.openai.play({ status: 200, body: { choices: [{ message }] } }, 'ok');
	const { tool_calls } = await ask(CHAT, [user('The light?')]);
	assert.deepEqual(tool_calls[0].arguments, { at: '1790123456789012345' });

	const answer = { role: 'assistant', tool_calls };
	await ask(CHAT, [user('The light?'), answer, result(tool_calls[0].id, 'Red.')]);

	const { reasoning_content, tool_calls: sent } = sentTo(CHAT).messages[1];
	assert.deepEqual([reasoning_content, sent[0].function.arguments], ['Let me see.', written]);
});

test('calls that come back in another order keep their own signatures', async () => {
	const calls = ['first', 'second'].map((id) => ({
		...{ id, type: 'function', function: { name: 'look', arguments: '{}' } },
		extra_content: { signature: id },
	}));
	const choices = [{ message: { tool_calls: calls } }];
	rig.practice.openai.play({ status: 200, body: { choices } }, 'ok');
	const tool_calls = (await ask(CHAT, [user('The light?')])).tool_calls.reverse();

	const results = tool_calls.map(({ id }) => result(id, 'Red.'));
	await ask(CHAT, [user('The light?'), { role: 'assistant', tool_calls }, ...results]);

	assert.deepEqual(sentTo(CHAT).messages[1].tool_calls, calls);
});

test('a recording that a tool returned is heard, and is never sent as text', async () => {
	const data = Buffer.from('RIFF0000WAVEfmt ').toString('base64');
	const rows = [PROTOCOL_ROWS.Messages, PROTOCOL_ROWS.Gemini];
	for (const block of [
		{ type: 'input_audio', input_audio: { data, format: 'wav' } },
		{ type: 'audio', data, mimeType: 'audio/wav' },
	]) {
		const messages = [...LOOP.slice(0, 2), result('a', [block])];
		const item = await rig.request({ messages, tools: TOOLS }, { rows });
		assert.deepEqual([story(item), item.skipped[0].reason], [['gemini ok'], 'unsupported_file']);
		const { inlineData } = sentTo(PROTOCOL_ROWS.Gemini).contents[2].parts.at(-1);
		assert.deepEqual(inlineData, { mimeType: 'audio/wav', data });
	}
});
