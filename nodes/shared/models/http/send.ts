import type { Http, HttpResponse } from '../../outbound/http';
import type { ProviderConfig } from './config';

const FOR_A_WHOLE_REPLY = { accept: 'application/json' };
const FOR_A_STREAM = {
	accept: 'text/event-stream, application/json',
	// A proxy that compresses holds events back, which would look like silence.
	'accept-encoding': 'identity',
};

interface Request {
	url: string;
	body?: string;
	isStreamed?: boolean;
	signal: AbortSignal;
}

/** The one place where a provider is called. */
export const send = (
	http: Http,
	{ headers, allowedDomains }: ProviderConfig,
	{ isStreamed, ...request }: Request,
): Promise<HttpResponse> =>
	http({
		...request,
		allowedDomains,
		method: request.body === undefined ? 'GET' : 'POST',
		headers: {
			...(isStreamed ? FOR_A_STREAM : FOR_A_WHOLE_REPLY),
			...(request.body !== undefined && { 'content-type': 'application/json' }),
			...headers,
		},
	});
