import { hasMoreValuesThan, isDeeperThan, isObject } from '../base/json';
import { rounded, stringifyJson } from '../base/longNumber';
import { compileSchema, type Schema } from '../validation/schema';
import { unwrapSchema } from '../validation/unwrapSchema';
import type { Field } from '../options/field';
import { LIMITS } from '../options/limits';
import { findMistake } from './schemaMistakes';

/** The JSON text of a document that is within the limits of a schema. */
export function textWithinLimits(
	field: Field,
	document: unknown,
	levels = LIMITS.schemaLevels,
): string {
	const mostBytes = LIMITS.schemaKilobytes * 1024;
	const refuseSize = () => field.fail(`is over the limit of ${LIMITS.schemaKilobytes} KB`);
	// Values are counted first, since a huge document is slow to walk and to serialise.
	if (hasMoreValuesThan(mostBytes / 2, document)) refuseSize();
	if (isDeeperThan(levels, document)) field.fail(`is over the limit of ${levels} levels`);
	const text = stringifyJson(document);
	return Buffer.byteLength(text) <= mostBytes ? text : refuseSize();
}

export function compiled(field: Field, text: string): Schema {
	const schema = compileSchema(text);
	return 'problem' in schema
		? field.fail(`is not a usable JSON Schema: ${schema.problem}`)
		: schema;
}

/** Refuses a schema that checks less than it seems to. */
export function readSchema(field: Field, document: unknown): Schema {
	if (document === true) return compiled(field, 'true');
	if (!isObject(document)) return field.fail('must be a JSON Schema, which is an object');
	if (textWithinLimits(field, document) === '{}') return compiled(field, '{}');

	const inner = unwrapSchema(document);
	const schema = compiled(field, stringifyJson(inner));
	const mistake = findMistake(rounded(inner));
	return mistake ? field.fail(mistake) : schema;
}
