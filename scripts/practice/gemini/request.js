// What Gemini's generateContent demands of a request.

const { isDeepStrictEqual } = require('node:util');
const { isBase64, isFilledList, isObject, isText } = require('../checks');
const { subschemasOf } = require('../schemas');
const { allowOnly, demand } = require('./errors');
const { checkTuning } = require('./thinking');

const FIELDS =
	'contents systemInstruction generationConfig safetySettings tools toolConfig cachedContent';
const CONFIG_FIELDS = `maxOutputTokens temperature topP topK seed stopSequences candidateCount
	frequencyPenalty presencePenalty thinkingConfig responseMimeType responseJsonSchema responseSchema`;
const OPENAPI_KEYWORDS = `type format title description nullable enum items minItems maxItems
	properties required minimum maximum minLength maxLength pattern anyOf propertyOrdering default`;
const MOST_OUTPUT_TOKENS = 65_536;
const FOREIGN_CALL_SIGNATURE = 'skip_thought_signature_validator';

const PARTS = {
	// A stream ends with an empty text that carries the signature.
	text: { isValid: (text, part) => isText(text) || (text === '' && isText(part.thoughtSignature)) },
	inlineData: {
		fields: 'mimeType data',
		isValid: ({ mimeType, data }) => isText(mimeType) && isBase64(data),
	},
	fileData: { fields: 'mimeType fileUri', isValid: ({ fileUri }) => isText(fileUri) },
	functionCall: {
		fields: 'id name args',
		isValid: ({ name, args = {} }) => isText(name) && isObject(args),
	},
	functionResponse: {
		fields: 'id name response',
		isValid: ({ name, response }) => isText(name) && isObject(response),
	},
};

const partsWith = (content, kind) => content?.parts.filter((part) => kind in part) ?? [];
const namesOf = (content, kind) => partsWith(content, kind).map((part) => part[kind].name);

function checkContent(content, at) {
	allowOnly(content, 'role parts', at);
	demand(isFilledList(content.parts), `${at}.parts: contents.parts must not be empty.`);
	content.parts.forEach((part, index) => {
		const here = `${at}.parts[${index}]`;
		allowOnly(part, `thought thoughtSignature ${Object.keys(PARTS).join(' ')}`, here);
		const kinds = Object.keys(PARTS).filter((kind) => kind in part);
		demand(kinds.length === 1, `${here}: oneof field 'data' must have one initialized field`);
		const [kind] = kinds;
		if (PARTS[kind].fields) allowOnly(part[kind], PARTS[kind].fields, `${here}.${kind}`);
		demand(PARTS[kind].isValid(part[kind], part), `Invalid value at '${here}.${kind}'`);
	});
}

function checkTurns(contents) {
	demand(isFilledList(contents), 'contents is not specified');
	contents.forEach((content, index) => {
		checkContent(content, `contents[${index}]`);
		demand(
			['user', 'model'].includes(content.role ?? 'user'),
			'Please use a valid role: user, model.',
		);
		demand(
			isDeepStrictEqual(
				namesOf(contents[index - 1], 'functionCall').sort(),
				namesOf(content, 'functionResponse').sort(),
			),
			'Please ensure that the number of function response parts is equal to the number of ' +
				'function call parts of the function call turn.',
		);
	});
	demand(
		namesOf(contents[0], 'functionCall').length === 0,
		'Please ensure that function call turn comes immediately after a user turn or after a ' +
			'function response turn.',
	);
	demand(contents.at(-1).role !== 'model', 'Requests ending with a model turn are not supported.');
}

function checkSignatures(loop, issued) {
	for (const content of loop) {
		const [first] = partsWith(content, 'functionCall');
		if (!first || first.thoughtSignature === FOREIGN_CALL_SIGNATURE) continue;
		demand(
			first.thoughtSignature,
			'Function call is missing a thought_signature in functionCall parts.',
		);
		demand(
			isDeepStrictEqual(issued.get(first.thoughtSignature), namesOf(content, 'functionCall')),
			'Corrupted thought signature.',
		);
	}
}

