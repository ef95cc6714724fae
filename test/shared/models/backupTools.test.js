// The tools that one vendor took reach every other, and the calls come back in the caller's terms.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { resolveRef } = require('../../../scripts/practice/schemas');
const { PROTOCOL_ROWS, objection } = require('../../support/calls');
const { inTurn, story, useRig } = require('../../support/rig');

const rig = useRig();
const tool = (name, parameters, more) => ({
	type: 'function',
	function: { name, parameters, ...more },
});
const object = (properties, more) => ({ type: 'object', properties, ...more });
const ask = (row, request) => rig.request({ prompt: 'Go.', ...request }, { rows: [row] });
const [TEXT, WHOLE] = [{ type: 'string' }, { type: 'integer' }];

/** The tools of the provider's last call, as `{ name, description, schema, strict }`. */
function toolsSent({ provider }) {
	const { tools } = rig.practice[provider].calls.at(-1).body;
	return tools
		.flatMap((one) => one.functionDeclarations ?? one.function ?? one)
		.map(({ name, description, strict, ...rest }) => {
			const schema = rest.input_schema ?? rest.parameters ?? rest.parametersJsonSchema;
			return { name, description, strict, schema };
		});
}

const kind = (name, more) =>
	object({ kind: { const: name }, ...more }, { required: ['kind', ...Object.keys(more)] });
const CHOICE = {
	oneOf: [{ $ref: '#/$defs/after' }, kind('at', { time: TEXT })],
	$defs: { after: kind('after', { minutes: WHOLE }) },
};
const TREE = object({ name: TEXT, children: { type: 'array', items: { $ref: '#' } } });

const AWKWARD = {
	choice: CHOICE,
	all: {
		allOf: [object({ a: TEXT }), object({ b: TEXT }, { required: ['b'] })],
		not: { required: ['c'] },
	},
	reference: { $ref: '#/definitions/it', definitions: { it: object({ a: TEXT }) } },
	loop: { anyOf: [{ $ref: '#' }, object({ a: TEXT })] },
	lists: object({
		any: { type: 'array' },
		maybe: { type: ['array', 'null'] },
		pair: { type: 'array', items: [TEXT, WHOLE] },
	}),
	draft4: object({ n: { type: 'number', minimum: 0, exclusiveMinimum: true, required: true } }),
	capitals: {
		type: 'OBJECT',
		properties: { a: { type: 'STRING' }, b: { type: 'any' }, c: { type: 'int' } },
	},
	unset: { type: 'object', properties: [], required: null },
	keys: object({ 'filter[id]': TEXT, $top: WHOLE, größe: WHOLE }, { required: ['$top'] }),
	tree: TREE,
};
const AWKWARD_TOOLS = Object.entries(AWKWARD).map(([name, schema]) => tool(name, schema));

