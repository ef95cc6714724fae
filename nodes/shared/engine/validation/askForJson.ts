import { asObject, isObject, type JsonObject } from '../../base/json';
import { paragraphs, type JsonFormat, type Prompt } from '../conversation';
import type { Rules } from './rules';

const MAY_IMPLY_A_TYPE = [
	'$ref',
	'allOf',
	'anyOf',
	'oneOf',
	'enum',
	'const',
	'items',
	'prefixItems',
];

const surelyAllowsObject = (schema: JsonObject): boolean =>
	schema.type
		? [schema.type].flat().includes('object')
		: !MAY_IMPLY_A_TYPE.some((key) => key in schema);

function formatOf({ schemas, requiredKeys }: Rules): JsonFormat {
	const documents = schemas.map((schema) => schema.document);
	const allowsObject = documents.map(asObject).every(surelyAllowsObject);
	// A provider held to one schema could not add what a second one, or a required key, asks for.
	const [only, ...others] = documents;
	const saysItAll =
		isObject(only) &&
		others.length === 0 &&
		requiredKeys.every((key) => Object.hasOwn(asObject(only.properties), key));
	return { allowsObject, ...(saysItAll && { schema: only }) };
}

/** Asks in words too, since a provider's JSON mode may be missing, ignored or only part of the schema. */
export function askingForJson(prompt: Prompt, rules: Rules): Prompt {
	if (!rules.requireJson) return prompt;
	const { requiredKeys, schemas } = rules;
	const system = paragraphs([
		prompt.system,
		'Give your answer as JSON and nothing else: no prose, no code fence.',
		requiredKeys.length > 0
			? `It must be an object with the keys ${JSON.stringify(requiredKeys)}.`
			: '',
		...schemas.map((schema) => `It must satisfy this JSON Schema: ${schema.text}`),
	]);
	// Several providers refuse a JSON mode beside tools, or stop calling them.
	return { ...prompt, system, ...(prompt.tools.length === 0 && { json: formatOf(rules) }) };
}
