import { hasMoreValuesThan, isDeeperThan, isObject } from '../base/json';
import { rounded, stringifyJson } from '../base/longNumber';
import { compileSchema, type Schema } from '../validation/schema';
import { unwrapSchema } from '../validation/unwrapSchema';
import type { Field } from '../options/field';
import { LIMITS } from '../options/limits';
import { findMistake } from './schemaMistakes';

/** Tells the writer of a field about a problem, which is worded to follow the field's name. */
export type Report = (field: Field, problem: string) => void;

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

/** Refuses a schema that checks less than it seems to. An empty one is reported to `warn`. */
export function readSchema(field: Field, document: unknown, warn?: Report): Schema {
	if (document === true) return compiled(field, 'true');
	if (!isObject(document)) return field.fail('must be a JSON Schema, which is an object');
	const text = textWithinLimits(field, document);
	if (text === '{}') {
		warn?.(field, 'is empty, so any JSON passes. Fill it in, or use "requireJson"');
		return compiled(field, text);
	}

	const inner = unwrapSchema(document);
	const schema = compiled(field, stringifyJson(inner));
	const mistake = findMistake(rounded(inner));
	return mistake ? field.fail(mistake) : schema;
}
