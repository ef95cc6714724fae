const assert = require('node:assert/strict');
const { test } = require('node:test');
const { textMessage } = require('../../../dist/nodes/shared/chat/conversation');
const { askingForJson } = require('../../../dist/nodes/shared/validation/askForJson');
const { searchJson } = require('../../../dist/nodes/shared/validation/findJson');
const { namedKeys } = require('../../../dist/nodes/shared/validation/namedKeys');
const { fc, holds } = require('../../support/property');
const { judge, read } = require('./judge');

const objectOf = (keys) => `{${Array.from({ length: keys }, (_, n) => `"k${n}":1`)}}`;

const ANY = { requireJson: true };
const PET = {
	jsonSchema: { type: 'object', properties: { pet: { type: 'string', title: 'Pet' } } },
};
const SHAPE = { jsonSchema: { properties: { type: { type: 'string' }, properties: {} } } };
const fenced = (json) => `\`\`\`json\n${json}\n\`\`\`\n`;

for (const [text, validation, expected] of [
	['{"a": 1}\n{"b": 2}', ANY, /several/],
	['[1, 2],\n[3, 4]\n[5]', ANY, /several/],
	['{"a": 1, "b": 1}\n{"b": 2}', { requiredKeys: 'a' }, /several/],
	['1. {"pet": "cat"}\n2. {"pet": "dog"}', PET, /several/],
	['{"pet": "ferret"} No, sorry: {"pet": "cat"}', PET, /several/],
	[fenced('{"pet": "cat"}') + fenced('{"pet": "dog"}'), PET, /several/],
	['{"a": 1, "b": 2} {"b":2,"a":1}', ANY, { a: 1, b: 2 }],
	['From {"id": 7} I get {"id": 7, "pet": "cat"}', ANY, { id: 7, pet: 'cat' }],
	['{"plan": "count the legs"}\n{"a": 4}', { requiredKeys: 'a' }, { a: 4 }],
	[`Not {"pet": "dog"} but\n${fenced('{"pet": "cat"}')}`, PET, { pet: 'cat' }],

	['{"type": "object", "properties": {"pet": {"type": "string"}}}', PET, /repeats the JSON Schema/],
	['{"properties": {"pet": "cat"}}', PET, /repeats the JSON Schema/],
	['{"type": "object", "properties": {"type": {}, "properties": {}}}', SHAPE, /repeats the/],
	['{"type": "object", "properties": {"pet": {}}}\n{"pet": "cat"}', PET, { pet: 'cat' }],
	['{"pet": "cat", "properties": {"legs": 4}}', PET, { pet: 'cat', properties: { legs: 4 } }],
	[
		'{"type": "object", "properties": {"type": "vase"}}',
		SHAPE,
		{ type: 'object', properties: { type: 'vase' } },
	],

	[
		'{"name": "answer", "strict": true, "schema": {"type": "object", "properties": {"pet": {}}}}',
		PET,
		/repeats the/,
	],
	[
		'{"type": "json_schema", "json_schema": {"name": "answer", "schema": {"pet": "cat"}}}',
		PET,
		/repeats the/,
	],
	[
		'{"name": "feed", "parameters": {"name": "Tom"}}',
		{ jsonExample: { name: 'a', parameters: {} } },
		{ name: 'feed', parameters: { name: 'Tom' } },
	],

	['{"pet": "cat"}, "legs": 4}', ANY, /no complete/],
	[fenced('{"pet": {"kind": "cat"}}},\n  "toys": ["ball"]\n}'), ANY, /no complete/],
	['["cat", "dog"], "eel", "hen"]', ANY, /no complete/],
	['{"pets": [{"a": 1}]}, {"a": 2}]}', { requiredKeys: 'pets' }, /no complete/],
	['"pet": "cat", "home": {"city": "Oslo"}}', ANY, /no complete/],
	['{"pet": "cat"}}', ANY, { pet: 'cat' }],
	['{"legs": 4}, 2 more than a hen has.', ANY, { legs: 4 }],
	['{"legs": 4}\n"legs": how many it walks on', ANY, { legs: 4 }],

	['['.repeat(257) + ']'.repeat(257), ANY, /limit of 256 levels/],
	[`${fenced('{"a":'.repeat(300))}Done.`, ANY, /limit of 256 levels/],
	[`[${'[],'.repeat(1e6)}[]]`, ANY, /limit of 1,000,000 objects, lists and strings/],
	[`[${'"a",'.repeat(1e6)}"a"]`, ANY, /limit of 1,000,000 objects, lists and strings/],
	[`[${'1,'.repeat(2e6)}1]`, ANY, /limit of 2,000,000 values/],
	[objectOf(100_001), ANY, /limit of 100,000 different keys/],
	[`[${Array(101).fill(objectOf(1128))}]`, ANY, /limit of 100,000 different keys/],
	[`[${Array(100_001).fill('{"34" : 1}')}]`, ANY, /limit of 100,000 different keys/],
	[`${'```sh\nls\n```\n'.repeat(6000)}{"a": 1}`, ANY, { a: 1 }],
]) {
	const isFault = expected instanceof RegExp;
	test(`${JSON.stringify(text.slice(0, 70))} gives ${isFault ? expected : JSON.stringify(expected)}`, async () => {
		const { failure, parsed } = await judge(text, validation);
		if (!isFault) return assert.deepEqual(parsed, expected);
		assert.equal(failure.reason, 'invalid_json');
		assert.match(failure.correction, expected);
	});
}

