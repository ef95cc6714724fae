import { isObject, type JsonObject } from '../../base/json';

/** Keys of a request body that tune how a model writes. Any other may point at a caller's data. */
const TUNING_KEY =
	/^(temperature|top_?[pk]|min_p|seed|stop(_?sequences)?|(frequency|presence|repe\w+)_?penalty|max_?(completion_|output_?)?tokens|reasoning(_effort)?|thinking(_?config)?|verbosity|service_tier|safety_?settings|store|keep_alive)$/i;

const CALLER_HEADER =
	/user(?!-agent)|tenant|session|conversation|thread|customer|context|memory|chat|end-?client/;

/** `extraBody` less its tuning, in a fixed order. Undefined if nothing is left. */
export function contextInBody(body: JsonObject): unknown[] | undefined {
	const entries = Object.keys(body)
		.filter((key) => !TUNING_KEY.test(key))
		.sort()
		.map((key) => {
			const value = body[key];
			return [key, key === 'generationConfig' && isObject(value) ? contextInBody(value) : value];
		})
		.filter(([, value]) => value !== undefined);
	return entries.length > 0 ? entries : undefined;
}

/** The headers that tell a gateway who is asking. Undefined if there are none. */
export function contextInHeaders(headers: Record<string, string>): unknown[] | undefined {
	const entries = Object.entries(headers).filter(([name]) => CALLER_HEADER.test(name));
	return entries.length > 0 ? entries : undefined;
}
