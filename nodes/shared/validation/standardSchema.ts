/** Tools come with schemas of any draft, and with slips that one vendor overlooks and the next refuses. */

import { asArray, asObject, asString, isObject, mapValues, type JsonObject } from '../base/json';
import { hasType, HOLDS_NAMED_SCHEMAS, HOLDS_SCHEMAS, TYPES } from '../base/schemas';

/** The keywords for which null is a value. Go and Java write it for any that is not set. */
const TAKES_NULL = ['const', 'default'];

const PYTHON_TYPES = new Map(
	Object.entries({
		str: 'string',
		int: 'integer',
		float: 'number',
		bool: 'boolean',
		dict: 'object',
		list: 'array',
	}),
);
export const BOUNDS = Object.entries({ exclusiveMinimum: 'minimum', exclusiveMaximum: 'maximum' });

/** Gemini writes types in capitals. A type that is not known, such as "any", allows everything. */
function mendType(schema: JsonObject): void {
	if (schema.type === undefined || TYPES.includes(schema.type as string)) return;
	const written = [schema.type]
		.flat()
		.map((type) => (type === null ? 'null' : asString(type).toLowerCase()));
	const types = [...new Set(written.map((type) => PYTHON_TYPES.get(type) ?? type))];
	if (types.length === 0 || types.some((type) => !TYPES.includes(type))) delete schema.type;
	else schema.type = Array.isArray(schema.type) ? types : types[0];
}

/** Draft 7 writes a tuple as a list of `items`. OpenAI demands `items` on every list. */
function mendItems(schema: JsonObject): void {
	if (Array.isArray(schema.items)) {
		if (schema.items.length > 0) schema.prefixItems = schema.items;
		if (schema.additionalItems === false) schema.maxItems ??= schema.items.length;
		schema.items = asObject(schema.additionalItems);
		delete schema.additionalItems;
	}
	if (hasType(schema, 'array')) schema.items ??= {};
}

/** Draft 3 marks a required property on the property itself. */
function mendRequired(schema: JsonObject): void {
	if (!('properties' in schema || 'required' in schema)) return;
	const properties = asObject(schema.properties);
	const marked = Object.keys(properties).filter(
		(key) => asObject(properties[key]).required === true,
	);
	const keys = new Set([...asArray(schema.required), ...marked]);
	if (keys.size > 0 || Array.isArray(schema.required)) schema.required = [...keys];
	else delete schema.required;
}

/** Draft 4 makes a bound exclusive with a flag beside it. */
export function mendBounds(schema: JsonObject): void {
	for (const [exclusive, bound] of BOUNDS) {
		if (typeof schema[exclusive] !== 'boolean') continue;
		if (schema[exclusive] && bound in schema) {
			schema[exclusive] = schema[bound];
			delete schema[bound];
		} else delete schema[exclusive];
	}
}

function standardChild(child: unknown): unknown {
	if (Array.isArray(child)) return child.map(standardChild);
	return isObject(child) ? standardSchema(child) : child;
}

/** A copy that means the same and is valid in draft 2020-12, which Anthropic demands. */
export function standardSchema(written: JsonObject): JsonObject {
	const schema = { ...written };
	for (const keyword in schema) {
		if (schema[keyword] === null && !TAKES_NULL.includes(keyword)) delete schema[keyword];
	}
	mendType(schema);
	mendItems(schema);
	mendRequired(schema);
	mendBounds(schema);
	for (const keyword in schema) {
		if (HOLDS_SCHEMAS.includes(keyword)) schema[keyword] = standardChild(schema[keyword]);
		// This also mends PHP's `[]` for an empty object.
		if (HOLDS_NAMED_SCHEMAS.includes(keyword)) {
			schema[keyword] = mapValues(schema[keyword], standardChild);
		}
	}
	return schema;
}
