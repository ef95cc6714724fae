import { asObject, isObject, type JsonObject } from '../base/json';
import { stringifyJson } from '../base/longNumber';
import { paragraphs, textOf, type JsonFormat, type Prompt } from '../chat/conversation';
import type { Rules } from './rules';
import type { Schema } from './schema';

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

/** Words that may ask for a list. Wide on purpose: a false match only leaves JSON mode off. */
const LIST_WORDS =
	/\b(?:arrays?|list(?:s|e|en|es|a|as|ę)?|tableau|arreglo|elenco|lijst)\b|\[\s{0,20}[{"]|массив|спис[ок]|数组|數組|陣列|列表|配列|リスト|배열|목록|리스트/i;

const mentionsList = ({ system, messages }: Prompt): boolean =>
	LIST_WORDS.test(system) ||
	messages.some(({ role, parts }) => role === 'user' && LIST_WORDS.test(textOf(parts)));

const describesObject = ({ type, properties, required }: JsonObject): boolean =>
	type ? type === 'object' : Boolean(properties ?? required);

const surelyAllowsObject = (schema: JsonObject): boolean =>
	schema.type
		? [schema.type].flat().includes('object')
		: !MAY_IMPLY_A_TYPE.some((key) => key in schema);

function formatOf(prompt: Prompt, { schemas, requiredKeys }: Rules): JsonFormat {
	const documents = schemas.map((schema) => schema.document);
	const mustBeObject = requiredKeys.length > 0 || documents.map(asObject).some(describesObject);
	// A mode that writes only objects makes a model that was asked for a list give its first entry.
	const allowsObject =
		documents.map(asObject).every(surelyAllowsObject) && (mustBeObject || !mentionsList(prompt));
	// The provider gets a schema only if it is the whole rule, since it could not add other keys.
	const [only, ...others] = documents;
	const saysItAll =
		isObject(only) &&
		others.length === 0 &&
		requiredKeys.every((key) => Object.hasOwn(asObject(only.properties), key));
	return { allowsObject, ...(saysItAll && { schema: only }) };
}

function instructionsFor({ document, example }: Schema): string[] {
	const rule = `It must satisfy this JSON Schema: ${stringifyJson(document)}`;
	if (example === undefined) return [rule];
	return [
		rule,
		`This example is about another case. It shows only how each value is written, so follow its formats and take no facts from it: ${example}`,
		'Where a value is missing or unknown, write null. Never make one up, and never write a placeholder such as "N/A", "" or 0.',
	];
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
		...schemas.flatMap(instructionsFor),
	]);
	// JSON mode is left off beside tools, since several providers refuse it or stop calling them.
	return { ...prompt, system, ...(prompt.tools.length === 0 && { json: formatOf(prompt, rules) }) };
}
