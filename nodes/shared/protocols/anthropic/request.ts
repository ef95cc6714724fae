import {
	asArray,
	asObject,
	asObjects,
	asString,
	mergeDeep,
	type JsonObject,
} from '../../base/json';
import { hasType } from '../../base/schemas';
import { lastMarkOn, systemParts, withOwnMarks } from '../../chat/cacheMarks';
import { isResults, resultsIn, stopTextsOf, textParts } from '../../chat/conversation';
import type { JsonFormat, Message, Part, Prompt } from '../../chat/conversation';
import { isImage } from '../../chat/media';
import { cacheControl, withMarksUnlessRefused } from '../cacheMarks';
import { someOf, writeParams } from '../paramNames';
import type { RequestArgs, UnlessRefused, ParamNames } from '../protocol';
import { alternating } from '../history';
import { isWidelyKept, reduceSchema, type Dialect } from '../reduceSchema';
import { PORTABLE_KEY } from '../tools/names';
import type { ToolRules } from '../tools/toolRules';
import { tuningFor } from './tuning';

export const PARAM_NAMES: ParamNames = {
	maxTokens: ['max_tokens'],
	temperature: ['temperature'],
	stop: ['stop_sequences'],
	reasoningEffort: ['output_config.effort'],
	topP: ['top_p'],
};

/** Every object must be closed here, and a closed one can hold only the properties that it lists. */
function canBeClosed(schema: JsonObject): boolean {
	const { properties, patternProperties, additionalProperties, dependentRequired } = schema;
	const listed = Object.keys(asObject(properties));
	const cases = asObjects([schema, schema.then, schema.else, schema.anyOf, schema.oneOf].flat());
	const needed = [
		...cases.map((one) => one.required),
		...Object.values(asObject(dependentRequired)),
	];
	const isMap = patternProperties || Object.keys(asObject(additionalProperties)).length > 0;
	const isListed = (key: unknown) => Object.hasOwn(asObject(properties), asString(key));
	return listed.length > 0 && !isMap && needed.flatMap(asArray).every(isListed);
}

const DIALECT: Dialect = {
	keeps: (keyword, value) =>
		isWidelyKept(keyword, value) ||
		(keyword === 'format' && value === 'uri') ||
		(keyword === 'minItems' && (value === 0 || value === 1)),
	finish(schema, original) {
		const { type, ...untyped } = schema;
		// An enum is refused beside a list of types, and says all that they do.
		if (schema.enum && typeof type !== 'string') return untyped;
		if (!type) return undefined;
		if (!hasType(schema, 'object')) return schema;
		return canBeClosed(original) ? { ...schema, additionalProperties: false } : undefined;
	},
};

export const TOOL_RULES: ToolRules = {
	key: PORTABLE_KEY,
	strict: DIALECT,
	takesFilesInResults: true,
	takesEarlierReasoning: true,
};

/** A schema with more types such as `["string", "null"]` is refused. */
const MOST_UNION_TYPES = 16;

/** There is no JSON mode without a schema, and prefilling or forcing a tool fails on current models. */
function outputConfig(json?: JsonFormat): JsonObject | undefined {
	let unions = 0;
	const finish: Dialect['finish'] = (reduced, original) => {
		if (Array.isArray(reduced.type)) unions += 1;
		return unions > MOST_UNION_TYPES ? undefined : DIALECT.finish(reduced, original);
	};
	const schema = json?.schema && reduceSchema(json.schema, { ...DIALECT, finish });
	return schema?.type === 'object' ? { format: { type: 'json_schema', schema } } : undefined;
}

function block(part: Part): JsonObject {
	switch (part.type) {
		case 'text':
			return { type: 'text', text: part.text };
		case 'imageUrl':
			return { type: 'image', source: { type: 'url', url: part.url } };
		case 'file':
			return {
				type: isImage(part) ? 'image' : 'document',
				source: { type: 'base64', media_type: part.mediaType, data: part.base64 },
			};
		case 'toolCall':
			return { type: 'tool_use', id: part.id, name: part.name, input: part.input };
		case 'toolResult':
			return {
				type: 'tool_result',
				tool_use_id: part.callId,
				content: part.output,
				...(part.isError && { is_error: true }),
			};
	}
}

const markedBlock = (part: Part): JsonObject => ({
	...block(part),
	...cacheControl(part.cacheMark),
});

function blocks(message: Message): unknown[] {
	const { parts, native } = message;
	if (native) {
		const own = asObjects(native.data);
		const mark = cacheControl(lastMarkOn(parts));
		return mark && own.length > 0 ? own.with(-1, { ...own.at(-1), ...mark }) : own;
	}
	if (!isResults(message)) return parts.map(markedBlock);
	return resultsIn(parts).map(({ result, files }) => ({
		...block(result),
		...(files.length > 0 && { content: [...textParts(result.output), ...files].map(block) }),
		...cacheControl(lastMarkOn([result, ...files])),
	}));
}

/** The system text, as blocks if it has marks. */
export function systemOf(prompt: Prompt): string | JsonObject[] {
	const parts = systemParts(prompt);
	return lastMarkOn(parts) ? parts.map(markedBlock) : prompt.system;
}

function toolChoice(prompt: Prompt, unlessRefused: UnlessRefused): JsonObject | undefined {
	const { toolChoice: choice, tools, params } = prompt;
	if (choice === 'none') return { type: 'none' };
	const isOneAtATime =
		tools.length > 0 && unlessRefused('parallelToolCalls', params?.parallelToolCalls) === false;
	const limit = isOneAtATime ? { disable_parallel_tool_use: true } : undefined;
	if (typeof choice === 'object') return { type: 'tool', name: choice.name, ...limit };
	return choice ? { type: 'any', ...limit } : limit && { type: 'auto', ...limit };
}

export function writeRequest(args: RequestArgs): JsonObject {
	const { model, stream, unlessRefused } = args;
	const prompt = withMarksUnlessRefused(withOwnMarks(args.prompt), unlessRefused);
	const { params, thinking = {} } = tuningFor(args);
	// Anthropic refuses a stop text that is all white space.
	const stop = stopTextsOf(prompt).filter((text) => text.trim());
	const tools = prompt.tools.map(({ name, description, parameters, strict }, at, all) => ({
		name,
		description,
		input_schema: parameters,
		strict,
		// Without it a long argument is held back until it is whole, which would look like silence.
		eager_input_streaming: unlessRefused('eagerToolInput', stream || undefined),
		...(at === all.length - 1 && cacheControl(prompt.toolsMark)),
	}));
	const body = {
		model,
		stream,
		...writeParams(PARAM_NAMES, { ...params, stop: someOf(stop) }, unlessRefused),
		system: systemOf(prompt) || undefined,
		messages: alternating(prompt.messages, blocks),
		tools: tools.length > 0 ? tools : undefined,
		tool_choice: toolChoice(prompt, unlessRefused),
		output_config: unlessRefused('jsonMode', outputConfig(prompt.json)),
	};
	return mergeDeep(body, thinking);
}
