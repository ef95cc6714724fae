import {
	asArray,
	asObject,
	asObjects,
	asString,
	isObject,
	mapValues,
	type JsonObject,
} from '../base/json';
import { rounded } from '../base/longNumber';
import { lookUp } from '../base/schemas';

/** Inlined references multiply, and no provider takes a schema of this size anyway. */
const MOST_INLINED_CHARACTERS = 256 * 1024;

/** What one provider's JSON mode takes. */
export interface Dialect {
	/** Which keywords to keep, besides the structure that all providers share. */
	keeps(keyword: string, value: unknown): boolean;
	/** Adapts each reduced subschema to the provider. Undefined if it cannot be expressed. */
	finish(reduced: JsonObject, original: JsonObject): JsonObject | undefined;
	/** What to send for a subschema that cannot be expressed. Without it, the whole is given up. */
	standIn?(original: JsonObject): JsonObject;
}

class Inexpressible extends Error {}

function merge(first: JsonObject, second: JsonObject): JsonObject {
	const merged = { ...first, ...second };
	if (first.properties && second.properties) {
		merged.properties = { ...asObject(first.properties), ...asObject(second.properties) };
	}
	if (first.required && second.required) {
		merged.required = [...new Set([...asArray(first.required), ...asArray(second.required)])];
	}
	return merged;
}

/**
 * A copy of a schema in a provider's dialect, or undefined if there is none. It only steers the
 * model: it may ask for less than the original, against which every answer is checked.
 */
export function reduceSchema(
	root: JsonObject,
	dialect: Dialect,
	mostInlined = MOST_INLINED_CHARACTERS,
): JsonObject | undefined {
	let inlined = 0;

	/** Inlines `$ref` and `allOf`. `inside` collects the references followed, to notice recursion. */
	function flatten(node: JsonObject, inside: Set<string>): JsonObject {
		const { $ref, allOf, ...own } = node;
		const pieces = asObjects(allOf);
		if ($ref !== undefined) {
			const target = lookUp(asString($ref), root);
			if (!target || inside.has(asString($ref)) || inlined > mostInlined) throw new Inexpressible();
			inlined += JSON.stringify(target).length;
			if (inlined > mostInlined) throw new Inexpressible();
			inside.add(asString($ref));
			pieces.push(target);
		}
		return [...pieces.map((piece) => flatten(piece, inside)), own].reduce(merge);
	}

	function reduce(value: unknown, outer: Set<string>): JsonObject {
		const inside = new Set(outer);
		const node = flatten(asObject(value), inside);
		const child = (subschema: unknown) => reduceOrStandIn(subschema, inside);
		const { description, properties, required, items, prefixItems } = node;
		const type = node.nullable && node.type ? [...new Set([node.type, 'null'].flat())] : node.type;

		const branches = asObjects(node.anyOf ?? node.oneOf);
		if (branches.length > 0 && !properties) {
			// Nothing may stand beside anyOf, so each branch takes the type with it.
			const anyOf = branches.map((branch) => child({ ...(type ? { type } : {}), ...branch }));
			return { anyOf, ...(description ? { description } : {}) };
		}
		if (Array.isArray(items) || prefixItems) throw new Inexpressible();

		const values = valuesOfMap(node);
		const choices = 'const' in node ? [node.const] : node.enum;
		const reduced = Object.entries({ ...node, enum: choices }).filter(
			([keyword, setting]) => setting !== undefined && dialect.keeps(keyword, setting),
		);
		const structure = Object.entries({
			type: type ?? impliedType(node, choices),
			description,
			required,
			properties: properties && mapValues(properties, child),
			items: items && child(items),
			additionalProperties: values && child(values),
		}).filter(([, setting]) => setting !== undefined);

		const finished = dialect.finish(Object.fromEntries([...structure, ...reduced]), node);
		if (!finished) throw new Inexpressible();
		return finished;
	}

	function reduceOrStandIn(value: unknown, outer: Set<string>): JsonObject {
		try {
			return reduce(value, outer);
		} catch (error) {
			if (!dialect.standIn || !(error instanceof Inexpressible)) throw error;
			return dialect.standIn(asObject(value));
		}
	}

	try {
		return reduce(root, new Set());
	} catch (error) {
		if (error instanceof Inexpressible || error instanceof RangeError) return undefined;
		throw error;
	}
}

/** What a map may hold under any key. Without it, a model has answered such an object with `{}`. */
function valuesOfMap({ patternProperties, additionalProperties }: JsonObject): unknown {
	const allowed = [...Object.values(asObject(patternProperties)), additionalProperties].filter(
		(one) => one !== false,
	);
	if (!allowed.every((one) => Object.keys(asObject(one)).length > 0)) return undefined;
	return allowed.length > 1 ? { anyOf: allowed } : allowed[0];
}

function impliedType({ properties, items }: JsonObject, choices: unknown): string | undefined {
	if (properties) return 'object';
	if (items) return 'array';
	const [only, ...others] = new Set(rounded(asArray(choices)).map((choice) => typeof choice));
	return others.length === 0 && only !== 'object' ? only : undefined;
}

/** Keeps a closed object closed, unless patterns that we drop let more keys in. */
export const closedLike = (reduced: JsonObject, original: JsonObject): JsonObject =>
	original.additionalProperties === false && !original.patternProperties
		? { ...reduced, additionalProperties: false }
		: reduced;

const FORMATS = 'date-time time date duration email hostname ipv4 ipv6 uuid'.split(' ');

const LOOKAROUND_OR_REFERENCE = /\(\?<?[=!]|\\[1-9bBk]/;
/** Anchors, named groups, inline flags and `{,n}`, which our own check translates. */
const PYTHON_ONLY = /\\[AZz]|\(\?(P|[a-zA-Z]+[:)])|\{,\d+\}/;

function isPlainPattern(pattern: string): boolean {
	const withoutBackslashes = pattern.replaceAll('\\\\', '_');
	return !LOOKAROUND_OR_REFERENCE.test(withoutBackslashes) && !PYTHON_ONLY.test(withoutBackslashes);
}

/** What Anthropic and OpenAI both take: plain patterns, common formats, and enums of scalars. */
export function isWidelyKept(keyword: string, value: unknown): boolean {
	if (keyword === 'pattern') return isPlainPattern(asString(value));
	if (keyword === 'format') return FORMATS.includes(asString(value));
	return keyword === 'enum' && !asArray(value).some((one) => isObject(one) || Array.isArray(one));
}
