import { asArray, asObject, asString, isObject } from '../base/json';
import { lookUp } from '../base/schemas';
import type { Rules } from './rules';

/** Keywords whose subschemas describe the same value as their parent. */
const BRANCHES = ['allOf', 'anyOf', 'oneOf', 'then', 'else'];

/** The top-level keys that a schema lists or requires, through its branches and local references. */
function keysOfSchema(document: unknown): string[] {
	// A Set visits what is added to it on the way, and a $ref loop only once.
	const schemas = new Set([document]);
	for (const schema of schemas) {
		if (!isObject(schema)) continue;
		for (const branch of BRANCHES.flatMap((keyword) => schema[keyword])) schemas.add(branch);
		schemas.add(lookUp(asString(schema.$ref), asObject(document)));
	}
	return [...schemas]
		.filter(isObject)
		.flatMap(({ properties, required }) => [
			...Object.keys(asObject(properties)),
			...asArray(required).map(asString),
		]);
}

/** The top-level keys of an answer that the rules name, each once. */
export const namedKeys = ({ requiredKeys, schemas }: Rules): string[] => [
	...new Set([...requiredKeys, ...schemas.flatMap(({ document }) => keysOfSchema(document))]),
];