for (const [protocol, row] of Object.entries(PROTOCOL_ROWS)) {
	const { provider } = row;

	test(`${protocol} takes awkward schemas at the first call`, async () => {
		const item = await ask(row, { tools: AWKWARD_TOOLS });
		assert.deepEqual(story(item), [`${provider} ok`], item.attempts[0].message);
		const sent = Object.fromEntries(toolsSent(row).map(({ name, schema }) => [name, schema]));
		assert.deepEqual(sent.tree, TREE);
		assert.deepEqual(
			sent.draft4,
			object({ n: { type: 'number', exclusiveMinimum: 0 } }, { required: ['n'] }),
		);
		assert.deepEqual(sent.lists.properties.pair.prefixItems, [TEXT, WHOLE]);
	});

	test(`${protocol}: names and keys go out as it takes them, and come back as they were`, async () => {
		const names = [
			'crm.find',
			'crm_find',
			'crm:find',
			'2fa',
			`${'long'.repeat(20)}a`,
			`${'long'.repeat(20)}b`,
		];
		const schema = object({ 'filter[id]': TEXT, filter_id_: WHOLE });
		const tools = names.map((name) => tool(name, schema));
		const input = { 'filter[id]': 'practice', filter_id_: 1 };
		for (const name of names) {
			const item = await ask(row, { tools, tool_choice: tool(name) });
			assert.deepEqual(
				item.tool_calls.map((call) => [call.name, call.arguments]),
				[[name, input]],
			);
		}
		assert.equal(toolsSent(row)[1].name, 'crm_find');

		const call = { id: 'a', function: { name: 'retired.tool', arguments: '{}' } };
		const messages = [
			{ role: 'user', content: 'Go.' },
			{ role: 'assistant', tool_calls: [call] },
			{ role: 'tool', tool_call_id: 'a', content: 'Done.' },
		];
		assert.deepEqual(story(await ask(row, { prompt: undefined, messages, tools })), [
			`${provider} ok`,
		]);
	});

	test(`${protocol}: a strict tool is enforced, checked and repaired`, async () => {
		const schema = object(
			{ seats: { ...WHOLE, minimum: 1 } },
			{ required: ['seats'], additionalProperties: false },
		);
		const calling = (input) => ({ toolCalls: [{ name: 'book', input }] });
		rig.practice[provider].play(calling({ seats: 'two', vip: true }), calling({ seats: 2 }));

		const item = await ask(row, { tools: [tool('book', schema, { strict: true })] });

		assert.deepEqual(story(item), [`${provider} schema_mismatch`, `${provider} ok`]);
		assert.deepEqual(item.tool_calls[0].arguments, { seats: 2 });
		const { body } = rig.practice[provider].calls.at(-1);
		assert.match(JSON.stringify(body), /vip.*seats.{1,3} must be a whole number.*two/);
		assert.match(JSON.stringify(toolsSent(row)[0].schema), /minimum/);
		if (provider === 'gemini')
			assert.equal(body.toolConfig.functionCallingConfig.mode, 'VALIDATED');
		else assert.equal(toolsSent(row)[0].strict, true);
	});
}

test('a choice at the root becomes properties and a rule in words, except at Gemini', async () => {
	const tools = [tool('remind', CHOICE, { description: 'Reminds.' })];
	await ask(PROTOCOL_ROWS.Messages, { tools });
	const [{ schema, description }] = toolsSent(PROTOCOL_ROWS.Messages);
	const kinds = { anyOf: [{ const: 'after' }, { const: 'at' }] };
	assert.deepEqual(schema.properties, { kind: kinds, minutes: WHOLE, time: TEXT });
	assert.deepEqual(schema.required, ['kind']);
	assert.match(description, /^Reminds\.\n\n.*"oneOf".*"minutes".*"time"/);

	await ask(PROTOCOL_ROWS.Gemini, { tools });
	assert.deepEqual(toolsSent(PROTOCOL_ROWS.Gemini)[0].schema.oneOf, CHOICE.oneOf);
});

test('a reference into a branch of the root still leads somewhere', async () => {
	const anyOf = [object({ from: TEXT }), object({ to: { $ref: '#/anyOf/0/properties/from' } })];
	await ask(PROTOCOL_ROWS.Messages, { tools: [tool('move', { anyOf })] });
	const [{ schema }] = toolsSent(PROTOCOL_ROWS.Messages);
	assert.deepEqual(resolveRef(schema, schema.properties.to.$ref), TEXT);
});

const CHAT = PROTOCOL_ROWS['Chat Completions'];

// prettier-ignore
for (const [status, message, isRefused] of [
	[400, 'tools.function.parameters is not a valid moonshot flavored json schema', /"\$ref":/],
	[400, 'Invalid JSON payload received. Unknown name "const" at \'tools[0].function_declarations[0].parameters\'', /"const":|"type":\[/],
	[400, 'tools.8.custom.input_schema.properties: Property keys should match pattern', /"filter\[id\]":/],
	[500, 'JSON schema conversion failed: Error resolving ref #', /"\$ref":/],
	[400, "Invalid 'tools[10].function.description': string too long. Expected maximum length 1024.", /"name":"wordy","description":"[^"]{1025}/],
]) {
	test(`plain schemas are sent, and remembered for those tools, after: ${message}`, async () => {
		rig.practice.openai.play(({ body }) => (isRefused.test(JSON.stringify(body.tools)) ? objection(message, status) : 'ok'));
		const tools = [...AWKWARD_TOOLS, tool('wordy', object({}), { description: `${'Long. '.repeat(200)}End.` })];

		const [first, second] = await inTurn(2, () => ask(CHAT, { tools }));

		assert.deepEqual([story(first), story(second)], [['openai bad_request', 'openai ok'], ['openai ok']]);
		assert.match(JSON.stringify(toolsSent(CHAT)), /exclusiveMinimum.*End\./);
		await ask(CHAT, { tools: [tool('other', object({ a: { ...TEXT, maxLength: 3 } }))] });
		assert.equal(toolsSent(CHAT)[0].schema.properties.a.maxLength, 3);
	});
}

