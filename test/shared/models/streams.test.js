const assert = require('node:assert/strict');
const { test } = require('node:test');
const { read } = require('../../support/replies');
const { ANSWER, DONE, STREAMS, block, chat, gemini, item, play } = require('./streamFixtures');

const verdict = async (wire, events) => read(wire, (await play(wire, events)).json);
const completed = (...output) => ({ type: 'response.completed', response: { output } });

for (const [wire, events] of Object.entries(STREAMS)) {
	test(`${wire}: a stream reads as the whole reply would`, async () => {
		const { json, shown, isCutOff } = await play(wire, events);
		const { modelId: model, tokens, reply } = read(wire, json);
		assert.deepEqual([isCutOff, shown, reply.text, model], [false, ANSWER, ANSWER, 'm']);
		assert.deepEqual([tokens.input, tokens.output], [12, 7]);
		const calls = reply.toolCalls.map(({ vendorId, name, input }) => [vendorId, name, input]);
		assert.deepEqual(calls, [['c1', 'find', { q: 1 }]]);
		assert.match(JSON.stringify(reply.native.data), /"sig"/);
	});

	test(`${wire}: a stream that stops anywhere before its ending is cut off`, async () => {
		const ending = events.length - (wire === 'openai' ? 3 : 1);
		for (let count = 1; count <= ending; count++) {
			assert.equal((await play(wire, events.slice(0, count))).isCutOff, true, `${count} events`);
		}
	});

	test(`${wire}: an event that does not parse leaves no answer`, async () => {
		assert.equal((await play(wire, events.toSpliced(2, 0, 'data: {"te\n\n'))).isCutOff, true);
	});

	for (const [shape, error, reason] of [
		['nested', { type: 'error', error: { type: 'overloaded_error' } }, 'server_error'],
		['flat', { type: 'error', code: 'insufficient_quota' }, 'billing'],
		['that is a string', { error: 'Too many requests' }, 'rate_limited'],
		['named only by its event', 'event: error\ndata: Rate limit hit\n\n', 'rate_limited'],
		['in a field of its own', 'error: {"code":401}\n\n', 'auth_failed'],
		['as bare JSON', '{\n  "error": {\n    "code": 429\n  }\n}', 'rate_limited'],
	]) {
		test(`${wire}: an error ${shape} is classified`, async () => {
			const { json, isCutOff } = await play(wire, [...events.slice(0, 3), error]);
			assert.deepEqual([read(wire, json).failure.reason, isCutOff], [reason, false]);
		});
	}
}

const PING = ': ping\n\n';

for (const [wire, steps] of Object.entries({
	anthropic: [
		[{ type: 'message_start', message: { content: [] } }],
		[{ type: 'ping' }],
		[block.start(0, { type: 'thinking' }), 'thinking'],
		[{ type: 'ping' }, 'thinking'],
		[block.stop(0), 'progress'],
		[{ type: 'ping' }],
		[block.start(1, { type: 'text', text: '' })],
		[block.delta(1, 'text_delta', { text: '' })],
		[block.delta(1, 'text_delta', { text: 'Hi' }), 'Hi'],
		[block.start(2, { type: 'tool_use' }), 'progress'],
		[block.delta(2, 'input_json_delta', { partial_json: '' })],
		[block.delta(2, 'input_json_delta', { partial_json: '{' }), 'progress'],
	],
	openai: [
		[PING],
		['data:\n\n'],
		[chat({ role: 'assistant', content: '', reasoning_details: [], tool_calls: [{ index: 0 }] })],
		[chat({ reasoning_content: 'Hm' }), 'thinking'],
		[chat({ content: [{ type: 'thinking', thinking: [{ text: 'Hm' }] }] }), 'thinking'],
		[PING],
		[chat({ content: 'Hi' }), 'Hi'],
		[chat({ tool_calls: [{ function: { arguments: '{' } }] }), 'progress'],
	],
	responses: [
		[{ type: 'response.created', response: {} }],
		[{ type: 'keepalive' }],
		[item.added(0, { type: 'reasoning' }), 'thinking'],
		[{ type: 'keepalive' }, 'thinking'],
		[PING, 'thinking'],
		[item.done(0, { type: 'reasoning' }), 'progress'],
		[PING],
		[item.added(1, { type: 'message' })],
		[item.delta(1, 'output_text', 'Hi'), 'Hi'],
		[item.delta(2, 'function_call_arguments', '{'), 'progress'],
	],
	gemini: [
		[gemini([{ text: '' }])],
		[gemini([{ text: 'Hm', thought: true }]), 'thinking'],
		[PING],
		[gemini([{ text: 'Hi' }]), 'Hi'],
		[gemini([{ functionCall: { name: 'find' } }]), 'progress'],
	],
})) {
	test(`${wire}: work is progress, and a keep-alive only inside a thinking block`, async () => {
		const nameOf = ({ text, isThinking }) => text ?? (isThinking ? 'thinking' : 'progress');
		const events = steps.map(([event]) => event);
		const expected = steps.flatMap(([, name]) => name ?? []);
		assert.deepEqual((await play(wire, events)).deltas.map(nameOf), expected);
	});
}

