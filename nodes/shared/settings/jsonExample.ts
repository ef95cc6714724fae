import { getOrMake } from '../base/collections';
import { isObject, type JsonObject } from '../base/json';
import { typeOf } from '../base/schemas';
import type { Schema } from '../validation/schema';
import type { Field } from '../options/field';
import { LIMITS } from '../options/limits';
import { compiled, textWithinLimits } from './jsonSchema';

/** A key is required if every sample has it. Further keys are allowed. */
function fieldsOf(objects: JsonObject[], inside: unknown[]): JsonObject {
	const samplesByKey = new Map<string, unknown[]>();
	for (const [key, value] of objects.flatMap((object) => Object.entries(object))) {
		getOrMake(samplesByKey, key, () => []).push(value);
	}
	if (samplesByKey.size === 0) return {};
	const fields = [...samplesByKey];
	const schemas = fields.map(([key, samples]) => [key, schemaOf([...samples, ...inside], inside)]);
	return {
		properties: Object.fromEntries(schemas),
		required: fields.filter(([, { length }]) => length === objects.length).map(([key]) => key),
	};
}

/**
 * The schema of one place in the example, from all the values that stand there. Every place inside
 * it also allows the values `inside`. A sample price of 10 gives `number`, so 9.99 passes too.
 */
function schemaOf(samples: unknown[], inside: unknown[] = []): JsonObject {
	// Null alone does not show a type, so it allows any.
	if (samples.every((sample) => sample === null)) return {};
	const types = [...new Set(samples.map(typeOf))];
	const entries: unknown[] = samples.filter((sample) => Array.isArray(sample)).flat();
	return {
		type: types.length === 1 ? types[0] : types,
		...fieldsOf(samples.filter(isObject), inside),
		...(entries.length > 0 && { items: schemaOf([...entries, ...inside], inside) }),
	};
}

/** The schema that a sample of the answer describes. */
export function readExample(field: Field, example: unknown): Schema {
	if (typeof example !== 'object')
		field.fail('must be a sample of the answer: an object or a list');
	if (isObject(example) && example.type === 'object' && isObject(example.properties)) {
		field.fail('is a JSON Schema and not a sample of the answer. Put it in "jsonSchema"');
	}
	// Each level of an example takes two in its schema.
	const sample = textWithinLimits(field, example, LIMITS.schemaLevels / 2);
	const samples: unknown[] = [JSON.parse(sample)];
	// Any value inside may be null, since a model that finds none would otherwise make one up.
	const schema = compiled(field, JSON.stringify(schemaOf(samples, [null])));
	return { ...schema, text: JSON.stringify(schemaOf(samples)), example: sample };
}
