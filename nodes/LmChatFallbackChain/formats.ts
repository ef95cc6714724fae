import { asObject, isDeeperThan, isObject, parseJson } from '../shared/base/json';
import { rounded } from '../shared/base/longNumber';
import { textOf, type Prompt } from '../shared/chat/conversation';
import type { Rules } from '../shared/validation/rules';
import { compileSchema, type Schema } from '../shared/validation/schema';
import { guarded, jsonVerdict } from '../shared/validation/slowChecks';
import { LIMITS } from '../shared/options/limits';
import { forN8nToParse } from './longNumbers';

/**
 * The formats that n8n's output parsers ask for. n8n hands a model no parser, so they are known by
 * the parser's instructions in the prompt, or by the tool that an agent adds.
 */

/** Gives the text to hand to the parser, or what to tell the model is wrong. */
export type Format = (text: string) => Promise<{ text: string } | { complaint: string }>;

const FORMAT_TOOL = 'format_final_json_response';

/** From `getFormatInstructions` of the two kinds of parser. */
const SCHEMA_INSTRUCTIONS =
	/your output must adhere to\. Include the enclosing markdown codeblock:\n```json\n([^\n]+)\n```/g;
const LIST_INSTRUCTIONS =
	/\nYour response should be a list of (\d+) items separated by "([^]{1,40}?)" \(for example: "item1/g;

/**
 * The instructions are written from a zod schema, and some of their keywords are stricter than zod.
 * Each rule gives the value to check in the keyword's place, or undefined for no check.
 */
const AS_ZOD_CHECKS: Record<string, (value: unknown) => unknown> = {
	// Zod drops unknown keys.
	additionalProperties: (value) => value || undefined,
	unevaluatedProperties: (value) => value || undefined,
	// Zod has its own idea of an e-mail address, a URL and a time.
	format: (value) => (typeof value === 'string' && value !== 'date' ? undefined : value),
	// Zod counts UTF-16 units, of which a character may take two.
	minLength: (value) => (typeof value === 'number' ? Math.ceil(value / 2) : value),
};

function lenientSchema(document: unknown): Schema | undefined {
	if (!isObject(document) || isDeeperThan(LIMITS.schemaLevels, document)) return undefined;
	const text = JSON.stringify(rounded(document), (key, value: unknown) =>
		Object.hasOwn(AS_ZOD_CHECKS, key) ? AS_ZOD_CHECKS[key]?.(value) : value,
	);
	const schema = compileSchema(text);
	return 'problem' in schema ? undefined : schema;
}

/** Where LangChain's parser and n8n's look for the JSON: an opening fence, any JSON fence, fence lines. */
const FENCES = [
	/^```(?:json)?([^]*?)```/,
	/```json([^]*?)```/,
	/^[ \t]*```(?:json)?[ \t\r]*$([^]*?)^[ \t]*```[ \t\r]*$/m,
];

/** LangChain's parser lets a string hold a raw line break. */
function withEscapedBreaks(json: string): string {
	let isInString = false;
	return json.replace(/\\.|["\n]/g, (sign) => {
		if (sign === '"') isInString = !isInString;
		return sign === '\n' && isInString ? '\\n' : sign;
	});
}

const parsersReadings = (text: string): unknown[] =>
	[...FENCES.flatMap((fence) => fence.exec(text.trim())?.[1] ?? []), text]
		.map((json) => parseJson(withEscapedBreaks(json.trim())))
		.filter((value) => value !== undefined);

/** An agent puts a value under `output`, unless that is its only key already. */
function agentsReadings(value: unknown): unknown[] {
	const [wrapped, kept] = [{ output: value }, { output: asObject(value).output }];
	return Object.keys(asObject(value)).join() === 'output' ? [kept, wrapped] : [wrapped, kept];
}

/** Backticks are escaped, since a parser would take a fence inside a string for the answer's. */
const cleanJson = (value: unknown) => ({
	text: JSON.stringify(forN8nToParse(value)).replaceAll('`', '\\u0060'),
});

/** Takes all that a parser would, and also JSON amid prose, which it would not. */
function jsonFormat(schema: Schema, rules: Rules, { isAgent = false } = {}): Format {
	const advice = isAgent ? ` Give the answer by calling the tool ${FORMAT_TOOL}.` : '';
	return async (text) => {
		const asParserReads = () => {
			const fitting = parsersReadings(text)
				.flatMap((value) => (isAgent ? agentsReadings(value) : [value]))
				.find((value) => schema.complaints(value).length === 0);
			return fitting === undefined ? undefined : cleanJson(fitting);
		};
		// A check that takes too long is left to the parser.
		const reading = await guarded(asParserReads, { text });
		if (reading) return reading;

		const verdict = await jsonVerdict(text, { ...rules, requiredKeys: [], schemas: [schema] });
		if ('parsed' in verdict) return cleanJson(verdict.parsed);
		return { complaint: `${verdict.failure.correction}${advice}` };
	};
}

const listFormat =
	(count: number, separator: string): Format =>
	async (text) => {
		const found = text.split(separator).filter((item) => item.trim()).length;
		const wanted = `${count} items separated by ${JSON.stringify(separator)}`;
		return found >= count
			? { text }
			: { complaint: `The answer must have ${wanted}, and has ${found}.` };
	};

/** The format that the node above the model asks for, if any. */
export function requestedFormat(
	{ system, messages, tools }: Pick<Prompt, 'system' | 'messages' | 'tools'>,
	rules: Rules,
): Format | undefined {
	const toolSchema = tools.find(({ name }) => name === FORMAT_TOOL)?.parameters;
	if (toolSchema) {
		// Only the Structured Output Parser's schema has this key.
		const schema = 'output' in asObject(toolSchema.properties) && lenientSchema(toolSchema);
		return schema ? jsonFormat(schema, rules, { isAgent: true }) : undefined;
	}
	// Only agents bring tools, and what their visitors type is no instruction of a parser.
	if (tools.length > 0) return undefined;

	// The system text comes last and so wins: beside it, the user's text is a document to work on.
	const instructions = `${textOf(messages.at(-1)?.parts ?? [])}\n${system}`;
	const lastMatch = (pattern: RegExp) => [...instructions.matchAll(pattern)].at(-1) ?? [];
	const [, json = ''] = lastMatch(SCHEMA_INSTRUCTIONS);
	const schema = lenientSchema(parseJson(json));
	if (schema) return jsonFormat(schema, rules);
	const [, count, separator] = lastMatch(LIST_INSTRUCTIONS);
	return separator ? listFormat(Number(count), separator) : undefined;
}

/** The owner's rules, and the format as one more. */
export const withFormat = (rules: Rules, format: Format): Rules => ({
	...rules,
	async validate({ output }) {
		const reading = await format(output);
		return 'complaint' in reading ? reading.complaint : true;
	},
});
