// What reaches a row of what a client sends, and what is refused.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { QUESTION, post } = require('../support/endpointClients');
const { useEndpoints } = require('../support/endpointHost');
const { useRig } = require('../support/rig');

const rig = useRig();
const open = useEndpoints(rig);

const CHAT = 'chat/completions';
const CHAT_ROW = { provider: 'openai', api: 'chat' };
const RESPONSES_ROW = { provider: 'openai', api: 'responses' };
const PNG = Buffer.from('\x89PNG\r\n\x1a\n and the rest', 'latin1').toString('base64');
const PDF = Buffer.from('%PDF-1.4 and the rest').toString('base64');
const asking = (...content) => [{ role: 'user', content }];

/** The body that the row got. */
async function sentTo(row, path, request, endpoint = open({ rows: [row] })) {
	const response = await post(endpoint, path, request);
	assert.equal(response.status, 200, await response.text());
	return rig.practice[row.provider ?? row].calls.at(-1).body;
}

test('tuning reaches a row, whichever API it came by', async () => {
	for (const [path, request] of [
		[CHAT, { reasoning_effort: 'low', prediction: { type: 'content', content: 'Hi' } }],
		[
			'responses',
			{ reasoning: { effort: 'low', summary: 'auto' }, include: [], background: false },
		],
		[
			'messages',
			{ thinking: { type: 'enabled', budget_tokens: 1024 }, metadata: { user_id: 'u' } },
		],
		['messages', { thinking: { type: 'adaptive' }, output_config: { effort: 'low' }, tools: [] }],
	]) {
		const body = await sentTo(CHAT_ROW, path, { ...request, top_p: 0.5 });
		assert.deepEqual([body.reasoning_effort, body.top_p], ['low', 0.5]);
	}
});

test('a key that no row is given is accepted, and the owner is told', async () => {
	const endpoint = open();
	await sentTo('anthropic', CHAT, { min_p: 0.1, top_k: 5, user: 'u', echo: false }, endpoint);
	const { warnings } = await endpoint.item();
	assert.ok(warnings.includes('The caller sent "min_p", "top_k", which no row was given.'));
});

test('what would give a wrong result if ignored is refused by name, before any call', async () => {
	const endpoint = open();
	const url = 'https://example.com/a.pdf';
	for (const [path, request, name] of [
		[CHAT, { n: 2 }, 'n'],
		[CHAT, { functions: [{ name: 'find' }] }, 'functions'],
		[CHAT, { web_search_options: {} }, 'web_search_options'],
		[CHAT, { system: 'Be brief.' }, 'system'],
		[CHAT, { tools: [{ type: 'custom', custom: { name: 'find' } }] }, 'tools[0].type'],
		['responses', { previous_response_id: 'resp_1' }, 'previous_response_id'],
		['responses', { conversation: 'conv_1' }, 'conversation'],
		['responses', { prompt: { id: 'pmpt_1' } }, 'prompt'],
		['responses', { background: true }, 'background'],
		['responses', { response_format: { type: 'json_object' } }, 'response_format'],
		['responses', { tools: [{ type: 'web_search' }] }, 'tools[0].type'],
		['responses', { input: null }, 'input'],
		['responses', { input: [{ type: 'web_search_call' }] }, 'input[0].type'],
		['responses', { input: asking({ type: 'input_file', file_id: 'f' }) }, 'content[0].file_id'],
		['responses', { input: asking({ type: 'input_text', content: 'Hi' }) }, 'content[0].text'],
		['messages', { tools: [{ type: 'web_search_20250305', name: 'web' }] }, 'tools[0].type'],
		['messages', { mcp_servers: [{ url }] }, 'mcp_servers'],
		['messages', { inference_geo: 'us' }, 'inference_geo'],
		['messages', { messages: asking({ type: 'document', source: { type: 'url', url } }) }, 'url'],
		['messages', { messages: asking({ type: 'tool_result', tool_use_id: 'a' }) }, 'tool_use_id'],
		['messages', { messages: asking({ content: 'Hi' }) }, 'content[0].text'],
		['messages', '{"messages": [', 'body'],
	]) {
		const response = await post(endpoint, path, request);
		const { type, error } = await response.json();
		const shape = path === 'messages' ? 'error' : undefined;
		assert.deepEqual(
			[response.status, type, error?.type],
			[400, shape, 'invalid_request_error'],
			name,
		);
		assert.ok(error.message.includes(`${name}" `), error.message);
	}
	assert.equal(rig.callCount, 0);
});

