const assert = require('node:assert/strict');
const { test } = require('node:test');
const { acceptedBody } = require('../../support/calls');
const { useRig } = require('../../support/rig');

const rig = useRig();
const sentBy = (row, settings) => acceptedBody(rig, row, settings);
const RESPONSES = { provider: 'openai', api: 'responses' };

const AWKWARD_SCHEMA = {
	$schema: 'https://json-schema.org/draft/2020-12/schema',
	type: 'object',
	$defs: { name: { type: 'string', minLength: 2, pattern: '^(?!x)' } },
	properties: {
		name: { $ref: '#/$defs/name' },
		age: { type: 'integer', minimum: 0, multipleOf: 1 },
		kind: { const: 'person' },
		contact: { oneOf: [{ type: 'string', format: 'idn-email' }, { type: 'null' }] },
		tags: { type: 'array', items: { type: 'string' }, minItems: 2, uniqueItems: true },
	},
	allOf: [{ required: ['name'] }],
	not: { required: ['secret'] },
};

test('each native JSON mode gets a schema that it takes, and the model is told the original', async () => {
	rig.playAll({ text: '{"name": "Ada"}' });
	const settings = { validation: { jsonSchema: JSON.stringify(AWKWARD_SCHEMA) } };

	const anthropic = await sentBy('anthropic', settings);
	assert.ok(anthropic.system.includes(JSON.stringify(AWKWARD_SCHEMA)));
	assert.deepEqual(anthropic.output_config.format.schema, {
		type: 'object',
		required: ['name'],
		additionalProperties: false,
		properties: {
			name: { type: 'string' },
			age: { type: 'integer' },
			kind: { type: 'string', enum: ['person'] },
			contact: { anyOf: [{ type: 'string' }, { type: 'null' }] },
			tags: { type: 'array', items: { type: 'string' } },
		},
	});
	assert.equal((await sentBy('openai', settings)).response_format.json_schema.strict, false);
	assert.equal((await sentBy(RESPONSES, settings)).text.format.type, 'json_schema');
	const { responseJsonSchema } = (await sentBy('gemini', settings)).generationConfig;
	assert.deepEqual(responseJsonSchema.properties.age, { type: 'integer', minimum: 0 });
});

test("an example's values reach the model, and each native JSON mode allows null for them", async () => {
	const answer = { due: null, payee: { iban: null } };
	rig.playAll({ text: JSON.stringify(answer) });
	const jsonExample = '{"due":"31.12.2030","payee":{"iban":"DE02 1203"}}';
	const settings = { validation: { jsonExample } };

	const anthropic = await sentBy('anthropic', settings);
	assert.ok(anthropic.system.includes(`take no facts from it: ${jsonExample}`));
	assert.match(anthropic.system, /write null/);
	for (const { type, properties } of [
		anthropic.output_config.format.schema,
		(await sentBy('openai', settings)).response_format.json_schema.schema,
		(await sentBy(RESPONSES, settings)).text.format.schema,
		(await sentBy('gemini', settings)).generationConfig.responseJsonSchema,
	]) {
		assert.deepEqual(
			[type, properties.due.type, properties.payee.type, properties.payee.properties.iban.type],
			['object', ['string', 'null'], ['object', 'null'], ['string', 'null']],
		);
	}
});

test('Anthropic is asked in words alone when an example has more values than it lets be null', async () => {
	const withValues = async (count) => {
		const jsonExample = JSON.stringify({ ...Array(count).fill('a') });
		rig.playAll({ text: jsonExample });
		return (await sentBy('anthropic', { validation: { jsonExample } })).output_config;
	};
	assert.ok(await withValues(16));
	assert.equal(await withValues(17), undefined);
});

test('OpenAI is strict only for a schema that already qualifies', async () => {
	const jsonSchema = {
		type: 'object',
		properties: { a: { type: 'string' } },
		required: ['a'],
		additionalProperties: false,
	};
	const body = await sentBy('openai', { validation: { jsonSchema: JSON.stringify(jsonSchema) } });
	assert.deepEqual(body.response_format.json_schema, {
		name: 'answer',
		schema: jsonSchema,
		strict: true,
	});
});

