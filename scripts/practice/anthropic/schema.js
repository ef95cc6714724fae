// The part of JSON Schema that Anthropic's structured output takes.

const { isObject } = require('../checks');
const { describesObject, resolveRef, subschemasOf } = require('../schemas');
const { demand } = require('./errors');

const UNSUPPORTED =
	`minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength
	maxItems uniqueItems contains oneOf not`.split(/\s+/);
const FORMATS = 'date-time time date duration email hostname uri ipv4 ipv6 uuid'.split(' ');
const UNSUPPORTED_IN_PATTERN = /\(\?<?[=!]|\\[1-9b]/;

function isRecursive(schema, root, trail = []) {
	return subschemasOf(schema).some(
		({ $ref }) =>
			$ref && (trail.includes($ref) || isRecursive(resolveRef(root, $ref), root, [...trail, $ref])),
	);
}

function checkSchema(root, at) {
	const refuse = (isPresent, what) => demand(!isPresent, `${at}: ${what} is not supported`);

	refuse(!isObject(root), 'a schema that is not an object');
	for (const schema of subschemasOf(root)) {
		for (const keyword of UNSUPPORTED) refuse(keyword in schema, `property '${keyword}'`);
		refuse(schema.minItems > 1, "'minItems' other than 0 or 1");
		refuse(schema.format && !FORMATS.includes(schema.format), `format '${schema.format}'`);
		refuse(UNSUPPORTED_IN_PATTERN.test(schema.pattern ?? ''), `pattern '${schema.pattern}'`);
		refuse(schema.anyOf && (schema.type || schema.properties), "'anyOf' beside 'type'");
		refuse(
			schema.enum?.some((value) => value && typeof value === 'object'),
			"an 'enum' of objects or arrays",
		);
		refuse(schema.enum && Array.isArray(schema.type), "an 'enum' beside a list of types");
		refuse(schema.$ref && !schema.$ref.startsWith('#'), "an external '$ref'");
		refuse(
			describesObject(schema) && schema.additionalProperties !== false,
			"an object without 'additionalProperties: false'",
		);
	}
	refuse(isRecursive(root, root), 'a recursive schema');
}

module.exports = { checkSchema };