test('images and files reach every kind of row', async () => {
	const source = (media_type, data) => ({ type: 'base64', media_type, data });
	const requests = {
		responses: {
			input: asking(
				{ type: 'input_text', text: 'A note.' },
				{ type: 'input_image', image_url: `data:image/png;base64,${PNG}`, detail: 'low' },
				{ type: 'input_file', filename: 'a.pdf', file_data: `data:application/pdf;base64,${PDF}` },
			),
		},
		messages: {
			messages: asking(
				{ type: 'document', source: { type: 'text', media_type: 'text/plain', data: 'A note.' } },
				{ type: 'image', source: source('image/png', PNG) },
				{ type: 'document', source: source('application/pdf', PDF) },
			),
		},
	};
	for (const [path, request] of Object.entries(requests)) {
		for (const row of ['anthropic', 'gemini', RESPONSES_ROW, CHAT_ROW]) {
			const sent = JSON.stringify(await sentTo(row, path, request));
			for (const wanted of [PNG, PDF, 'A note.']) assert.ok(sent.includes(wanted), sent);
		}
	}
	assert.match(
		JSON.stringify(await sentTo(RESPONSES_ROW, 'responses', requests.responses)),
		/"low"/,
	);
});

test('a file reaches the row although its part has a blank text too', async () => {
	const url = `data:image/png;base64,${PNG}`;
	const file_data = `data:application/pdf;base64,${PDF}`;
	for (const [path, key, part, data] of [
		[CHAT, 'messages', { type: 'image_url', image_url: { url } }, PNG],
		[CHAT, 'messages', { type: 'file', file: { file_data } }, PDF],
		['responses', 'input', { type: 'input_image', image_url: url }, PNG],
	]) {
		const request = { [key]: asking({ type: 'text', text: 'A note.' }, { ...part, text: '' }) };
		assert.ok(JSON.stringify(await sentTo('anthropic', path, request)).includes(data), part.type);
	}
});

test("a tool's error and image, cache marks and replayed thinking are read from Anthropic's clients", async () => {
	const cache_control = { type: 'ephemeral' };
	const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: PNG } };
	const call = { type: 'tool_use', id: 'a', name: 'find', input: {} };
	const { system, messages } = await sentTo('anthropic', 'messages', {
		system: [{ type: 'text', text: 'Be brief.', cache_control }],
		tools: [{ type: 'custom', name: 'find', input_schema: { type: 'object' } }],
		messages: [
			QUESTION,
			{ role: 'assistant', content: [{ type: 'thinking', thinking: 'Hm', signature: 'x' }, call] },
			...asking({
				type: 'tool_result',
				tool_use_id: 'a',
				is_error: true,
				content: [{ type: 'text', text: 'Gone.' }, image],
			}),
		],
	});

	assert.deepEqual(system[0].cache_control, cache_control);
	assert.deepEqual(
		messages[1].content.map(({ type }) => type),
		['tool_use'],
	);
	const [result] = messages[2].content;
	assert.deepEqual([result.is_error, result.content.at(-1).source], [true, image.source]);
});

test('every conversation that OpenAI takes is answered, in its own order', async () => {
	const turns = async (...messages) =>
		(await sentTo(CHAT_ROW, CHAT, { messages })).messages.map(
			({ role, content }) => `${role}: ${content}`,
		);
	const system = { role: 'system', content: 'Be brief.' };
	const refusal = { role: 'assistant', content: [{ type: 'refusal', refusal: 'No.' }] };

	assert.deepEqual(await turns(system), ['user: Be brief.']);
	assert.match(
		(await turns(QUESTION, { role: 'assistant', content: 'Once' }))[2],
		/^user: Continue/,
	);
	assert.deepEqual(await turns(system, QUESTION, refusal, { ...system, content: 'In French.' }), [
		'system: Be brief.',
		'user: Hello?',
		'assistant: No.',
		'user: <system>\nIn French.\n</system>',
	]);
});