test('records with the same keys count once, and brackets inside a string not at all', async () => {
	for (const text of [
		objectOf(100_000),
		`[${Array(2000).fill(objectOf(128))}]`,
		JSON.stringify(['"a":{},\\'.repeat(1e6)]),
	]) {
		assert.ok(JSON.stringify((await judge(text, ANY)).parsed) === text);
	}
});

test('JSON of 256 levels is within the limit', async () => {
	assert.ok((await judge('['.repeat(256) + ']'.repeat(256), ANY)).parsed);
});

test('any text can be searched, and a value stands where it is said to', () => {
	const marks = fc.constantFrom(...'{}[]",:\\\n ', '\n```json\n', '\r\n```\r\n', '{"a":1}', '[2]');
	holds(fc.array(fc.oneof(marks, marks, fc.string({ unit: 'binary' }))), (pieces) => {
		const reply = pieces.join('');
		for (const { text, start } of searchJson(reply).found) assert.ok(reply.startsWith(text, start));
	});
});

for (const [question, validation, allowsObject] of [
	['Give the planets as an array.', ANY, false],
	['Gib mir eine Liste der Planeten.', ANY, false],
	['以数组返回行星', ANY, false],
	['Answer like [{"planet": "Mars"}]', ANY, false],
	['Name the planets.', { jsonSchema: { type: 'array' } }, false],
	['Describe Mars for a specialist.', ANY, true],
	['List the planets.', { requiredKeys: 'planets' }, true],
	['List the pets.', PET, true],
]) {
	test(`"${question}" ${allowsObject ? 'allows' : 'forbids'} a mode that writes only objects`, () => {
		const prompt = { system: '', messages: [textMessage('user', question)], tools: [] };
		assert.equal(askingForJson(prompt, read(validation).rules).json.allowsObject, allowsObject);
	});
}

test('the named keys are the top-level ones of every rule', () => {
	const jsonSchema = {
		allOf: [{ $ref: '#/$defs/base' }, { required: ['c', 'a'] }],
		$defs: {
			base: { properties: { b: { properties: { nested: {} } } } },
			unused: { required: ['x'] },
		},
	};
	const { rules } = read({ requiredKeys: 'a', jsonSchema, jsonExample: { d: 1 } });
	assert.deepEqual(namedKeys(rules).sort(), ['a', 'b', 'c', 'd']);
	assert.deepEqual(namedKeys(read({ jsonSchema: { items: PET.jsonSchema } }).rules), []);
});
