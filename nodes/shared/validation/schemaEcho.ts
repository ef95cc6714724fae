import { isDeepStrictEqual } from 'node:util';
import { asObject, isObject } from '../base/json';
import { namedKeys } from './namedKeys';
import type { Rules } from './rules';
import { unwrapSchema } from './unwrapSchema';

/**
 * Whether a value is the schema that the model was shown: as it was, reworded, in a vendor's
 * wrapper, or with the answer filled in under `properties`. Such a value often satisfies the schema.
 */
export function isSchemaEcho(value: unknown, rules: Rules): boolean {
	if (!isObject(value) || rules.schemas.length === 0) return false;
	const isCopy = rules.schemas.some(({ document }) => isDeepStrictEqual(value, document));
	if (isCopy) return Object.keys(value).length > 0;

	const inner = unwrapSchema(value);
	const listed = Object.keys(asObject(value.properties));
	if (inner === value && listed.length === 0) return false;
	const named = new Set(namedKeys(rules));
	if (inner !== value) {
		// An answer may have a `schema` or `parameters` of its own.
		if (Object.keys(value).some((key) => isObject(value[key]) && named.has(key))) return false;
		return isSchemaEcho(inner, rules) || Object.keys(inner).some((key) => named.has(key));
	}
	if (!listed.every((key) => named.has(key))) return false;
	// An answer may have `properties` of its own, as GeoJSON does. Its echo lists that key too.
	if (named.has('properties')) return value.type === 'object' && listed.includes('properties');
	return value.type === 'object' || !listed.some((key) => Object.hasOwn(value, key));
}
