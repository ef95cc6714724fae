import { request as plainRequest } from 'node:http';
import { request as tlsRequest } from 'node:https';
import type { Http } from '../outbound/http';

/** Not `fetch`, which gives up on a reply after five minutes whatever the chain's timeouts say. */
export const nodeHttp: Http = ({ url, method, headers, body, signal }) =>
	new Promise((resolve, reject) => {
		const send = url.startsWith('https:') ? tlsRequest : plainRequest;
		const options = { method, signal, headers: { 'user-agent': 'llm-fallback-chain', ...headers } };
		send(url, options, (response) => {
			resolve({ status: response.statusCode ?? 0, headers: response.headers, body: response });
		})
			.on('error', reject)
			.end(body);
	});
