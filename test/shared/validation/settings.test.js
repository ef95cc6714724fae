const assert = require('node:assert/strict');
const { test } = require('node:test');
const { Group } = require('../../../dist/nodes/shared/options/field');
const { readRequest } = require('../../../dist/nodes/shared/request/jsonRequest');
const { readSettings } = require('../../../dist/nodes/shared/settings/settings');
const { read, verdict } = require('./judge');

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
		const { rules, warnings } = read({ jsonSchema: wrapper });
		assert.deepEqual([rules.schemas[0].document, warnings], [PET, []]);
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
	[
		{ name: 'pet', schema: { type: 'animal' } },
		/not a usable JSON Schema: "type" must be one of "array"/,
	],
	[{ properties: { pet: 'string' } }, /"properties.pet" must be a schema, such as/],
	[
		{ properties: { pet: { required: true } } },
		/"properties.pet.required" must be a list of names/,
	],
	[{ minLength: '3' }, /"minLength" must be a whole number, but is text/],
	[{ required: ['a', 'a'] }, /"required" must not list the same entry twice/],
	[{ properties: { pet: { enum: [] } } }, /"enum" that is an empty list/],
	[{ type: 'number', exclusiveMinimum: true }, /"exclusiveMinimum": true, which checks nothing/],
	[{ pattern: '^(a' }, /the pattern "\^\(a" is not a regular expression \(unterminated group\)/],
	[{ $ref: '#/pet' }, /the \$ref "#\/pet" leads to nothing/],
]) {
	test(`${JSON.stringify(jsonSchema)} is an error`, () => {
		assert.throws(() => read({ jsonSchema }), cause);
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
		const { rules, warnings } = read({ jsonSchema });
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
	[{ n: null, tags: null, pets: null }, 'ok'],
	[{ pets: [null, { id: null, age: null }] }, 'ok'],
	[{ note: undefined }, 'schema_mismatch'],
	[{ tags: 'a' }, 'schema_mismatch'],
	[{ pets: [{ age: 1 }] }, 'schema_mismatch'],
	[{ pets: [{ id: 'b', age: 'old' }] }, 'schema_mismatch'],
]) {
	test(`under an example, an answer with ${JSON.stringify(Object.entries(change))} is ${expected}`, async () => {
		assert.equal(
			await verdict(JSON.stringify({ ...ANSWER, ...change }), { jsonExample }),
			expected,
		);
	});
}

test('null is no answer to an example, and passes a written schema only where it says so', async () => {
	assert.equal(await verdict('null', { jsonExample }), 'schema_mismatch');
	assert.equal(await verdict('{"pet": null}', { jsonSchema: PET }), 'schema_mismatch');
});

test('an example stands in the prompt hash by its keys and types', () => {
	assert.equal(read({ jsonExample: { pet: 'cat' } }).rules.schemas[0].text, JSON.stringify(PET));
});

test('an example must be an object or a list, within the limits', () => {
	assert.throws(() => read({ jsonExample: '"cat"' }), /an object or a list/);
	assert.throws(() => read({ jsonExample: PET }), /Put it in "jsonSchema"/);
	assert.throws(() => read({ jsonExample: '['.repeat(33) + ']'.repeat(33) }), /32 levels/);
});

test('a rule that was left empty is warned of, and one whose expression found nothing is refused', () => {
	for (const rule of [
		'requiredKeywords',
		'forbiddenKeywords',
		'requiredKeys',
		'jsonSchema',
		'jsonExample',
		'maxChars',
	]) {
		assert.match(read({ [rule]: ' ' }).warnings.join(), new RegExp(`^"${rule}" is empty`));
		assert.throws(
			() => read({ [rule]: undefined }),
			new RegExp(`"${rule}" has an expression that found`),
		);
	}
	assert.match(read({ jsonSchema: '{}' }).warnings.join(), /is empty/);
	assert.deepEqual(read({ refusalKeywords: '', jsonSchema: null, requiredKeys: [] }).warnings, []);
	assert.deepEqual(read({ maxChars: undefined }, 'library').warnings, []);
});

const settingsOf = (validation, options = {}) =>
	readSettings({
		surface: 'library',
		rows: [{ provider: 'openai', model: 'm' }],
		validation,
		options: new Group(options),
		defaultChainName: 'chain',
	});

test("the settings carry the warnings about the owner's rules", () => {
	assert.match(
		settingsOf({ requiredKeys: '' }).warnings.join(),
		/"validation.requiredKeys" is empty/,
	);
});

test("the policy's keywords are read like the node's", () => {
	const policy = (refusal_keywords) => settingsOf({}, { policyJson: { refusal_keywords } });
	assert.deepEqual(policy('unable, decline').rules.refusalKeywords, ['unable', 'decline']);
	assert.throws(() => policy('Sorry, no'), /refusal_keywords" has "Sorry, no"/);
});

test("a caller's rules are read in any letter case, and like the owner's", () => {
	const ask = (validation) => readRequest({ prompt: 'Hi', validation }, settingsOf());
	const { rules } = ask({ MAX_CHARS: 9, 'Forbidden-Keywords': 'a, b' });
	assert.deepEqual([rules.maxChars, rules.forbiddenKeywords], [9, ['a', 'b']]);
	assert.match(ask({ required_keywords: 'Thank you, Ada' }).output, /a list or one phrase/);
	assert.equal(ask({ json_schema: { pet: 'cat' } }).status_code, 400);
	assert.match(ask({ required_keys: 'a,'.repeat(2e6) }).output, /limit of 1000 entries/);
});

test('the exact spelling of a key beats another letter case', () => {
	assert.equal(new Group({ Prompt: 1, prompt: 2 }).fieldInAnyCase('prompt').value, 2);
	assert.equal(new Group({ Prompt: 1 }).field('prompt').isPresent, false);
});
