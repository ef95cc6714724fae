/** Why a JSON Schema cannot be compiled, in words for the person who wrote it. */

import { MissingRefError, type ErrorObject } from 'ajv';
import { asArray, asObject, asString } from '../base/json';
import { clip, messageOf, quoted } from '../base/text';

const SUBSCHEMA = 'a schema, such as {"type": "string"}';

/** By the JSON types that ajv expected. */
const KINDS: Record<string, string> = {
	array: 'a list in square brackets',
	object: 'an object in curly brackets',
	'object,boolean': SUBSCHEMA,
	integer: 'a whole number, without quotes',
	number: 'a number, without quotes',
	boolean: 'true or false, without quotes',
	string: 'text in quotes',
};

function remedyFor(
	{ keyword, params, message = 'is not valid' }: ErrorObject,
	key?: string,
): string {
	const { type, allowedValues, limit } = asObject(params);
	if (key === 'required' && keyword === 'type') {
		return 'must be a list of names that stands beside "properties", such as ["name"]';
	}
	if (keyword === 'type') return `must be ${KINDS[String(type)] ?? String(type)}`;
	if (keyword === 'enum') return `must be one of ${quoted(asArray(allowedValues).map(asString))}`;
	if (keyword === 'uniqueItems') return 'lists the same entry twice';
	if (keyword === 'minItems') return 'is an empty list';
	return keyword === 'minimum' ? `must be ${String(limit)} or more` : message;
}

/** For a schema that breaks the rules of its draft. */
export function illegalKeyword(error: ErrorObject): string {
	const keys = error.instancePath.split('/').slice(1);
	return `${keys.join(' > ') || 'it'} ${remedyFor(error, keys.at(-1))}`;
}

/** For what ajv throws as it compiles or runs a schema. */
export function problemIn(error: unknown): string {
	if (error instanceof RangeError) return 'a $ref leads back to itself';
	if (error instanceof MissingRefError) {
		return `the $ref ${quoted([error.missingRef])} leads to nothing in this schema, and no other document is fetched`;
	}
	const message = clip(messageOf(error), 300);
	return message === 'enum must have non-empty array' ? 'an enum is an empty list' : message;
}