for (const [kind, validation, answer, openAiMode] of [
	['no schema', { requireJson: true }, {}, 'json_object'],
	['an array', { jsonSchema: { type: 'array' } }, [1], undefined],
	['a choice', { jsonSchema: { enum: ['yes', 'no'] } }, 'yes', undefined],
	[
		'a map',
		{
			jsonSchema: {
				properties: { a: { type: 'number' } },
				additionalProperties: { type: 'number' },
			},
		},
		{ b: 1 },
		'json_schema',
	],
	[
		'a key that a branch needs',
		{ jsonSchema: { properties: { a: { type: 'number' } }, oneOf: [{ required: ['b'] }] } },
		{ b: 1 },
		'json_schema',
	],
	['a free object', { jsonSchema: { type: 'object' } }, { a: 1 }, 'json_schema'],
	[
		'recursion',
		{ jsonSchema: { properties: { child: { $ref: '#' } } } },
		{ child: {} },
		'json_object',
	],
	[
		'a key outside it',
		{ jsonSchema: { properties: { a: { type: 'string' } } }, requiredKeys: 'b' },
		{ b: 1 },
		'json_object',
	],
]) {
	test(`no native mode is asked for that would forbid a valid answer: ${kind}`, async () => {
		rig.playAll({ text: JSON.stringify(answer) });
		assert.equal((await sentBy('anthropic', { validation })).output_config, undefined);
		assert.equal((await sentBy('openai', { validation })).response_format?.type, openAiMode);
	});
}

test('a schema whose references multiply is sent in words only', async () => {
	const level = (next) => ({
		properties: Object.fromEntries(
			[...'abcdefghijkl'].map((key) => [key, { $ref: `#/$defs/${next}` }]),
		),
	});
	const $defs = {
		two: level('three'),
		three: level('leaf'),
		leaf: { type: 'string', description: 'x'.repeat(100_000) },
	};
	rig.playAll({ text: '{}' });
	const body = await sentBy('openai', { validation: { jsonSchema: { ...level('two'), $defs } } });
	assert.deepEqual(body.response_format, { type: 'json_object' });
});

/** The schema of one property, as each provider's JSON mode gets it. */
async function sentFor(property) {
	rig.playAll({ text: '{}' });
	const settings = { validation: { jsonSchema: { type: 'object', properties: { property } } } };
	const schemas = {
		anthropic: (await sentBy('anthropic', settings)).output_config?.format.schema,
		openai: (await sentBy('openai', settings)).response_format.json_schema.schema,
		gemini: (await sentBy('gemini', settings)).generationConfig.responseJsonSchema,
	};
	return Object.fromEntries(
		Object.entries(schemas).map(([name, schema]) => [name, schema?.properties.property]),
	);
}

test('a map keeps the schema of its values, or the model would write {}', async () => {
	const map = { type: 'object', additionalProperties: { type: 'number' } };
	assert.deepEqual(await sentFor(map), { anthropic: undefined, openai: map, gemini: map });
});

test('an enum with null goes as each provider takes it', async () => {
	const level = { type: ['string', 'null'], enum: ['low', null] };
	assert.deepEqual(await sentFor(level), {
		anthropic: { enum: ['low', null] },
		openai: level,
		gemini: { anyOf: [{ type: 'string', enum: ['low'] }, { type: 'null' }] },
	});
});

test('Gemini, which refuses a high maxItems without a reason, gets none', async () => {
	const list = { type: 'array', items: { type: 'string' } };
	assert.deepEqual((await sentFor({ ...list, maxItems: 5000 })).gemini, list);
});

test("a pattern in Python's syntax is kept from the provider", async () => {
	const { anthropic, openai } = await sentFor({ type: 'string', pattern: '\\A\\d+\\Z' });
	assert.deepEqual([anthropic, openai], [{ type: 'string' }, { type: 'string' }]);
});