/** The JSON Schema field ignores keywords that it lacks; the older OpenAPI field refuses them. */
function readSchema(jsonSchema, openApiSchema, at) {
	demand(!(jsonSchema && openApiSchema), `${at} must not be set together with a JSON schema.`);
	for (const schema of subschemasOf(openApiSchema)) {
		allowOnly(schema, OPENAPI_KEYWORDS, at);
		const { type, items, enum: choices = [], required = [], properties = {} } = schema;
		demand(!Array.isArray(type), `${at}.type: Proto field is not repeating, cannot start list.`);
		demand(type !== 'array' || isObject(items), `${at}.items: missing field.`);
		demand(choices.every(isText), `Invalid value at '${at}.enum' (TYPE_STRING)`);
		demand(
			required.every((key) => key in properties),
			`${at}.required: property is not defined`,
		);
	}
	return jsonSchema ?? openApiSchema;
}

function readFormat(config = {}) {
	allowOnly(config, CONFIG_FIELDS, 'generation_config');
	demand(!(config.stopSequences?.length > 5), 'stop_sequences must not have more than 5 items.');
	demand(
		!(config.maxOutputTokens > MOST_OUTPUT_TOKENS),
		`Unable to submit request because it has a maxOutputTokens value of ${config.maxOutputTokens} but the supported range is from 1 (inclusive) to ${MOST_OUTPUT_TOKENS + 1} (exclusive).`,
	);
	const json = config.responseMimeType === 'application/json';
	const at = 'generation_config.response_schema';
	const schema = readSchema(config.responseJsonSchema, config.responseSchema, at);
	demand(json || !schema, "A response schema needs the response mime type 'application/json'.");
	for (const { $ref, ...siblings } of subschemasOf(schema)) {
		const isAlone = Object.keys(siblings).every((keyword) => keyword.startsWith('$'));
		demand(!$ref || isAlone, `${at}: a schema with $ref cannot have other fields.`);
	}
	return { json, schema };
}

function readTool(declaration, index) {
	const at = `tools[0].function_declarations[${index}]`;
	allowOnly(declaration, 'name description parameters parametersJsonSchema', at);
	const { name = '', parameters, parametersJsonSchema } = declaration;
	demand(/^[a-zA-Z_][\w.:-]{0,127}$/.test(name), `${at}.name: Invalid function name.`);
	return { name, schema: readSchema(parametersJsonSchema, parameters, `${at}.parameters`) };
}

function readToolChoice({ mode = 'AUTO', allowedFunctionNames: [name] = [] } = {}) {
	const choice = {
		AUTO: 'auto',
		VALIDATED: 'auto',
		NONE: 'none',
		ANY: name ? { name } : 'required',
	}[mode];
	demand(choice, "Invalid value at 'tool_config.function_calling_config.mode'");
	return choice;
}

function resultText({ functionResponse: { response } }) {
	return typeof response.output === 'string' ? response.output : JSON.stringify(response);
}

function read({ path, query, body }, issued) {
	const [, model, method] = /([^/]+):(\w+)$/.exec(path);
	const stream = method === 'streamGenerateContent';
	demand(!stream || query.get('alt') === 'sse', 'The practice provider streams only with alt=sse.');

	const { contents, systemInstruction, tools = [] } = body;
	allowOnly(body, FIELDS);
	if (systemInstruction) checkContent(systemInstruction, 'system_instruction');
	checkTurns(contents);
	checkTuning(model, body.generationConfig);
	tools.forEach((tool, index) => allowOnly(tool, 'functionDeclarations', `tools[${index}]`));

	const isQuestion = (content) =>
		content.role !== 'model' && partsWith(content, 'functionResponse').length === 0;
	const loop = contents.slice(contents.findLastIndex(isQuestion) + 1);
	checkSignatures(loop, issued);
	return {
		model: decodeURIComponent(model),
		stream,
		...readFormat(body.generationConfig),
		tools: tools.flatMap((tool) => tool.functionDeclarations ?? []).map(readTool),
		toolChoice: readToolChoice(body.toolConfig?.functionCallingConfig),
		toolResults: loop.flatMap((content) => partsWith(content, 'functionResponse')).map(resultText),
	};
}

module.exports = { read };
