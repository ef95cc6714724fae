import { asObject, valueAt, withValueAt, type JsonObject } from '../base/json';
import { PARAM_KEYS, PARAMS, type Params } from '../chat/params';
import type { UnlessRefused, ParamNames } from './protocol';
import { Field, type Group } from '../options/field';

/** The part of a request body that holds the parameters. */
export function writeParams(
	names: ParamNames,
	params: Params,
	unlessRefused: UnlessRefused,
): JsonObject {
	let body: JsonObject = {};
	for (const key of PARAM_KEYS) {
		const [name] = names[key] ?? [];
		if (!name) continue;
		// The output limit caps what a call can cost, so it is never left out.
		const value = key === 'maxTokens' ? params[key] : unlessRefused(key, params[key]);
		if (value !== undefined) body = withValueAt(body, name, value);
	}
	return body;
}

/** As many stop texts as a vendor takes. They only save tokens, since we cut at all of them ourselves. */
export const someOf = (stop: string[], most = Infinity): string[] | undefined =>
	stop.length > 0 ? stop.slice(0, most) : undefined;

/** The names under which `body` sets a parameter. */
export const namesSetIn = (body: JsonObject, names: string[] = []): string[] =>
	names.filter((name) => valueAt(body, name) !== undefined);

/** A JSON request may be a webhook's whole body, in which `reasoning` is anyone's text. */
const inside = (outer: Field, key: string): Field =>
	new Field(outer.name, asObject(outer.value)).group().field(key);

function fieldAt(request: Group, name: string) {
	if (!name.includes('.')) return request.fieldInAnyCase(name);
	const [first = '', ...inner] = name.split('.');
	return inner.reduce(inside, request.fieldInAnyCase(first));
}

/** A caller's parameters. Of two names for the output limit, the lower value counts. */
export function readParams(names: ParamNames, request: Group): Params {
	const params: Record<string, unknown> = {};
	for (const key of PARAM_KEYS) {
		for (const name of names[key] ?? []) {
			const field = fieldAt(request, name);
			const value = field.isGiven ? PARAMS[key](field) : undefined;
			if (value === undefined) continue;
			params[key] =
				key === 'maxTokens'
					? Math.min(Number(value), Number(params[key] ?? value))
					: (params[key] ?? value);
		}
	}
	return params;
}
