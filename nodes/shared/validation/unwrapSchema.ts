import { isObject, type JsonObject } from '../base/json';
import { plainKey } from '../options/field';

/** Where vendors put a schema inside a response format or a tool, by `plainKey`. */
const WRAPPER_KEYS = new Set([
	...['responseformat', 'jsonschema', 'schema', 'format', 'function', 'parameters'], // OpenAI
	...['inputschema', 'outputformat'], // Anthropic, MCP
	...['responseschema', 'responsejsonschema', 'parametersjsonschema'], // Gemini
]);
const WRAPPER_LABEL = /^(name|title|description|strict|type|responseMimeType)$/;
const WRAPPER_TYPES: unknown[] = [undefined, 'json_schema', 'function', 'custom'];

/** The schema inside any wrappers, which hold nothing else but labels. */
export function unwrapSchema(document: JsonObject): JsonObject {
	const [content, ...others] = Object.entries(document).filter(
		([key, value]) => !WRAPPER_LABEL.test(key) || isObject(value),
	);
	if (!content || others.length > 0 || !WRAPPER_TYPES.includes(document.type)) return document;
	const [key, inner] = content;
	return WRAPPER_KEYS.has(plainKey(key)) && isObject(inner) ? unwrapSchema(inner) : document;
}