test('Chat ends with a finish reason or with [DONE], which ends no other protocol', async () => {
	assert.equal((await play('openai', [chat({ content: 'Hi' }, 'stop')])).isCutOff, false);
	assert.equal((await play('openai', [chat({ content: 'Hi' }), DONE])).isCutOff, false);
	assert.equal((await play('gemini', [gemini([{ text: 'Hi' }]), DONE])).isCutOff, true);
});

for (const [what, wire, events, reason] of [
	['a stop after the real reason', 'openai', [chat({}, 'length'), chat({}, 'stop')], 'truncated'],
	['an error after the stop', 'openai', [chat({}, 'stop'), { error: { code: 402 } }], 'billing'],
	['an error in a choice', 'openai', [{ choices: [{ error: { code: 402 } }] }], 'billing'],
	['a refusal in deltas', 'openai', [chat({ refusal: 'No' }), DONE], 'refusal'],
	['a refusal in deltas', 'responses', [item.delta(0, 'refusal', 'No'), completed()], 'refusal'],
	['a filter after STOP', 'gemini', [gemini([], 'STOP'), gemini([], 'RECITATION')], 'refusal'],
	['a blocked prompt', 'gemini', [{ promptFeedback: { blockReason: 'SAFETY' } }], 'refusal'],
	['a failed response', 'responses', [{ type: 'response.failed', response: {} }], 'server_error'],
]) {
	test(`${wire}: ${what} is ${reason}`, async () => {
		const { json, isCutOff } = await play(wire, events);
		assert.deepEqual([read(wire, json).failure.reason, isCutOff], [reason, false]);
	});
}

test("Chat keeps OpenRouter's cost and joins its signed reasoning, and finds Groq's usage", async () => {
	const { json } = await play('openai', STREAMS.openai);
	assert.equal(json.usage.cost, 0.5);
	assert.deepEqual(json.choices[0].message.reasoning_details, [
		{ type: 'reasoning.text', text: 'Hm', signature: 'sig' },
	]);
	const groq = { ...chat({}, 'stop'), x_groq: { usage: { prompt_tokens: 3 } } };
	assert.equal((await verdict('openai', [groq])).tokens.input, 3);
});

const fragment = (index, id, name, input) => ({ index, id, function: { name, arguments: input } });
const A = '{"a":1}';
const B = '{"b":2}';

for (const [how, fragments] of Object.entries({
	'take turns': [
		fragment(0, 'x', 'f', '{"a"'),
		fragment(1e9, 'y', 'g', B),
		fragment(0, '', '', ':1}'),
	],
	'share an index': [fragment(0, 'x', 'f', A), fragment(0, 'y', 'g', B)],
	'have no index and no id': [fragment(null, '', 'f', A), fragment(null, '', 'g', B)],
	'are named late': [fragment(0, 'x', '', A), fragment(0, 'x', 'f'), fragment(1, 'y', 'g', B)],
	'hold objects': [fragment(0, 'x', 'f', { a: 1 }), fragment('__proto__', 'y', 'g', { b: 2 })],
})) {
	test(`Chat tells apart tool calls that ${how}`, async () => {
		const events = fragments.map((call) => chat({ tool_calls: [call] }));
		const { reply } = await verdict('openai', [...events, DONE]);
		const calls = reply.toolCalls.map(({ name, input }) => name + JSON.stringify(input));
		assert.deepEqual(calls, [`f${A}`, `g${B}`]);
	});
}

test('Chat does not mix several choices', async () => {
	const other = { choices: [{ index: 1, delta: { content: 'Ho' } }] };
	assert.equal((await play('openai', [chat({ content: 'Hi' }), other, DONE])).shown, 'Hi');
});

test("Anthropic's tool input that does not parse is no input", async () => {
	const { reply } = await verdict('anthropic', STREAMS.anthropic.toSpliced(11, 1));
	assert.equal(reply.toolCalls[0].input, undefined);
});

test('Gemini keeps a signed part apart', async () => {
	const signed = { text: 'c', thoughtSignature: 'sig' };
	const events = [{ text: 'a' }, { text: 'b' }, signed, { text: 'd' }].map((part) =>
		gemini([part]),
	);
	const { json } = await play('gemini', events);
	assert.deepEqual(json.candidates[0].content.parts, [{ text: 'ab' }, signed, { text: 'd' }]);
});

const HI = item.message('Hi');
const hiAt = (index) => item.delta(index, 'output_text', 'Hi');

for (const [how, events] of Object.entries({
	'only in its ending': [completed(HI)],
	'only in a finished item': [item.done(0, HI), completed()],
	'only in deltas': [hiAt(0), completed()],
	'partly in deltas': [item.delta(0, 'output_text', 'H'), completed(HI)],
	'under two indexes': [hiAt(0), item.done(1, HI), completed(HI)],
	'that its ending contradicts': [hiAt(0), completed(item.message('Ho'))],
})) {
	test(`Responses text ${how} is shown once, and is the answer`, async () => {
		const { json, shown } = await play('responses', events);
		assert.deepEqual([shown, read('responses', json).reply.text], ['Hi', 'Hi']);
	});
}
