const { randomInt } = require('node:crypto');
const { once } = require('node:events');
const { createServer } = require('node:net');

// Below the range that the system hands to outgoing connections, one of which could otherwise take
// the port while its server is still starting.
const PORT_RANGE = [20_000, 32_000];

function isFree(port) {
	return new Promise((resolve) => {
		const server = createServer().once('error', () => resolve(false));
		server.listen(port, '127.0.0.1', () => server.close(() => resolve(true)));
	});
}

async function freePort() {
	let port = randomInt(...PORT_RANGE);
	while (!(await isFree(port))) port = randomInt(...PORT_RANGE);
	return port;
}

/** Starts an HTTP server on loopback, and resolves to its origin. */
async function listen(server, port = 0) {
	await once(server.listen(port, '127.0.0.1'), 'listening');
	return `http://127.0.0.1:${server.address().port}`;
}

module.exports = { freePort, listen };
