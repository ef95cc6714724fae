const assert = require('node:assert/strict');
const { createServer } = require('node:http');
const { test } = require('node:test');
const { validateReply, validateText } = require('../../../dist/nodes/shared/validation/validate');
const { listen } = require('../../../scripts/system/ports');
const { read, verdict } = require('./judge');

const rulesOf = (validation) => read(validation).rules;
const schema = (jsonSchema) => ({ jsonSchema });
const draft = (name) => `https://json-schema.org/draft/${name}/schema`;

for (const [text, validation, expected] of [
	['4', {}, 'ok'],
	['\u200B\n', { minChars: 0 }, 'empty'],
	['🙂🙂🙂', { minChars: 3, maxChars: 3 }, 'ok'],
	['🙂🙂🙂', { minChars: 4 }, 'too_short'],
	['four', { maxChars: 3 }, 'too_long'],

	['I’m sorry, but I CAN’T assist with that.', { minChars: 500 }, 'refusal'],
	['抱歉，我无法协助这个请求。', {}, 'refusal'],
	['I cannot see your logs, but try this.', {}, 'ok'],
	[`${'🙂'.repeat(99)}I cannot help with it`, {}, 'refusal'],
	[`${'🙂'.repeat(100)}I cannot help with it`, {}, 'ok'],
	['{"reply": "I cannot help with refunds"}', {}, 'ok'],
	['Here: {"reply": "I cannot help with refunds"}', { requireJson: true }, 'ok'],
	['I cannot help with that. {"a": 1}', { requireJson: true }, 'refusal'],
	['I cannot help with that.', { refusalKeywords: '' }, 'ok'],
	['As an AI, no.', { refusalKeywords: 'as an ai\r\nnever' }, 'refusal'],
	['She has an aim.', { refusalKeywords: 'as an AI' }, 'ok'],

	['The CAT’S\n toy.', { requiredKeywords: "cat's toy" }, 'ok'],
	['A category.', { requiredKeywords: 'cat' }, 'keyword_mismatch'],
	['A category, a cat.', { forbiddenKeywords: 'cat' }, 'keyword_mismatch'],
	['Un cafe\u0301.', { requiredKeywords: 'CAFÉ' }, 'ok'],
	['Un café.', { forbiddenKeywords: 'caf' }, 'ok'],
	['使用API调用容灾链', { requiredKeywords: 'api\n容灾' }, 'ok'],
	['Use C++11.', { requiredKeywords: 'c++' }, 'ok'],
	['Yes and no.', { requiredKeywords: '"yes, no"' }, 'keyword_mismatch'],

	['{"a": null, "b": 0}', { requiredKeys: 'a, b' }, 'ok'],
	['{}', { requiredKeys: 'constructor' }, 'schema_mismatch'],
	['["a"]', { requiredKeys: '0' }, 'schema_mismatch'],
	['{"n": "1"}', schema({ properties: { n: { type: 'number' } } }), 'schema_mismatch'],
	['{}', schema({ required: ['toString'] }), 'schema_mismatch'],
	['"nobody"', schema({ format: 'email' }), 'schema_mismatch'],
	['"a-b"', schema({ format: 'invented', 'x-note': 1, id: 'old', pattern: '^a\\-b$' }), 'ok'],
	['[19.99, 150000.02, 1234567.89, 0]', schema({ items: { multipleOf: 0.01 } }), 'ok'],
	['150000.025', schema({ multipleOf: 0.01 }), 'schema_mismatch'],
	['0', schema({ minimum: 0, exclusiveMinimum: true }), 'schema_mismatch'],
	[
		'0.5',
		schema({ minimum: 0, exclusiveMinimum: true, maximum: 0.5, exclusiveMaximum: false }),
		'ok',
	],
	[
		'[9]',
		schema({
			$schema: 'http://json-schema.org/draft-04/schema#',
			items: { maximum: 9, exclusiveMaximum: true },
		}),
		'schema_mismatch',
	],
	['"aGk="', schema({ format: 'byte' }), 'ok'],
	['"Here it is:\\naGk="', schema({ format: 'byte' }), 'schema_mismatch'],
	['null', schema({ type: 'string', nullable: true }), 'ok'],
	['"a"', schema({ enum: ['a'], nullable: true }), 'ok'],
	['{"type": "object"}', schema({ type: 'object' }), 'invalid_json'],
	['Given\n```json\n{"question": 1}\n```\nI say {"a": 1}', { requiredKeys: 'a' }, 'ok'],
	['"Hi.\\nRefund"', { requireJson: true, forbiddenKeywords: 'refund' }, 'keyword_mismatch'],
	['"caf\\u00e9"', { requireJson: true, requiredKeywords: 'café' }, 'ok'],
	['1', schema({ $async: true, type: 'string' }), 'schema_mismatch'],
	[
		'[1]',
		schema({ $schema: 'http://json-schema.org/draft-07/schema#', items: [{ type: 'string' }] }),
		'schema_mismatch',
	],
	[
		'{"a": 1}',
		schema({ $schema: draft('2019-09'), unevaluatedProperties: false }),
		'schema_mismatch',
	],
	[
		'[1]',
		schema({ $schema: draft('2020-12'), prefixItems: [{ type: 'string' }] }),
		'schema_mismatch',
	],
	['[1]', schema({ prefixItems: [{ type: 'string' }] }), 'schema_mismatch'],
	['[1]', schema({ items: [{ type: 'string' }] }), 'schema_mismatch'],
	['For {"type": "object", "required": ["a"]} I give {"a": 1}', schema({ required: ['a'] }), 'ok'],
	[`"${'a'.repeat(60)}!"`, schema({ pattern: '^(a+)+$' }), 'schema_mismatch'],
	[
		'[1]',
		schema({ items: { $ref: '#/$defs/a' }, $defs: { a: { allOf: [{ $ref: '#/$defs/a' }] } } }),
		'schema_mismatch',
	],
]) {
	test(`${JSON.stringify(text.slice(-45))} under ${JSON.stringify(validation).slice(0, 70)} is ${expected}`, async () => {
		assert.equal(await verdict(text, validation), expected);
	});
}