test('references that multiply are not inlined without end', async () => {
	const twice = (n) => object({ a: { $ref: `#/$defs/d${n}` }, b: { $ref: `#/$defs/d${n}` } });
	const $defs = Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`d${n}`, twice(n + 1)]));
	rig.practice.openai.play(objection('Invalid schema for function'), { text: 'Done.' });
	const item = await ask(CHAT, { tools: [tool('deep', { ...twice(0), $defs })] });
	assert.equal(item.output, 'Done.');
	assert.ok(JSON.stringify(toolsSent(CHAT)).length < 200_000);
});

test('a strict tool that the server cannot enforce is still checked, and no other tool is', async () => {
	const wrong = { toolCalls: [{ name: 'book', input: { seats: 'two' } }] };
	const open = object({ seats: WHOLE });
	rig.practice.openai.play(wrong);
	assert.deepEqual(story(await ask(CHAT, { tools: [tool('book', open)] })), ['openai ok']);
	const unfit = await ask(CHAT, { tools: [tool('book', open, { strict: true })] });
	assert.deepEqual([unfit.status, toolsSent(CHAT)[0].strict], ['degraded', undefined]);

	const closed = { ...open, required: ['seats'], additionalProperties: false };
	rig.practice.openai.play(
		objection('tools.0.function.strict: Extra inputs are not permitted', 422),
		wrong,
		'ok',
	);
	const refused = await ask(CHAT, { tools: [tool('book', closed, { strict: true })] });
	assert.deepEqual(story(refused), ['openai bad_request', 'openai schema_mismatch', 'openai ok']);
	assert.deepEqual(toolsSent(CHAT)[0].schema, closed);
	assert.equal(toolsSent(CHAT)[0].strict, undefined);
});

test("the tools in Extra Body join the caller's", async () => {
	const extraBody = JSON.stringify({
		tools: ['web_search', 'web_fetch'].map((name) => ({ type: `${name}_20250305`, name })),
	});
	const row = { provider: 'anthropic', extraBody };
	const item = await ask(row, { tools: [tool('book'), tool('web_fetch')] });
	assert.equal(item.tool_calls[0].name, 'book');
	assert.deepEqual(
		toolsSent(row).map(({ name }) => name),
		['book', 'web_fetch', 'web_search'],
	);
});

test('a strict tool whose schema had to be mended is checked against the mended one', async () => {
	const calling = (input) => ({ toolCalls: [{ name: 'book', input }] });
	for (const [schema, wrong, right] of [
		[AWKWARD.capitals, { a: 1 }, { a: 'one' }],
		[AWKWARD.draft4, {}, { n: 1 }],
		[object({ a: { ...TEXT, enum: null } }, { required: null }), { a: 1 }, { a: 'one' }],
	]) {
		rig.practice.openai.play(calling(wrong), calling(right));
		const item = await ask(CHAT, { tools: [tool('book', schema, { strict: true })] });
		assert.deepEqual(story(item), ['openai schema_mismatch', 'openai ok']);
	}
});

test('a model that ignores tool_choice is told the name by which it knows the tool', async () => {
	rig.practice.openai.play({ text: 'No.' }, 'ok');
	const item = await ask(CHAT, { tools: [tool('crm.find')], tool_choice: tool('crm.find') });
	assert.equal(item.tool_calls[0].name, 'crm.find');
	const { messages } = rig.practice.openai.calls.at(-1).body;
	assert.match(messages.at(-1).content, /calling the tool "crm_find"/);
});
