// The rules that Chat Completions and Responses have in common.

const { IMAGE_TYPES, isBase64, isObject, isText } = require('../checks');
const { describesObject, subschemasOf } = require('../schemas');

const NAME_PATTERN = /^[a-zA-Z0-9_-]{1,64}$/;
const MOST_OUTPUT_TOKENS = 128_000;
const NOT_AT_THE_ROOT = ['oneOf', 'anyOf', 'allOf', 'enum', 'not'];
const NOT_IN_STRICT_MODE = `oneOf allOf not if then else uniqueItems contains prefixItems
	patternProperties propertyNames minProperties maxProperties dependentRequired
	dependentSchemas`.split(/\s+/);

function isDataUrl(url, mediaTypes) {
	const [, mediaType, data] = /^data:([^;]+);base64,(.*)$/s.exec(url) ?? [];
	return mediaTypes.includes(mediaType) && isBase64(data);
}

const isImageUrl = (url) => /^https?:/.test(url) || isDataUrl(url, IMAGE_TYPES);
const isPdf = (file) => isText(file?.filename) && isDataUrl(file.file_data, ['application/pdf']);

function checkStrictSchema({ demand }, root, param) {
	const refuse = (isPresent, what) =>
		demand(!isPresent, `Invalid schema for ${param}: ${what} is not permitted.`, { param });

	refuse(root.type !== 'object' || root.anyOf, 'a root that is not an object');
	for (const schema of subschemasOf(root)) {
		for (const keyword of NOT_IN_STRICT_MODE) refuse(keyword in schema, `'${keyword}'`);
		refuse(schema.format === 'uri', "format 'uri'");
		refuse(/\(\?<?[=!]/.test(schema.pattern ?? ''), 'regex lookaround');
		refuse(schema.type === 'array' && !schema.items, "an array without 'items'");
		if (!describesObject(schema)) continue;
		refuse(
			schema.additionalProperties !== false,
			"an object without 'additionalProperties: false'",
		);
		const optional = Object.keys(schema.properties ?? {}).find(
			(key) => !schema.required?.includes(key),
		);
		refuse(optional, `leaving '${optional}' out of 'required'`);
	}
}

/** `format` is `{ type, name, schema, strict }`; `conversation` is all that the model is told. */
function readFormat(dialect, { type = 'text', name = '', schema, strict }, conversation, param) {
	const { demand } = dialect;
	if (type === 'text') return {};
	if (type === 'json_object') {
		demand(
			/json/i.test(JSON.stringify(conversation)),
			`'messages' must contain the word 'json' in some form, to use '${param}' of type 'json_object'.`,
			{ param: 'messages' },
		);
		return { json: true };
	}
	demand(type === 'json_schema' && isObject(schema), `Invalid value for '${param}'.`, { param });
	demand(NAME_PATTERN.test(name), `Missing or invalid 'name' in '${param}'.`, { param });
	if (strict) checkStrictSchema(dialect, schema, param);
	return { schema };
}

function checkParameters({ demand }, root, name, param) {
	const refuse = (isPresent, why) =>
		demand(!isPresent, `Invalid schema for function '${name}': ${why}.`, {
			param,
			code: 'invalid_function_parameters',
		});

	refuse(
		root.type !== 'object' || NOT_AT_THE_ROOT.some((keyword) => keyword in root),
		`schema must have type 'object' and not have ${NOT_AT_THE_ROOT.join('/')} at the top level`,
	);
	refuse(!root.properties, 'object schema missing properties');
	for (const { type, items, required = [] } of subschemasOf(root)) {
		refuse([type].flat().includes('array') && !items, 'array schema missing items');
		refuse(Array.isArray(items), "'items' is not of type 'object', 'boolean'");
		refuse(!Array.isArray(required), `${required} is not of type 'array'`);
	}
}

function checkLimit({ demand }, body, param) {
	demand(
		!(body[param] > MOST_OUTPUT_TOKENS),
		`${param} is too large: ${body[param]}. This model supports at most ${MOST_OUTPUT_TOKENS} completion tokens.`,
		{ param, code: 'invalid_value' },
	);
}

function readFunction(dialect, { name = '', parameters, strict }, param) {
	dialect.demand(NAME_PATTERN.test(name), `Invalid '${param}.name'.`, { param });
	if (parameters) checkParameters(dialect, parameters, name, `${param}.parameters`);
	if (strict) checkStrictSchema(dialect, parameters ?? {}, param);
	return { name, schema: parameters };
}

/** `name` is the function that the choice names, wherever this API puts it. */
function readToolChoice({ demand }, { tools, tool_choice: choice }, name) {
	if (choice === undefined) return 'auto';
	const param = 'tool_choice';
	demand(tools, `'${param}' is only allowed when 'tools' are specified.`, { param });
	const isValid =
		['auto', 'none', 'required'].includes(choice) || (choice.type === 'function' && name);
	demand(isValid, `Invalid value for '${param}'.`, { param });
	return name ? { name } : choice;
}

function checkCall({ callIds, demand }, id, call, param) {
	demand(callIds.pattern.test(id ?? ''), `Tool call id was ${id} but must be ${callIds.rule}.`, {
		param,
	});
	demand(
		NAME_PATTERN.test(call?.name ?? '') && typeof call.arguments === 'string',
		`Invalid '${param}': expected a name, and arguments as a string.`,
		{ param },
	);
}

const textOf = (content) =>
	typeof content === 'string' ? content : content.map(({ text }) => text).join('');

module.exports = {
	checkCall,
	checkLimit,
	isImageUrl,
	isPdf,
	readFormat,
	readFunction,
	readToolChoice,
	textOf,
};
