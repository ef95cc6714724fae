/** A tool's schema with fewer keywords. What those said goes into the descriptions, for the model to read. */

import { asArray, asObject, asString, type JsonObject } from '../../base/json';
import { stringifyJson } from '../../base/longNumber';
import { paragraphs, type Tool } from '../../chat/conversation';
import { reduceSchema, type Dialect } from '../reduceSchema';

const CONSTRAINT =
	/^(enum|const|default|format|pattern|multipleOf|uniqueItems|prefixItems|(min|max|exclusiveM)\w+)$/;
/** Azure refuses a longer one. */
const LONGEST_DESCRIPTION = 1024;
/** How many times its own size a schema may grow by when its references are inlined. */
const MOST_GROWTH = 20;

function withLostInWords(reduced: JsonObject, original: JsonObject): JsonObject {
	const isLost = (keyword: string) =>
		CONSTRAINT.test(keyword) && !((keyword === 'const' ? 'enum' : keyword) in reduced);
	const lost = Object.entries(original).filter(([keyword]) => isLost(keyword));
	if (lost.length === 0) return reduced;
	const words = stringifyJson(Object.fromEntries(lost));
	return { ...reduced, description: paragraphs([asString(reduced.description), words]) };
}

/** Undefined if the dialect cannot express the schema. */
export function reduceToolSchema(schema: JsonObject, dialect: Dialect): JsonObject | undefined {
	const finish: Dialect['finish'] = (reduced, original) => {
		const finished = dialect.finish(reduced, original);
		return finished && withLostInWords(finished, original);
	};
	return reduceSchema(schema, { ...dialect, finish }, MOST_GROWTH * stringifyJson(schema).length);
}

const ANY_VALUE = ['string', 'number', 'boolean', 'object'];

/** One type a schema, with only the keywords of that type. */
function ofOneType(type: unknown, schema: JsonObject): JsonObject {
	if (type === 'array') return { type, items: schema.items ?? plain({}) };
	if (type !== 'object') return { type, ...(type === 'string' && { enum: schema.enum }) };
	const properties = asObject(schema.properties);
	if (Object.keys(properties).length === 0) return { type };
	const required = asArray(schema.required).filter((key) =>
		Object.hasOwn(properties, asString(key)),
	);
	return { type, properties, ...(required.length > 0 && { required }) };
}

function plain(schema: JsonObject): JsonObject {
	const types = [schema.type ?? ANY_VALUE].flat();
	const anyOf = types.map((type) => ofOneType(type, schema));
	const { description } = schema;
	const written = { ...(anyOf.length === 1 ? anyOf[0] : { anyOf }), description };
	return Object.fromEntries(Object.entries(written).filter(([, value]) => value !== undefined));
}

/** The part of JSON Schema that is also in Gemini's older format, and that every server takes. */
const PLAIN: Dialect = {
	keeps: (keyword, value) =>
		keyword === 'enum' && asArray(value).length > 0 && asArray(value).every(asString),
	finish: plain,
	// A tuple, or a reference that leads back to itself or out of the schema.
	standIn(original) {
		const { type, description } = original;
		return withLostInWords(plain({ type, description }), original);
	},
};

/** The tool for a server that has refused it as it was. Its root must be flat. */
export function plainTool({ name, description, parameters }: Tool): Tool {
	const reduced = reduceToolSchema(parameters, PLAIN);
	const plainParameters: JsonObject = { type: 'object', properties: {}, ...reduced };
	if (!description || description.length <= LONGEST_DESCRIPTION) {
		return { name, description, parameters: plainParameters };
	}
	return {
		name,
		description: description.slice(0, LONGEST_DESCRIPTION).toWellFormed(),
		parameters: {
			...plainParameters,
			description: paragraphs([description, asString(plainParameters.description)]),
		},
	};
}