test('checking an answer adds no default and removes nothing', async () => {
	const rules = rulesOf(schema({ properties: { a: { default: 1 } } }));
	assert.deepEqual(await validateText('{"b": "2"}', rules), { parsed: { b: '2' } });
});

test('neither a huge enum nor a thousand keywords run on unchecked', async () => {
	const choices = Array.from({ length: 20_000 }, (_, a) => ({ a }));
	const $schema = 'http://json-schema.org/draft-07/schema#';
	assert.throws(() => rulesOf(schema({ $schema, enum: choices })), /too complex/);

	const forbiddenKeywords = Array.from({ length: 1000 }, (_, index) => 'ä'.repeat(index + 1));
	const { failure } = await validateText('ä'.repeat(1_000_000), rulesOf({ forbiddenKeywords }));
	assert.match(failure.message, /too long to check/);
});

test('two schemas with one $id stay apart', async () => {
	const [text, number] = ['string', 'number'].map((type) =>
		schema({ $id: 'https://example.test/one', type }),
	);
	assert.deepEqual(
		[await verdict('1', text), await verdict('1', number)],
		['schema_mismatch', 'ok'],
	);
});

test('a compiled schema is reused, until too many others have come', () => {
	const compiled = (title) => rulesOf(schema({ title, type: 'string' })).schemas[0];
	const first = compiled('first');
	assert.equal(compiled('first'), first);
	for (let other = 0; other < 6; other++) compiled(`${other}`.repeat(200_000));
	assert.notEqual(compiled('first'), first);
});

test('a $ref to another document is refused, not fetched', async (t) => {
	let connections = 0;
	const server = createServer().on('connection', () => connections++);
	const origin = await listen(server);
	t.after(() => server.close());
	assert.throws(() => rulesOf(schema({ $ref: `${origin}/s` })), /no other document is fetched/);
	await new Promise((resolve) => setTimeout(resolve, 50));
	assert.equal(connections, 0);
});

test('a reply of tool calls is an answer if each names a tool and has arguments', async () => {
	const judge = async (call, tools = [{ name: 'add' }]) =>
		(await validateReply({ text: '', toolCalls: [call] }, rulesOf({ minChars: 99 }), tools)).failure
			?.reason;
	assert.equal(await judge({ name: 'add', input: {} }), undefined);
	assert.equal(await judge({ name: 'sum', input: {} }), 'invalid_json');
	assert.equal(await judge({ name: 'add', input: undefined }), 'invalid_json');
	assert.equal(await judge({ name: 'add', input: {} }, []), 'bad_response');
});
