const { createServer } = require('node:http');
const { listen } = require('../../scripts/system/ports');

/** Resolves to the origin of an HTTP server that lasts as long as the test. */
function serve(t, respond) {
	const server = createServer(respond);
	t.after(() => server.close().closeAllConnections());
	return listen(server);
}

module.exports = { serve };
