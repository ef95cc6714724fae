/** Which settings of a row may decide what data its model sees, and so keep cached answers apart. */

import { isObject, type JsonObject } from '../../base/json';
import { isKeyHeader } from '../../outbound/secrets';
import { TRACE_HEADER } from './circuitKey';
import { PUBLIC_HEADER, type ProviderConfig } from './config';

/** Keys of a request body that tune how a model writes. Any other may point at a caller's data. */
const TUNING_KEY =
	/^(temperature|top_?[pk]|min_p|seed|stop(_?sequences)?|(frequency|presence|repe\w+)_?penalty|max_?(completion_|output_?)?tokens|reasoning(_effort)?|thinking(_?config)?|verbosity|service_tier|safety_?settings|store|keep_alive)$/i;

/** Further parameters of n8n's chat models that only choose a model, or tune it or the call. */
const NODE_TUNING_KEY =
	/^(model(Name|Source)?|authentication|baseURL|projectId|location|timeout|maxRetries|maxTokensToSample|randomSeed|(reasoningE|e)ffort|think|thinking(Mode|Budget)|hideThinking|streaming|responsesApiEnabled|promptCaching|serviceTier|priority|latency|providerRouting|keepAlive|lowVram|mainGpu|num[A-Z]\w+|useM\w+|penalizeNewline|numberInputs|rules)$/;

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

const isEmpty = (value: unknown): boolean =>
	value === undefined || value === '' || (isObject(value) && Object.values(value).every(isEmpty));

/** A connected node's parameters less its tuning, such as a vector store. Undefined if none is left. */
export function contextInNode({ options, ...parameters }: JsonObject): unknown[] | undefined {
	const entries = Object.entries({ ...parameters, ...(isObject(options) && options) }).filter(
		([key, value]) => !NODE_TUNING_KEY.test(key) && !isEmpty(value),
	);
	return contextInBody(Object.fromEntries(entries));
}

/** The extra header, unless it is only a key, a trace or a site's name. */
export function contextInHeaders({ headers, extraHeader: name = '' }: ProviderConfig) {
	const value = headers[name];
	if (value === undefined) return undefined;
	const isNeutral = isKeyHeader(name, value) || TRACE_HEADER.test(name) || PUBLIC_HEADER.test(name);
	return CALLER_HEADER.test(name) || !isNeutral ? [[name, value]] : undefined;
}
