import { asArray, mergeDeep, type JsonObject } from '../../base/json';
import { callsIn, stopTextsOf } from '../../chat/conversation';
import type { JsonFormat, Message, Part, Prompt } from '../../chat/conversation';
import { someOf, writeParams } from '../paramNames';
import type { RequestArgs, ParamNames } from '../protocol';
import { alternating, FOREIGN_SIGNATURE, withSystemInFirstMessage } from '../history';
import { closedLike, reduceSchema, type Dialect } from '../reduceSchema';
import { tuningFor } from './tuning';

export const PARAM_NAMES: ParamNames = {
	maxTokens: ['generationConfig.maxOutputTokens'],
	temperature: ['generationConfig.temperature'],
	stop: ['generationConfig.stopSequences'],
	topP: ['generationConfig.topP'],
	seed: ['generationConfig.seed'],
	frequencyPenalty: ['generationConfig.frequencyPenalty'],
	presencePenalty: ['generationConfig.presencePenalty'],
};

const MOST_STOP_TEXTS = 5;
/** Not `maxItems`: when those add up too high, the request is refused without a reason. */
const KEYWORDS = ['title', 'format', 'minimum', 'maximum', 'minItems'];

const isChoice = (value: unknown) => value === null || ['string', 'number'].includes(typeof value);

/** An enum cannot hold null here, so that becomes a branch of its own. */
function withNullApart(schema: JsonObject): JsonObject {
	if (!asArray(schema.enum).includes(null)) return schema;
	const { description } = schema;
	const choices = asArray(schema.enum).filter((choice) => choice !== null);
	const branches = ['string', 'number']
		.map((type) => ({ type, enum: choices.filter((choice) => typeof choice === type) }))
		.filter((branch) => branch.enum.length > 0);
	return { anyOf: [...branches, { type: 'null' }], description };
}

const DIALECT: Dialect = {
	keeps: (keyword, value) =>
		KEYWORDS.includes(keyword) || (keyword === 'enum' && asArray(value).every(isChoice)),
	finish: (schema, original) => withNullApart(closedLike(schema, original)),
};

function jsonMode(json?: JsonFormat): JsonObject | undefined {
	if (!json) return undefined;
	const responseJsonSchema = json.schema && reduceSchema(json.schema, DIALECT);
	return { responseMimeType: 'application/json', responseJsonSchema };
}

function convert(part: Part, ownIds: Set<string | undefined>): JsonObject {
	switch (part.type) {
		case 'text':
			return { text: part.text };
		case 'imageUrl':
			return { fileData: { fileUri: part.url } };
		case 'file':
			return { inlineData: { mimeType: part.mediaType, data: part.base64 } };
		case 'toolCall':
			return {
				functionCall: { name: part.name, args: part.input },
				thoughtSignature: FOREIGN_SIGNATURE,
			};
		case 'toolResult':
			return {
				functionResponse: {
					// Results are matched by order, unless Gemini itself gave the call an id.
					id: ownIds.has(part.callId) ? part.callId : undefined,
					name: part.name,
					response: { [part.isError ? 'error' : 'output']: part.output },
				},
			};
	}
}

function contents(messages: Message[]): JsonObject[] {
	const ownCalls = callsIn(messages.filter(({ native }) => native));
	const ownIds = new Set(ownCalls.map((call) => call.vendorId));
	const partsFor = ({ parts, native }: Message) =>
		native ? asArray(native.data) : parts.map((part) => convert(part, ownIds));
	return alternating(messages, partsFor).map(({ role, content }) => ({
		role: role === 'assistant' ? 'model' : 'user',
		parts: content,
	}));
}

function callingConfig({ tools, toolChoice: choice }: Prompt): JsonObject | undefined {
	// Gemini has no strict tools, but a mode that holds every call to its schema.
	if (!choice) return tools.some(({ strict }) => strict) ? { mode: 'VALIDATED' } : undefined;
	if (typeof choice === 'object') return { mode: 'ANY', allowedFunctionNames: [choice.name] };
	return { mode: choice === 'required' ? 'ANY' : 'NONE' };
}

export function writeRequest(args: RequestArgs): JsonObject {
	const { prompt, model, unlessRefused } = args;
	// Gemma models refuse a system instruction.
	const { system, messages, tools } =
		prompt.system && /gemma/i.test(model) ? withSystemInFirstMessage(prompt) : prompt;
	const functionDeclarations = tools.map(({ name, description, parameters }) => ({
		name,
		description,
		parametersJsonSchema: parameters,
	}));
	const { params, thinking = {} } = tuningFor(args);
	const stop = someOf(stopTextsOf(prompt), MOST_STOP_TEXTS);
	const functionCallingConfig = callingConfig(prompt);
	const body = {
		systemInstruction: system ? { parts: [{ text: system }] } : undefined,
		contents: contents(messages),
		tools: tools.length > 0 ? [{ functionDeclarations }] : undefined,
		toolConfig: functionCallingConfig && { functionCallingConfig },
		generationConfig: unlessRefused('jsonMode', jsonMode(prompt.json)),
	};
	const tuning = mergeDeep(writeParams(PARAM_NAMES, { ...params, stop }, unlessRefused), thinking);
	return mergeDeep(body, tuning);
}
