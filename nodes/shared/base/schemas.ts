/** Reading a JSON Schema. */

import { asArray, asObject, isObject, type JsonObject } from './json';

export const TYPES = ['string', 'number', 'integer', 'boolean', 'object', 'array', 'null'];
/** The keywords whose value has a schema under each name. */
export const HOLDS_NAMED_SCHEMAS = [
	'properties',
	'patternProperties',
	'dependentSchemas',
	'$defs',
	'definitions',
];
/** The keywords whose value is a schema, or a list of them. */
export const HOLDS_SCHEMAS = [
	...['items', 'prefixItems', 'additionalItems', 'unevaluatedItems', 'contains'],
	...['propertyNames', 'additionalProperties', 'unevaluatedProperties'],
	...['allOf', 'anyOf', 'oneOf', 'not', 'if', 'then', 'else'],
];

/** The keys and indexes of a JSON Pointer. */
export const stepsOf = (pointer: string): string[] =>
	pointer
		.split('/')
		.slice(1)
		.map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));

/** What a `$ref` points at, if that is inside the schema. */
export function lookUp(reference: string, root: JsonObject): JsonObject | undefined {
	const target = stepsOf(reference).reduce<unknown>(
		(node, step) => (Array.isArray(node) ? node[Number(step)] : asObject(node)[step]),
		root,
	);
	return reference.startsWith('#/') && isObject(target) ? target : undefined;
}

export const hasType = (schema: JsonObject, type: string): boolean =>
	schema.type === type || asArray(schema.type).includes(type);

/** The one of `TYPES` that a plain JSON value has. It is never `integer`. */
export function typeOf(value: unknown): string {
	if (value === null) return 'null';
	return Array.isArray(value) ? 'array' : typeof value;
}
