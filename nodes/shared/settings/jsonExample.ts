import { asObject, isObject, mapValues, type JsonObject } from '../base/json';
import type { Schema } from '../validation/schema';
import type { Field } from '../options/field';
import { LIMITS } from '../options/limits';
import { compiled, textWithinLimits } from './jsonSchema';

/** Every number is a `number`, since a sample price of 10 must not forbid 9.99. */
function typeOf(sample: unknown): string {
	if (sample === null) return 'null';
	return Array.isArray(sample) ? 'array' : typeof sample;
}

/** A key is required if every sample has it. Further keys are allowed. */
function fieldsOf(objects: JsonObject[]): JsonObject {
	const samplesByKey = new Map<string, unknown[]>();
	for (const [key, value] of objects.flatMap((object) => Object.entries(object))) {
		const samples = samplesByKey.get(key) ?? [];
		samples.push(value);
		samplesByKey.set(key, samples);
	}
	if (samplesByKey.size === 0) return {};
	const fields = [...samplesByKey];
	return {
		properties: Object.fromEntries(fields.map(([key, samples]) => [key, schemaOf(samples)])),
		required: fields.filter(([, { length }]) => length === objects.length).map(([key]) => key),
	};
}

/** The schema of one place in the example, from all the values that stand there. */
function schemaOf(samples: unknown[]): JsonObject {
	// Null alone does not show a type, so it allows any.
	if (samples.every((sample) => sample === null)) return {};
	const types = [...new Set(samples.map(typeOf))];
	const entries = samples.filter((sample) => Array.isArray(sample)).flat();
	return {
		type: types.length === 1 ? types[0] : types,
		...fieldsOf(samples.filter(isObject)),
		...(entries.length > 0 && { items: schemaOf(entries) }),
	};
}

/** Lets every value inside be null, since a model that finds none would otherwise make one up. */
function withNullsInside(schema: JsonObject): JsonObject {
	const { properties, items } = schema;

	return {
		...schema,
		...(isObject(properties) && { properties: mapValues(properties, orNull) }),
		...(isObject(items) && { items: orNull(items) }),
	};
}

function orNull(subschema: unknown): JsonObject {
	const schema = withNullsInside(asObject(subschema));
	return schema.type ? { ...schema, type: [...new Set([schema.type, 'null'].flat())] } : schema;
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
	const shape = schemaOf([JSON.parse(sample)]);
	const schema = compiled(field, JSON.stringify(withNullsInside(shape)));
	return { ...schema, text: JSON.stringify(shape), example: sample };
}
