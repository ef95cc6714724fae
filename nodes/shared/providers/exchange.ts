import { parseJson } from '../base/json';
import type { Failure } from '../engine/failures';
import { readBody, type Http } from '../outbound/http';
import type { ProviderConfig } from './config';
import type { Received } from './errors/diagnose';
import { unreachable } from './errors/network';

interface Outgoing {
	url: string;
	body?: string;
	signal: AbortSignal;
	onStatus?: (status: number) => void;
}

/** The one place where a provider is called. */
export async function exchange(
	http: Http,
	config: ProviderConfig,
	{ url, body, signal, onStatus }: Outgoing,
): Promise<Received | Failure> {
	try {
		const response = await http({
			url,
			body,
			signal,
			method: body === undefined ? 'GET' : 'POST',
			headers: {
				accept: 'application/json',
				...(body !== undefined && { 'content-type': 'application/json' }),
				...config.headers,
			},
			allowedDomains: config.allowedDomains,
		});
		onStatus?.(response.status);
		const text = await readBody(response);
		const { status, headers } = response;
		return { status, headers, text, json: parseJson(text), asked: body };
	} catch (error) {
		return unreachable(config.root.host, error);
	}
}
