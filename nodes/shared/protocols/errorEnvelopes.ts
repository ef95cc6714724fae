import { asArray, asObject, asObjects, asString, isObject, type JsonObject } from '../base/json';

/** Gemini sometimes wraps its body in an array. */
export const unwrap = (body: unknown): JsonObject => asObject(Array.isArray(body) ? body[0] : body);

const SUCCESS_CODE = /^(0*|2\d\d|20000|ok|success)$/i;
const isFailureCode = (code: unknown): code is string | number =>
	(typeof code === 'number' || typeof code === 'string') && !SUCCESS_CODE.test(`${code}`);

const ANSWER_KEYS = ['choices', 'content', 'output', 'candidates', 'data', 'models'];
const hasAnswer = (body: JsonObject): boolean =>
	ANSWER_KEYS.some((key) => asArray(body[key]).length > 0);

/** Vendors' numbers overlap, so a number is prefixed with the vendor that the shape gives away. */
const numbered = (vendor: string, code: unknown, message: unknown) =>
	isFailureCode(code) ? { code, type: `${vendor}_${code}`, message } : undefined;

/** How vendors without an `error` key report a failure, by their API references. */
const ENVELOPES: Array<(body: JsonObject) => JsonObject | undefined> = [
	({ error_code, error_msg }) => (error_msg ? numbered('baidu', error_code, error_msg) : undefined),
	// Cloudflare
	({ errors }) => asObjects(errors).find(({ message }) => message),
	// Tencent
	({ Response }) => {
		const { Code: code, Message: message } = asObject(asObject(Response).Error);
		return code ? { code, message } : undefined;
	},
	// iFlytek
	({ header }) => (isObject(header) && isFailureCode(header.code) ? header : undefined),
	// Zhipu, SiliconFlow, DashScope and many gateways
	(body) => {
		const isFailure =
			body.success === false ||
			body.status === 'error' ||
			isFailureCode(body.code ?? body.statusCode);
		return isFailure && asString(body.message ?? body.msg) ? body : undefined;
	},
];

/** The error in a vendor's own envelope, as `{ code, message }`. */
export function vendorError(body: JsonObject): JsonObject | undefined {
	// MiniMax sends its status beside every answer, also one that it has broken off.
	const { status_code, status_msg } = asObject(body.base_resp);
	const minimax = numbered('minimax', status_code, status_msg);
	if (minimax || hasAnswer(body)) return minimax;
	return ENVELOPES.map((read) => read(body)).find(Boolean);
}

const saysSomething = (error: unknown): boolean =>
	isObject(error) ? Boolean(error.message || error.code || error.type) : asString(error) !== '';

/** The part of a 200's body that is really an error, if there is one. */
export function errorInside(body: unknown): JsonObject | undefined {
	const outer = unwrap(body);
	if (outer.object === 'error' || outer.type === 'error') return outer;
	const holders = [outer, ...asObjects(outer.choices).slice(0, 1), { error: vendorError(outer) }];
	return holders.find(({ error }) => saysSomething(error));
}
