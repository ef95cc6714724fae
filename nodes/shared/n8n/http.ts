import { addAbortSignal, type Readable } from 'node:stream';
import type { ICredentialTestFunctions, RequestHelperFunctions } from 'n8n-workflow';
import { utf8 } from '../base/text';
import type { Http, HttpResponse } from '../outbound/http';

type FullResponse = Omit<HttpResponse, 'status'> & { statusCode: number };

const received = ({ statusCode, headers, body }: FullResponse): HttpResponse => ({
	status: statusCode,
	headers,
	body,
});

/**
 * Through n8n's helper, which honours the instance's proxy and SSRF settings. Not its sibling with
 * authentication: that one replaces the signal, and sends a request twice on 401.
 */
export const n8nHttp =
	(helpers: Pick<RequestHelperFunctions, 'httpRequest'>): Http =>
	async ({ signal, body, headers, ...request }) =>
		received(
			(await helpers.httpRequest({
				...request,
				headers: { ...headers },
				// JSON goes as bytes, or the helper would parse it to see whether it is JSON.
				body: body && headers['content-type'] === 'application/json' ? utf8(body) : body,
				abortSignal: signal,
				// Lifts the helper's own five minutes; the signal is the only limit.
				timeout: 0,
				disableFollowRedirect: true,
				ignoreHttpStatusErrors: true,
				returnFullResponse: true,
				encoding: 'stream',
			})) as FullResponse,
		);

const CREDENTIAL_TEST_TIMEOUT_MS = 10_000;

/** A credential's Test button is given only n8n's older helper, which takes no signal. */
export const credentialTestHttp =
	(helpers: ICredentialTestFunctions['helpers']): Http =>
	async ({ signal, ...request }) => {
		const response = (await helpers.request({
			...request,
			timeout: CREDENTIAL_TEST_TIMEOUT_MS,
			followRedirect: false,
			simple: false,
			resolveWithFullResponse: true,
			useStream: true,
		})) as FullResponse & { body: Readable };
		return received({ ...response, body: addAbortSignal(signal, response.body) });
	};
