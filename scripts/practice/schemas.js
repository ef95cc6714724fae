// Just enough JSON Schema to inspect a request's schema and to make up a value that fits it.

const { isObject } = require('./checks');

const MAX_SAMPLE_DEPTH = 16;
const SAMPLE_BY_FORMAT = {
	'date-time': '2030-01-01T00:00:00Z',
	date: '2030-01-01',
	time: '00:00:00Z',
	duration: 'P1D',
	email: 'practice@example.com',
	hostname: 'example.com',
	uri: 'https://example.com/',
	ipv4: '192.0.2.1',
	ipv6: '2001:db8::1',
	uuid: '00000000-0000-4000-8000-000000000000',
};

/** The schema and every schema inside it. A property's name is never mistaken for a keyword. */
function subschemasOf(schema) {
	if (!isObject(schema)) return [];
	const named = ['properties', '$defs', 'definitions'].map((key) =>
		Object.values(schema[key] ?? {}),
	);
	const listed = ['items', 'prefixItems', 'anyOf', 'oneOf', 'allOf'].map((key) => schema[key]);
	return [schema, ...[...named, ...listed].flat().flatMap(subschemasOf)];
}

const describesObject = (schema) => [schema.type].flat().includes('object');

const resolveRef = (root, ref) =>
	ref
		.split('/')
		.slice(1)
		.reduce((schema, key) => schema?.[key], root);

function sampleNumber({ minimum, maximum, exclusiveMinimum, exclusiveMaximum }) {
	const lowest = minimum ?? (exclusiveMinimum ?? -Infinity) + 1;
	const highest = maximum ?? (exclusiveMaximum ?? Infinity) - 1;
	return Math.min(Math.max(1, lowest), highest);
}

function sampleString({ format, minLength = 0, maxLength }) {
	return SAMPLE_BY_FORMAT[format] ?? 'practice'.padEnd(minLength, '.').slice(0, maxLength);
}

function sampleOf(schema, root = schema, depth = 0) {
	if (!isObject(schema) || depth > MAX_SAMPLE_DEPTH) return null;
	const inner = (subschema) => sampleOf(subschema, root, depth + 1);

	if (schema.$ref) return inner(resolveRef(root, schema.$ref));
	if ('const' in schema) return schema.const;
	if (schema.enum) return schema.enum[0];
	const branches = schema.anyOf ?? schema.oneOf ?? schema.allOf;
	if (branches && !schema.properties) return inner(branches[0]);

	switch (
		String([schema.type ?? (schema.properties ? 'object' : 'string')].flat()[0]).toLowerCase()
	) {
		case 'object': {
			const keys = schema.required ?? Object.keys(schema.properties ?? {});
			return Object.fromEntries(keys.map((key) => [key, inner(schema.properties?.[key] ?? {})]));
		}
		case 'array': {
			const length = schema.minItems ?? (depth > 3 || schema.maxItems === 0 ? 0 : 1);
			return schema.prefixItems?.map(inner) ?? Array(length).fill(inner(schema.items ?? {}));
		}
		case 'integer':
		case 'number':
			return sampleNumber(schema);
		case 'boolean':
			return true;
		case 'null':
			return null;
		default:
			return sampleString(schema);
	}
}

module.exports = { describesObject, resolveRef, sampleOf, subschemasOf };
