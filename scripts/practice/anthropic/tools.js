// @ts-check
// What Anthropic demands of a tool.

const { default: Ajv2020 } = require('ajv/dist/2020');
const { allowOnly, demand } = require('./errors');
const { checkSchema } = require('./schema');

const FIELDS = 'type name description input_schema strict cache_control eager_input_streaming';
const NAME_PATTERN = /^[a-zA-Z0-9_-]{1,128}$/;
const KEY_PATTERN = /^[a-zA-Z0-9_.-]{1,64}$/;

const ajv = new Ajv2020({ strict: false });

/**
 * @param {Record<string, any>} schema
 * @param {string} at
 */
function checkInputSchema(schema, at) {
	demand(schema?.type === 'object', `${at}.type: Input should be 'object'`);
	demand(
		!(schema.oneOf ?? schema.allOf ?? schema.anyOf),
		`${at}: input_schema does not support oneOf, allOf, or anyOf at the top level`,
	);
	demand(
		Object.keys(schema.properties ?? {}).every((key) => KEY_PATTERN.test(key)),
		`${at}.properties: Property keys should match pattern '${KEY_PATTERN.source}'`,
	);
	demand(
		ajv.validateSchema({ ...schema, $schema: undefined }),
		`${at}: JSON schema is invalid. It must match JSON Schema draft 2020-12`,
	);
}

/**
 * The tools that the model may call. Those that Anthropic runs itself have a dated type.
 * @param {Array<Record<string, any>>} tools
 * @returns {Array<{ name: string, schema: object }>}
 */
function readTools(tools) {
	demand(
		new Set(tools.map(({ name }) => name)).size === tools.length,
		'tools: names must be unique',
	);
	return tools.flatMap((tool, index) => {
		const at = `tools.${index}.custom`;
		if (/_\d{8}$/.test(tool.type ?? '')) return [];
		allowOnly(tool, FIELDS, at);
		demand(
			NAME_PATTERN.test(tool.name ?? ''),
			`${at}.name: String should match pattern '${NAME_PATTERN.source}'`,
		);
		checkInputSchema(tool.input_schema, `${at}.input_schema`);
		if (tool.strict) checkSchema(tool.input_schema, at);
		return { name: tool.name, schema: tool.input_schema };
	});
}

module.exports = { readTools };
