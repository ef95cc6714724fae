import { asArray, asObject, asObjects, asString, isObject, parseJson } from '../../base/json';
import type { JsonObject } from '../../base/json';
import { unwrap, vendorError } from '../../protocols/errorEnvelopes';

/** Enough for any real message, and it keeps the patterns that read one cheap. */
export const LONGEST_READ = 4000;
/** Only this many entries of an error's list are read, since reading millions takes seconds. */
const MOST_DETAILS = 100;

/** An error body of any vendor, brought to one shape. */
export interface ProviderError {
	/** The HTTP status, or for an error inside a 200 the one that the body names. */
	status: number;
	/** Every code, type and reason in the body, in lower case, a space on each side. */
	codes: string;
	/** The vendor's words. Not yet scrubbed. */
	message: string;
	/** The field that the error is about, if the body says. */
	param: string;
	error: JsonObject;
	isJson: boolean;
}

const firstDetails = (list: unknown) => asObjects(asArray(list).slice(0, MOST_DETAILS));

/** FastAPI servers list their objections as `{ loc, msg }`, beside a copy of the input, left out here. */
function wordsOf(value: unknown): string {
	if (typeof value === 'string') return value;
	return firstDetails(isObject(value) ? value.detail : value)
		.map(({ loc, msg, type }) => {
			const path = asArray(loc).map(asString).filter(Boolean).join('.');
			return `${path}: ${asString(msg)} (${asString(type)})`;
		})
		.join('; ');
}

const codeText = (code: unknown): string => (typeof code === 'number' ? `${code}` : asString(code));

function codesOf(error: JsonObject): unknown[] {
	const { details, innererror, metadata } = error;
	return [
		error.code,
		error.type,
		error.status,
		error.error_code,
		error.__type, // AWS
		asObject(details).error_code,
		...firstDetails(details).map((detail) => detail.reason),
		asObject(innererror).code,
		asObject(metadata).limit_source,
		asObject(metadata).error_type,
		asObject(metadata).reasons && 'moderation',
	];
}

export function readProviderError(
	httpStatus: number,
	body: unknown,
	plainText = '',
): ProviderError {
	const outer = unwrap(body);
	const error = isObject(outer.error) ? outer.error : (vendorError(outer) ?? outer);
	// OpenRouter passes the upstream's own error on as text.
	const raw = asString(asObject(error.metadata).raw);
	const upstream = asObject(unwrap(parseJson(raw)).error);

	const words = [error.message, outer.error, error.detail, error.msg, error.title].map(wordsOf);
	const codes = [...codesOf(error), ...codesOf(upstream)].map(codeText).filter(Boolean);
	const namedStatus = [error.code, error.status, error.status_code, error.statusCode]
		.map((code) => (typeof code === 'object' ? NaN : Number(code)))
		.find((code) => code >= 400 && code < 600);
	return {
		status: httpStatus < 300 ? (namedStatus ?? httpStatus) : httpStatus,
		codes: ` ${codes.join(' ').toLowerCase()} `,
		message: [words.find(Boolean) ?? plainText, asString(upstream.message) || raw].join(' ').trim(),
		param: asString(error.param),
		error,
		isJson: body !== undefined,
	};
}
