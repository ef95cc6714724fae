import { asArray, asObject, type JsonObject } from '../../base/json';
import { hasType } from '../../base/schemas';
import type { RequestArgs } from '../protocol';
import { closedLike, isWidelyKept, reduceSchema, type Dialect } from '../reduceSchema';

const BOUNDS = /^(m(in|ax)(imum|Items|Length)|exclusiveM(in|ax)imum|multipleOf)$/;

/** Making an optional property nullable, as strict mode wants, yields nulls that the original rejects. */
function meetsStrictMode(schema: JsonObject): boolean {
	if (!schema.type || (hasType(schema, 'array') && !schema.items)) return false;
	if (!hasType(schema, 'object')) return true;
	const listed = Object.keys(asObject(schema.properties));
	const required = new Set(asArray(schema.required));
	const allRequired = listed.length === required.size && listed.every((key) => required.has(key));
	return schema.additionalProperties === false && allRequired;
}

const keeps: Dialect['keeps'] = (keyword, value) =>
	isWidelyKept(keyword, value) || BOUNDS.test(keyword);

/** Expresses only the schemas that strict mode takes. */
export const STRICT_DIALECT: Dialect = {
	keeps,
	finish(reduced, original) {
		const finished = closedLike(reduced, original);
		return meetsStrictMode(finished) ? finished : undefined;
	},
};

function schemaFormat(original: JsonObject): JsonObject | undefined {
	const strict = reduceSchema(original, STRICT_DIALECT);
	const schema = strict ?? reduceSchema(original, { keeps, finish: closedLike });
	return schema?.type === 'object'
		? { name: 'answer', schema, strict: Boolean(strict) }
		: undefined;
}

/** Both modes write objects only. The two APIs differ in how they `wrap` a schema. */
export function jsonMode(
	{ prompt: { json }, quirks, unlessRefused }: RequestArgs,
	wrap: (format: JsonObject) => JsonObject,
): JsonObject | undefined {
	const format = json?.schema && !quirks.noSchemas && schemaFormat(json.schema);
	if (format) return unlessRefused('jsonMode', { type: 'json_schema', ...wrap(format) });
	return json?.allowsObject ? unlessRefused('jsonMode', { type: 'json_object' }) : undefined;
}
