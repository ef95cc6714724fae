import { request as plainRequest, type IncomingMessage } from 'node:http';
import { request as tlsRequest } from 'node:https';
import { pipeline, type Readable, type Transform } from 'node:stream';
import { constants, createBrotliDecompress, createUnzip } from 'node:zlib';
import { utf8 } from '../base/text';
import type { Http } from '../outbound/http';

// With these flushes an empty body is no error, so its status can still be read.
const unzip = () => createUnzip({ finishFlush: constants.Z_SYNC_FLUSH });
const unbrotli = () => createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH });

const DECODERS = new Map<string, () => Transform>([
	['gzip', unzip],
	['x-gzip', unzip],
	['deflate', unzip],
	['br', unbrotli],
]);

/** Some proxies compress unasked. An error reaches whoever reads the result. */
function decoded(response: IncomingMessage): Readable {
	const decoder = DECODERS.get(response.headers['content-encoding']?.toLowerCase() ?? '');
	return decoder ? pipeline(response, decoder(), () => undefined) : response;
}

/** Not `fetch`, which gives up on a reply after five minutes whatever the chain's timeouts say. */
export const nodeHttp: Http = ({ url, method, headers, body, signal }) =>
	new Promise((resolve, reject) => {
		signal.throwIfAborted();
		const send = url.startsWith('https:') ? tlsRequest : plainRequest;
		const options = { method, headers: { 'user-agent': 'llm-fallback-chain', ...headers } };
		const request = send(url, options, (response) => {
			const { statusCode = 0, headers } = response;
			// llama.cpp says keep-alive, and then closes the connection after a stream.
			if (headers.server === 'llama.cpp') request.shouldKeepAlive = false;
			resolve({ status: statusCode, headers, body: decoded(response) });
		});
		// Not the option `signal`, which follows the request with a dozen listeners.
		signal.addEventListener('abort', () => request.destroy(signal.reason as Error));
		// As bytes, since Node would go over a string twice to measure it.
		request.on('error', reject).end(body && utf8(body));
	});
