const assert = require('node:assert/strict');
const { test } = require('node:test');
const { Group } = require('../../../dist/nodes/shared/options/field');
const { readRequest } = require('../../../dist/nodes/shared/request/jsonRequest');
const { readSettings } = require('../../../dist/nodes/shared/settings/settings');
const { read, verdict } = require('./judge');

const V2 = { version: 2 };
const PET = { type: 'object', properties: { pet: { type: 'string' } }, required: ['pet'] };

for (const wrapper of [
	{ name: 'pet', strict: true, schema: PET },
	{ name: 'pet', description: 'Saves a pet', input_schema: PET },
	{ type: 'function', function: { name: 'pet', parameters: PET } },
	{ response_format: { type: 'json_schema', json_schema: { name: 'pet', schema: PET } } },
	{ format: { type: 'json_schema', schema: PET } },
	{ responseMimeType: 'application/json', responseSchema: PET },
]) {
	test(`a wrapper with ${Object.keys(wrapper).join(', ')} is unwrapped`, () => {
		for (const version of [1, 2]) {
			const { rules, warnings } = read({ jsonSchema: wrapper }, { version });
			assert.deepEqual([rules.schemas[0].document, warnings], [PET, []]);
		}
	});
}

for (const [jsonSchema, cause] of [
	[{ pet: 'cat', legs: 4 }, /is an example/],
	[{ title: 'Emma', description: 'A novel' }, /is an example/],
	[{ file: 'a.pdf', format: 'pdf' }, /is an example/],
	[{ name: 'feed', parameters: { pet: 'cat' } }, /is an example/],
	[{ pet: 'string' }, /does not check "pet"/],
	[{ name: { type: 'string' }, schema: { type: 'string' } }, /does not check "name", "schema"/],
	[{ type: 'array', items: { type: 'object', pet: { type: 'string' } } }, /does not check "pet"/],
	[{ type: 'object', properties: PET.properties, require: ['pet'] }, /Write "required"/],
	[{ properties: { pet: { type: 'string', min_length: 1 } } }, /Write "minLength"/],
	[{ name: 'pet', schema: { type: 'animal' } }, /wraps a schema that is not usable/],
]) {
	test(`${JSON.stringify(jsonSchema)} is an error on version 2, and a warning on version 1`, () => {
		assert.throws(() => read({ jsonSchema }, V2), cause);
		const { rules, warnings } = read({ jsonSchema });
		assert.match(warnings.join(), cause);
		assert.equal(rules.schemas[0].text, JSON.stringify(jsonSchema));
	});
}

for (const jsonSchema of [
	true,
	{ ...PET, name: 'pet', owner: 'sales', example: { require: 1 }, 'x-ui': { type: 'string' } },
	{ type: 'object', properties: { require: {}, schema: PET, min_length: {} } },
	{ $ref: '#/$defs/pet', $defs: { pet: PET } },
	{ type: 'string', ui: 'string' },
	{ items: PET },
]) {
	test(`${JSON.stringify(jsonSchema).slice(0, 80)} is used as written`, () => {
		const { rules, warnings } = read({ jsonSchema }, V2);
		assert.deepEqual([rules.schemas[0].text, warnings], [JSON.stringify(jsonSchema), []]);
	});
}

const jsonExample =
	'{"n": 1, "note": null, "tags": [], "pets": [{"id": "a", "age": 2}, {"id": null}]}';
const ANSWER = { n: 1, note: 'x', tags: [], pets: [] };

for (const [change, expected] of [
	[{ n: 9.99, note: { any: 'type' }, tags: [1, 'a'], extra: true }, 'ok'],
	[{ pets: [{ id: null }, { id: 'b', age: 1 }] }, 'ok'],
	[{ n: '1' }, 'schema_mismatch'],
	[{ n: null }, 'schema_mismatch'],
	[{ note: undefined }, 'schema_mismatch'],
	[{ tags: 'a' }, 'schema_mismatch'],
	[{ pets: [{ age: 1 }] }, 'schema_mismatch'],
	[{ pets: [{ id: 'b', age: 'old' }] }, 'schema_mismatch'],
]) {
	test(`under an example, an answer with ${JSON.stringify(Object.entries(change))} is ${expected}`, async () => {
		assert.equal(
			await verdict(JSON.stringify({ ...ANSWER, ...change }), { jsonExample }, V2),
			expected,
		);
	});
}

test('an example must be an object or a list, within the limits, on version 2', () => {
	assert.throws(() => read({ jsonExample: '"cat"' }, V2), /an object or a list/);
	assert.throws(() => read({ jsonExample: PET }, V2), /Put it in "jsonSchema"/);
	assert.throws(() => read({ jsonExample: '['.repeat(33) + ']'.repeat(33) }, V2), /32 levels/);
	assert.throws(() => read({ jsonExample }), /not a known key/);
});

test('a rule that was added and left empty is warned of', () => {
	for (const rule of [
		'requiredKeywords',
		'forbiddenKeywords',
		'requiredKeys',
		'jsonSchema',
		'jsonExample',
		'maxChars',
	]) {
		for (const value of [' ', undefined]) {
			assert.match(read({ [rule]: value }, V2).warnings.join(), new RegExp(`^"${rule}" is empty`));
		}
	}
	assert.match(read({ jsonSchema: '{}' }, V2).warnings.join(), /is empty/);
	assert.deepEqual(read({ refusalKeywords: '', jsonSchema: null, requiredKeys: [] }).warnings, []);
	assert.deepEqual(read({ maxChars: undefined }, { surface: 'library' }).warnings, []);
});

const settingsOf = (version, validation, options = {}) =>
	readSettings({
		edition: { version, surface: 'library' },
		rows: [{ provider: 'openai', model: 'm' }],
		validation,
		options: new Group(options),
		defaultChainName: 'chain',
	});

test("the settings carry the warnings about the owner's rules and policy", () => {
	const policyJson = { refusal_keywords: 'no, never' };
	const { warnings } = settingsOf(1, { requiredKeys: '' }, { policyJson });
	assert.match(
		warnings.join('\n'),
		/refusal_keywords" reads.*\n"validation.requiredKeys" is empty/,
	);
});

test("a caller's rules are read in any letter case, and get the same warnings and errors", () => {
	const ask = (version, validation) =>
		readRequest({ prompt: 'Hi', validation }, settingsOf(version));
	const { rules, warnings } = ask(1, { MAX_CHARS: 9, 'Forbidden-Keywords': 'a, b', colour: 1 });
	assert.equal(rules.maxChars, 9);
	assert.equal(warnings.length, 2);
	assert.match(
		warnings.join('\n'),
		/Forbidden-Keywords" reads "a, b".*\n.*colour" is not a known rule/,
	);
	assert.match(ask(1, { json_schema: { pet: 'cat' } }).warnings[0], /is an example/);
	assert.equal(ask(2, { json_schema: { pet: 'cat' } }).status_code, 400);
	assert.match(ask(1, { required_keys: 'a,'.repeat(2e6) }).output, /limit of 1000 entries/);
});

test('the exact spelling of a key beats another letter case', () => {
	assert.equal(new Group({ Prompt: 1, prompt: 2 }).fieldInAnyCase('prompt').value, 2);
	assert.equal(new Group({ Prompt: 1 }).field('prompt').isPresent, false);
});
