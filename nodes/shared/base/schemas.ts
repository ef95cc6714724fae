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

/** What a `$ref` points at, if that is inside the schema. */
export function lookUp(reference: string, root: JsonObject): JsonObject | undefined {
	const target = reference
		.split('/')
		.slice(1)
		.map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'))
		.reduce<unknown>(
			(node, step) => (Array.isArray(node) ? node[Number(step)] : asObject(node)[step]),
			root,
		);
	return reference.startsWith('#/') && isObject(target) ? target : undefined;
}

export const hasType = (schema: JsonObject, type: string): boolean =>
	schema.type === type || asArray(schema.type).includes(type);
