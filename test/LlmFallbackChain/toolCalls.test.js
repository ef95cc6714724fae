// A tool loop that a workflow runs itself, through the JSON request.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { PROTOCOL_ROWS } = require('../support/calls');
const { story, useRig } = require('../support/rig');

const rig = useRig();
const parameters = { type: 'object', properties: { port: { type: 'string' } } };
const tools = [{ type: 'function', function: { name: 'tide', parameters } }];
const question = { role: 'user', content: 'When is high tide?' };
const CALL = { toolCalls: [{ name: 'tide', input: { port: 'Leith' } }] };

const send = (body, { binary, ...settings } = {}) =>
	rig.ask({
		inputMode: 'request',
		host: { items: [{ json: { body }, binary }] },
		...settings,
	});

const answering = ({ tool_calls }) => [
	question,
	{ role: 'assistant', tool_calls },
	{ role: 'tool', tool_call_id: tool_calls[0].id, content: 'At 14:02.' },
];

for (const [protocol, row] of Object.entries(PROTOCOL_ROWS)) {
	test(`on ${protocol}, the item's tool_calls can be sent back with their results`, async () => {
		const practice = rig.practice[row.provider];
		practice.play(CALL, { text: 'Just after two.' });
		const first = await send({ messages: [question], tools }, { rows: [row] });
		const [{ id, ...call }] = first.tool_calls;
		assert.deepEqual([typeof id, call], ['string', { name: 'tide', arguments: { port: 'Leith' } }]);

		const second = await send({ messages: answering(first), tools }, { rows: [row] });
		assert.deepEqual([second.output, second.tool_calls], ['Just after two.', []]);
		assert.match(JSON.stringify(practice.calls.at(-1).body), /At 14:02/);
	});
}

test('another vendor finishes the loop, and an attachment stays with the question', async () => {
	rig.practice.gemini.play(CALL, 500);
	const rows = ['gemini', 'anthropic'];
	const first = await send({ messages: [question], tools }, { rows });
	const data = { mimeType: 'application/pdf', data: btoa('%PDF-1.7 tide table') };
	const second = await send(
		{ messages: answering(first), tools },
		{ rows, binary: { data }, options: { binaryProperties: 'data' } },
	);
	assert.deepEqual(story(second), ['gemini server_error', 'anthropic ok']);
	assert.deepEqual(
		rig.practice.anthropic.calls[0].body.messages.map(({ content }) => content[0].type),
		['document', 'tool_use', 'tool_result'],
	);
});

test('a 400 has the same keys as an answer', async () => {
	const keysOf = (item) => [item, item.usage].map((one) => Object.keys(one).sort());
	assert.deepEqual(keysOf(await send({})), keysOf(await send({ prompt: 'Hi' })));
});
