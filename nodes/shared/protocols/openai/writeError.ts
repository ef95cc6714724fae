import type { ErrorObject } from 'openai/resources';
import type { ApiError } from '../server';

const typeOf = (status: number): string =>
	status >= 500 ? 'server_error' : status === 429 ? 'rate_limit_error' : 'invalid_request_error';

/** Both of OpenAI's APIs have this shape. */
export const writeError = ({ status, code, message, param }: ApiError): object => ({
	error: { message, type: typeOf(status), param: param ?? null, code } satisfies ErrorObject,
});
