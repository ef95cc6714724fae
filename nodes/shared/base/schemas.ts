/** Reading a JSON Schema. */

import { asArray, asObject, isObject, type JsonObject } from './json';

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
