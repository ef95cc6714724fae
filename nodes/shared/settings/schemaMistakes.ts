import { asObject, asString, isObject, type JsonObject } from '../base/json';
import { HOLDS_NAMED_SCHEMAS, HOLDS_SCHEMAS, TYPES } from '../base/schemas';
import { quoted } from '../base/text';
import { plainKey } from '../options/field';
import { BOUNDS } from '../validation/standardSchema';

const names = (text: string): string[] => text.trim().split(/\s+/);

// The other keywords of JSON Schema, from draft 7 to 2020-12.
const ASSERTIONS = names(`type enum const required dependentRequired dependencies $ref $dynamicRef
	$recursiveRef minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength
	pattern format minItems maxItems uniqueItems minContains maxContains minProperties maxProperties`);
const NOTES = names(`title description default example examples id deprecated readOnly writeOnly
	nullable errorMessage contentMediaType contentEncoding contentSchema`);

const KEYWORDS = [...HOLDS_NAMED_SCHEMAS, ...HOLDS_SCHEMAS, ...ASSERTIONS];
const KNOWN = new Set([...KEYWORDS, ...NOTES]);
/** Keywords that are also common names of data, so that they alone do not prove a schema. */
const EVERYDAY = new Set(names('items format pattern minimum maximum contains dependencies'));

/** The keyword that a key was meant to be, by its `plainKey`. */
const MEANT = new Map([
	...KEYWORDS.map((keyword) => [plainKey(keyword), keyword] as const),
	...names('require requires requried requiredkeys requiredfields requiredproperties').map(
		(key) => [key, 'required'] as const,
	),
	...names('property propertys propeties props').map((key) => [key, 'properties'] as const),
]);

const unknownKeys = (schema: JsonObject): string[] =>
	Object.keys(schema).filter((key) => !KNOWN.has(key) && !/^(x-|\$)/.test(key));

function withSubschemas(schema: JsonObject): JsonObject[] {
	const children = Object.entries(schema).flatMap(([key, value]) => {
		if (HOLDS_NAMED_SCHEMAS.includes(key)) return Object.values(asObject(value));
		return HOLDS_SCHEMAS.includes(key) ? value : [];
	});
	return [schema, ...children.filter(isObject).flatMap(withSubschemas)];
}

const describesField = (value: unknown): boolean =>
	TYPES.includes(asString(isObject(value) ? value.type : value));

function misspeltKeyword(schema: JsonObject): string | undefined {
	for (const key of unknownKeys(schema)) {
		const meant = MEANT.get(plainKey(key));
		if (meant && !(meant in schema))
			return `has ${quoted([key])}, which checks nothing. Write "${meant}"`;
	}
	return undefined;
}

function strayFields(schema: JsonObject): string | undefined {
	const fields = unknownKeys(schema).filter((key) => describesField(schema[key]));
	const mayBeObject = !schema.type || schema.type === 'object';
	if (fields.length === 0 || !mayBeObject || schema.properties || schema.$ref) return undefined;
	return `does not check ${quoted(fields.slice(0, 5))}. A schema lists its fields under "properties", and names the needed ones in "required"`;
}

const emptyEnum = ({ enum: values }: JsonObject): string | undefined =>
	Array.isArray(values) && values.length === 0
		? 'has an "enum" that is an empty list, so no value fits'
		: undefined;

function loneFlag(schema: JsonObject): string | undefined {
	const [flag] = BOUNDS.find(([flag, bound]) => schema[flag] === true && !(bound in schema)) ?? [];
	return flag && `has "${flag}": true, which checks nothing. Write the number in place of true`;
}

function example(root: JsonObject): string | undefined {
	const keywords = Object.keys(root).filter((key) => KEYWORDS.includes(key));
	const isSchema =
		unknownKeys(root).length > 0 ? keywords.some((key) => !EVERYDAY.has(key)) : keywords.length > 0;
	if (isSchema) return undefined;
	return 'checks nothing, as it is an example and not a JSON Schema. Describe the fields under "properties", or use "jsonExample"';
}

/** Why a legal schema does not check what its writer meant. Validators ignore unknown keywords in silence. */
export function findMistake(root: JsonObject): string | undefined {
	const mistakes = withSubschemas(root).map(
		(schema) =>
			strayFields(schema) ?? misspeltKeyword(schema) ?? emptyEnum(schema) ?? loneFlag(schema),
	);
	return mistakes.find(Boolean) ?? example(root);
}
