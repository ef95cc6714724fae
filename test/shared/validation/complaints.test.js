const assert = require('node:assert/strict');
const { test } = require('node:test');
const { judge } = require('./judge');

const ID = '1234567890123456789';
const field = (schema) => `{"properties": {"a": ${schema}}}`;

// prettier-ignore
for (const [schema, answer, complaint] of [
	['{"type": "array"}', '{}', 'it must be a list, but is an object'],
	[field('{"type": ["number", "null"]}'), '{"a": "4"}', '"a" must be a number or null, but is text'],
	[field('{"type": "string", "nullable": true}'), '{"a": 4}', '"a" must be text or null, but is a number'],
	[field('{"type": "integer"}'), '{"a": 4.5}', '"a" must be a whole number, but is a decimal number'],
	[field('{"items": {"required": ["id"]}}'), '{"a": [{"id": 1}, {}]}', '"a[1].id" is missing'],
	['{"dependentRequired": {"a": ["b"]}}', '{"a": 1}', '"b" is missing'],
	['{"required": ["2024"]}', '{}', '"2024" is missing'],
	['{"additionalProperties": false}', '{"a": 1}', '"a" is not allowed'],
	['{"properties": {"a/b": false}}', '{"a/b": 1}', '"a/b" is not allowed'],
	['{"propertyNames": {"maxLength": 2}}', '{"abc": 1}', 'the key "abc" must have 2 or fewer characters'],
	[field('{"enum": ["low", "$&", null]}'), '{"a": "high"}', '"a" must be one of "low", "$&", null'],
	[field(`{"const": ${ID}}`), '{"a": 1234567890123456788}', `"a" must be ${ID}`],
	[field('{"exclusiveMaximum": 5}'), '{"a": 5}', '"a" must be less than 5'],
	[field('{"multipleOf": 0.01}'), '{"a": 0.005}', '"a" must be a multiple of 0.01'],
	[field('{"pattern": "^[A-Z]+$"}'), '{"a": "x"}', '"a" must match the pattern "^[A-Z]+$"'],
	[field('{"format": "date"}'), '{"a": "May"}', '"a" must have the format "date"'],
	[field('{"uniqueItems": true}'), '{"a": [1, 1]}', '"a" must not list the same entry twice'],
	[field('{"prefixItems": [{}], "items": false}'), '{"a": [1, 2]}', '"a" must have 1 or fewer entries'],
	[field('{"not": {"const": 0}}'), '{"a": 0}', '"a" must not fit {"const":0}'],
	[field('{"if": {"type": "number"}, "then": {"minimum": 3}}'), '{"a": 1}', '"a" must be at least 3'],
	[field('{"anyOf": [{"const": 1}, {"minimum": 5}]}'), '{"a": 2}', '"a" must be 1; "a" must be at least 5; "a" fits none of its alternatives, of which one is enough'],
]) {
	test(`the owner and the model are told that ${complaint}`, async () => {
		const { failure } = await judge(answer, { jsonSchema: schema });
		assert.equal(failure.correction, `The JSON has the wrong shape: ${complaint}.`);
		assert.ok(failure.message.startsWith(failure.correction));
	});
}

test('a long list of records is checked for repeats in time', async () => {
	const records = JSON.stringify(Array.from({ length: 20_000 }, (_, id) => ({ id })));
	assert.ok((await judge(records, { jsonSchema: { uniqueItems: true } })).parsed);
});

test('many nulls are checked against a long enum in time', async () => {
	const values = [...Array.from({ length: 1000 }, (_, code) => `code ${code}`), null];
	const nulls = JSON.stringify(Array(50_000).fill(null));
	assert.ok((await judge(nulls, { jsonSchema: { items: { enum: values } } })).parsed);
});