test("each API's choice of tool reaches the row", async () => {
	const tools = [{ name: 'find' }, { name: 'drop' }];
	const find = { type: 'function', function: { name: 'find' } };
	rig.practice.openai.play({ toolCalls: [{ name: 'find', input: {} }] });

	for (const [path, tool_choice, expected] of [
		[
			CHAT,
			{ type: 'allowed_tools', allowed_tools: { mode: 'required', tools: [find] } },
			[1, 'required'],
		],
		['responses', { type: 'allowed_tools', mode: 'auto', tools: [tools[0]] }, [1, undefined]],
		['responses', { type: 'function', name: 'find' }, [2, find]],
		['messages', { type: 'tool', name: 'find' }, [2, find]],
		['messages', { type: 'any' }, [2, 'required']],
	]) {
		const body = await sentTo(CHAT_ROW, path, { tools, tool_choice });
		assert.deepEqual([body.tools.length, body.tool_choice], expected);
	}
});

test('a caller that wants one tool call at a time gets one, and the row is told', async () => {
	const tools = [{ name: 'find' }];
	rig.practice.openai.play({ toolCalls: [1, 2].map((n) => ({ name: 'find', input: { n } })) });

	for (const [path, request] of [
		[CHAT, { parallel_tool_calls: false }],
		['responses', { parallel_tool_calls: false }],
		['messages', { tool_choice: { type: 'auto', disable_parallel_tool_use: true } }],
	]) {
		const endpoint = open({ rows: [CHAT_ROW] });
		const body = await sentTo(CHAT_ROW, path, { tools, ...request }, endpoint);
		assert.deepEqual(
			[body.parallel_tool_calls, (await endpoint.item()).tool_calls.length],
			[false, 1],
		);
	}
});

test("signed reasoning goes back, though n8n's agent splits the calls and adds their ids", async () => {
	const endpoint = open({ rows: ['anthropic'] });
	const tools = [{ name: 'find' }];
	const toolCalls = [1, 2].map((n) => ({ name: 'find', input: { n } }));
	rig.practice.anthropic.play({ thinking: 'Let me see.', toolCalls }, 'ok');
	const { output } = await (await post(endpoint, 'responses', { tools })).json();

	const steps = output.flatMap(({ type, call_id, name, arguments: json }) => [
		{ type, call_id, name, arguments: JSON.stringify({ id: call_id, ...JSON.parse(json) }) },
		{ type: 'function_call_output', call_id, output: 'Found.' },
	]);
	const request = { tools, input: [QUESTION, ...steps] };
	const { messages } = await sentTo('anthropic', 'responses', request, endpoint);

	assert.deepEqual(
		messages.slice(1).map(({ content }) => content.map(({ type }) => type)),
		[
			['thinking', 'tool_use', 'tool_use'],
			['tool_result', 'tool_result'],
		],
	);
});

test('an output limit is raised to the least that the Responses API takes', async () => {
	assert.equal((await sentTo(RESPONSES_ROW, CHAT, { max_tokens: 3 })).max_output_tokens, 16);
});

test("a stream of Anthropic's starts with an estimate of its input, and ends with the count", async () => {
	const messages = [{ role: 'user', content: 'word '.repeat(1000) }];
	const body = await (await post(open(), 'messages', { messages, stream: true })).text();

	const [start, end] = body.match(/(?<="input_tokens":)\d+/g).map(Number);
	assert.ok(start > 800 && start < 2000, `${start}`);
	assert.equal(end, 10);
});

test('a file that no row takes is a 400', async () => {
	const input_audio = { data: Buffer.from('RIFF....WAVE').toString('base64'), format: 'wav' };
	const messages = asking({ type: 'input_audio', input_audio });

	const response = await post(open({ rows: ['anthropic'] }), CHAT, { messages });

	assert.deepEqual(
		[response.status, (await response.json()).error.code],
		[400, 'request_not_accepted'],
	);
});
