/** Anthropic and OpenAI want a plain object at the root of a tool's schema, with no choice in it. */

import {
	asArray,
	asObject,
	asObjects,
	asString,
	mapValues,
	type JsonObject,
} from '../../base/json';
import { parseExactly, stringifyJson } from '../../base/longNumber';
import { lookUp } from '../../base/schemas';
import { paragraphs, type Tool } from '../../chat/conversation';

const NOT_AT_THE_ROOT = ['anyOf', 'oneOf', 'allOf', 'not', 'enum', 'const', '$ref'];

/** What a schema and its branches say of an object's properties. */
interface Shape {
	properties: Array<[key: string, schema: unknown]>;
	required: unknown[];
	/** What the two lists cannot say. */
	rules: JsonObject[];
}

const pick = (schema: JsonObject, isWanted: (keyword: string) => boolean): JsonObject =>
	Object.fromEntries(Object.entries(schema).filter(([keyword]) => isWanted(keyword)));

/** One of the branches holds, so a key is required only if each of them requires it. */
function eitherOf(branches: Shape[]): Shape {
	const [first = [], ...others] = branches.map(({ required }) => required);
	return {
		properties: branches.flatMap(({ properties }) => properties),
		required: others.reduce((common, required) => {
			const keys = new Set(required);
			return common.filter((key) => keys.has(key));
		}, first),
		rules: [],
	};
}

/** Each reference is followed once, so that a recursive schema ends and a shared one costs little. */
function shapeOf(schema: JsonObject, root: JsonObject, followed: Set<unknown>): Shape {
	const inner = (branch: JsonObject) => shapeOf(branch, root, followed);
	const target = followed.has(schema.$ref) ? undefined : lookUp(asString(schema.$ref), root);
	followed.add(schema.$ref);
	const pieces = [
		...asObjects([target, schema.allOf].flat()).map(inner),
		...[schema.anyOf, schema.oneOf].map((branches) => eitherOf(asObjects(branches).map(inner))),
	];
	const rule = pick(schema, (keyword) => /^(anyOf|oneOf|not|enum|const)$/.test(keyword));
	const condition = schema === root ? {} : pick(schema, (word) => /^(if|then|else)$/.test(word));
	return {
		properties: [
			...Object.entries(asObject(schema.properties)),
			...pieces.flatMap(({ properties }) => properties),
		],
		required: [...asArray(schema.required), ...pieces.flatMap(({ required }) => required)],
		rules: [{ ...rule, ...condition }, ...pieces.flatMap(({ rules }) => rules)],
	};
}

/** The root's own schema for a key holds in every branch. Otherwise the key may be as any branch has it. */
function mergedProperties({ properties }: Shape, root: JsonObject): JsonObject {
	const forms = new Map<string, Map<string, unknown>>();
	for (const [key, schema] of properties) {
		forms.set(
			key,
			(forms.get(key) ?? new Map<string, unknown>()).set(stringifyJson(schema), schema),
		);
	}
	const merged = [...forms].map(([key, byText]): [string, unknown] => {
		const anyOf = [...byText.values()];
		const isSettled = anyOf.length === 1 || Object.hasOwn(asObject(root.properties), key);
		return [key, isSettled ? anyOf[0] : { anyOf }];
	});
	return Object.fromEntries(merged);
}

/** A rule in words spells out its branches, since a server may be sent the schema without its `$defs`. */
function withBranchesInline(rule: JsonObject, root: JsonObject, inlined: Set<unknown>): JsonObject {
	const inline = (branch: unknown) => {
		const { $ref, ...own } = asObject(branch);
		const target = inlined.has($ref) ? undefined : lookUp(asString($ref), root);
		inlined.add($ref);
		return target ? { ...target, ...own } : branch;
	};
	return mapValues(rule, (value) => (Array.isArray(value) ? value.map(inline) : value));
}

const REFERENCE_TO_BRANCH = /"\$ref":"#\/(anyOf|oneOf|allOf)\/(\d+)/g;

/** Zod writes a repeated part as a reference into the first branch that has it. Those move to `$defs`. */
function withBranchesDefined(root: JsonObject): JsonObject {
	const referred = new Map<string, string>();
	const text = stringifyJson(root).replace(REFERENCE_TO_BRANCH, (_, keyword, index) => {
		referred.set(`${keyword}_${index}`, `#/${keyword}/${index}`);
		return `"$ref":"#/$defs/${keyword}_${index}`;
	});
	if (referred.size === 0) return root;
	const moved = asObject(parseExactly(text));
	const branches = mapValues(Object.fromEntries(referred), (path) => lookUp(asString(path), moved));
	return { ...moved, $defs: { ...asObject(moved.$defs), ...branches } };
}

/** The tool with its branches' properties at the root, and the choice between them in its description. */
export function withFlatRoot(tool: Tool): Tool {
	if (!NOT_AT_THE_ROOT.some((keyword) => keyword in tool.parameters)) return tool;
	const root = withBranchesDefined(tool.parameters);
	const shape = shapeOf(root, root, new Set());
	const inlined = new Set<unknown>();
	const rules = shape.rules
		.filter((rule) => Object.keys(rule).length > 0)
		.map((rule) => withBranchesInline(rule, root, inlined))
		.map((rule) => `The arguments must also fit this JSON Schema: ${stringifyJson(rule)}`);
	return {
		...tool,
		description: paragraphs([tool.description, ...rules]) || undefined,
		parameters: {
			...pick(root, (keyword) => !NOT_AT_THE_ROOT.includes(keyword)),
			properties: mergedProperties(shape, root),
			...(shape.required.length > 0 && { required: [...new Set(shape.required)] }),
		},
	};
}
