// A loopback server that keeps the JSON that is posted to it.

const { createServer } = require('node:http');
const { json } = require('node:stream/consumers');
const { after, before, beforeEach } = require('node:test');
const { listen } = require('../../scripts/system/ports');

/** Set `reply` to `{ status, headers, body }`, or to 'hang'. `posts` has every try, as `{ url, body }`. */
function useReceiver() {
	const receiver = {};
	const server = createServer(async (request, response) => {
		receiver.posts.push({ url: request.url, body: await json(request) });
		if (receiver.reply === 'hang') return;
		const { status = 200, headers, body = { ok: true } } = receiver.reply;
		response.writeHead(status, { 'content-type': 'application/json', ...headers });
		response.end(JSON.stringify(body));
	});
	before(async () => (receiver.url = await listen(server)));
	beforeEach(() => Object.assign(receiver, { posts: [], reply: {} }));
	after(() => server.close().closeAllConnections());
	return receiver;
}

module.exports = { useReceiver };
