import type { Http, HttpResponse } from '../outbound/http';
import type { ProviderConfig } from './config';

/** The one place where a provider is called. */
export const send = (
	http: Http,
	{ headers, allowedDomains }: ProviderConfig,
	request: { url: string; body?: string; signal: AbortSignal },
): Promise<HttpResponse> =>
	http({
		...request,
		allowedDomains,
		method: request.body === undefined ? 'GET' : 'POST',
		headers: {
			accept: 'application/json',
			...(request.body !== undefined && { 'content-type': 'application/json' }),
			...headers,
		},
	});
