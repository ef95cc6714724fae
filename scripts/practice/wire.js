// Reading a request, writing a reply, and the faults that happen below any vendor's protocol.

const { text } = require('node:stream/consumers');

const TRICKLE_INTERVAL_MS = 50;

async function readRequest(incoming) {
	const { pathname, searchParams } = new URL(incoming.url, 'http://127.0.0.1');
	const { method, headers } = incoming;
	return { method, headers, path: pathname, query: searchParams, text: await text(incoming) };
}

function parseJson(json) {
	try {
		return JSON.parse(json);
	} catch {
		return undefined;
	}
}

/** A string or a buffer goes out as it is; any other body as JSON. */
function send(response, { status, headers = {}, body = '' }) {
	if (response.destroyed) return;
	const isRaw = typeof body === 'string' || Buffer.isBuffer(body);
	response.setHeader('content-type', isRaw ? 'text/plain' : 'application/json');
	response.writeHead(status, headers).end(isRaw ? body : JSON.stringify(body));
}

/** Ends early when the caller hangs up, so that no timer outlives its call. */
function delay(response, delayMs) {
	return new Promise((resolve) => {
		const timer = setTimeout(resolve, delayMs);
		response.once('close', () => {
			clearTimeout(timer);
			resolve();
		});
	});
}

const WIRE_FAULTS = {
	reset: (response) => response.socket.resetAndDestroy(),
	hang: () => {},
	trickle(response, headers) {
		response.writeHead(200, { 'content-type': 'application/json', ...headers });
		const timer = setInterval(() => response.write(' '), TRICKLE_INTERVAL_MS);
		response.once('close', () => clearInterval(timer));
	},
	html: (response, headers) =>
		send(response, {
			status: 200,
			headers: { 'content-type': 'text/html', ...headers },
			body: '<!doctype html><html><title>Practice</title><body>Please sign in.</body></html>',
		}),
};

module.exports = { WIRE_FAULTS, delay, parseJson, readRequest, send };
