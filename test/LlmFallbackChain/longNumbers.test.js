const assert = require('node:assert/strict');
const { test } = require('node:test');
const { ID, LONG_ID_INPUT, startLongIdRelay } = require('../support/longIdRelay');
const { story, useRig } = require('../support/rig');

const rig = useRig();

const NEXT = '1790123456789012346';

test('`parsed` has every digit, from the cache too, and ordinary numbers stay numbers', async () => {
	rig.practice.anthropic.play({ text: `Here: {"id": ${ID}, "count": 3}` }, '500');
	const settings = {
		rows: ['anthropic'],
		validation: { jsonExample: `{"id": ${NEXT}, "count": 1}` },
	};
	for (const status of ['success', 'stale']) {
		const item = await rig.ask(settings);
		assert.deepEqual([item.status, item.parsed], [status, { id: ID, count: 3 }]);
	}
});

for (const [schema, text, fits] of [
	['{"type": "integer"}', ID, true],
	['{"type": "string"}', ID, false],
	['{"items": {"type": "integer"}, "uniqueItems": true}', `[${ID}, ${NEXT}]`, true],
	['{"uniqueItems": true}', `[{"a": ${ID}, "b": 1}, {"b": 1, "a": ${ID}}]`, false],
	[`{"enum": [1, ${ID}]}`, ID, true],
	[`{"enum": [1, ${ID}]}`, NEXT, false],
	[`{"const": {"id": ${ID}}}`, `{"id": ${NEXT}}`, false],
	[`{"items": {"maximum": ${ID}}}`, `[5, ${ID}]`, true],
	[`{"items": {"maximum": ${ID}}}`, `[${NEXT}]`, false],
	[
		`{"$defs": {"a": {"exclusiveMinimum": ${ID}}}, "items": {"$ref": "#/$defs/a"}}`,
		`[${NEXT}]`,
		true,
	],
]) {
	test(`${text} ${fits ? 'fits' : 'does not fit'} ${schema}`, async () => {
		const { anthropic } = rig.practice;
		anthropic.play({ text });
		const item = await rig.ask({ rows: ['anthropic'], validation: { jsonSchema: schema } });
		assert.equal(story(item)[0], fits ? 'anthropic ok' : 'anthropic schema_mismatch');
		assert.doesNotMatch(JSON.stringify(anthropic.calls.map(({ body }) => body.system)), /12200/);
	});
}

const TOOLS = [
	{ name: 'find', parameters: { type: 'object', properties: { id: { type: 'integer' } } } },
];
const ROWS = [
	{ provider: 'anthropic' },
	{ provider: 'gemini' },
	{ provider: 'openai', api: 'chat' },
	{ provider: 'openai', api: 'responses' },
];

for (const row of ROWS.flatMap((one) => [true, false].map((stream) => ({ ...one, stream })))) {
	test(`a tool call keeps every digit, and goes back as a number: ${JSON.stringify(row)}`, async () => {
		const provider = rig.practice[row.provider];
		const { baseUrl, sent } = await startLongIdRelay(provider);
		const settings = { rows: [row], keys: { [row.provider]: { baseUrl } } };
		const question = { role: 'user', content: 'Find it.' };
		const ask = (...turns) =>
			rig.request({ messages: [question, ...turns], tools: TOOLS }, settings);
		provider.play({ toolCalls: [{ name: 'find', input: LONG_ID_INPUT }] }, 'ok');

		const [call] = (await ask()).tool_calls;
		assert.deepEqual(call.arguments, { id: ID, n: 0 });

		for (const id of [call.id, 'from-elsewhere']) {
			const written = { name: 'find', arguments: `{"id": ${ID}, "n": 0}` };
			const { status } = await ask(
				{ role: 'assistant', tool_calls: [{ id, function: written }] },
				{ role: 'tool', tool_call_id: id, content: 'Found.' },
			);
			assert.equal(status, 'success');
			assert.match(sent.at(-1), new RegExp(`"id\\\\?":${ID},`));
		}
	});
}
