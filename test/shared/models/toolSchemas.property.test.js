// Whatever schema a tool has, each practice provider takes it, first as it is fitted and then plain.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { PROTOCOL_ROWS, callRow } = require('../../support/calls');
const { fc } = require('../../support/property');
const { useRig } = require('../../support/rig');

const rig = useRig();
const key = fc.constantFrom(
	'a',
	'b',
	'a b',
	'a_b',
	'$top',
	'type',
	'items',
	'required',
	'__proto__',
	'',
);
const named = (values) =>
	fc.array(fc.tuple(key, values), { maxLength: 3 }).map((entries) => Object.fromEntries(entries));
const some = (keywords) =>
	fc
		.subarray(Object.keys(keywords), { maxLength: 4 })
		.chain((chosen) => fc.record(Object.fromEntries(chosen.map((one) => [one, keywords[one]]))));

function schemaOf(depth) {
	const inner = depth > 0 ? schemaOf(depth - 1) : fc.constantFrom({}, { type: 'string' });
	const list = fc.array(inner, { minLength: 1, maxLength: 2 });
	return some({
		type: fc.constantFrom('object', 'array', 'STRING', 'any', ['array', 'null'], null),
		properties: named(inner),
		required: fc.oneof(fc.array(key, { maxLength: 2 }), fc.boolean()),
		items: fc.oneof(inner, list),
		additionalProperties: fc.oneof(fc.boolean(), inner),
		anyOf: list,
		oneOf: list,
		allOf: list,
		not: inner,
		$ref: fc.constantFrom('#', '#/$defs/a', '#/$defs/b', '#/nowhere'),
		enum: fc.constantFrom(['x'], [1, 2], ['', null]),
		const: fc.constantFrom('x', 1, null),
		exclusiveMinimum: fc.constantFrom(true, false, 0),
	});
}

const tool = fc
	.record({ root: schemaOf(2), a: schemaOf(1), b: schemaOf(1), strict: fc.boolean() })
	.map(({ root, strict, ...$defs }) => ({
		name: 'a.tool',
		strict,
		parameters: { ...root, $defs },
	}));

for (const [protocol, row] of Object.entries(PROTOCOL_ROWS)) {
	test(`${protocol} takes any tool`, () =>
		fc.assert(
			fc.asyncProperty(tool, async (one) => {
				rig.practice[row.provider].play({ text: 'Done.' });
				for (const omit of [[], [{ param: 'toolSchemas' }]]) {
					const { failure } = await callRow(rig, row, { tools: [one] }, { omit });
					assert.equal(failure?.message, undefined);
				}
			}),
			{ seed: 20261225, numRuns: 150 },
		));
}
