// A relay in front of a practice provider, whose JSON.stringify cannot write a 19-digit number.

const { once } = require('node:events');
const { createServer } = require('node:http');
const { text: readText } = require('node:stream/consumers');

const ID = '1790123456789012345';
/** The relay turns these arguments into `{ "id": ID, "n": 0 }`, however a stream splits them. */
const LONG_ID_INPUT = { '¤': 0 };

/** Arguments are an object in some replies, and JSON text within JSON in the others. */
const withLongId = (reply) =>
	reply.replace(/("(?:input|args)":\{")?¤/g, (_, asObject) =>
		asObject ? `${asObject}id":${ID},"n` : `id\\":${ID},\\"n`,
	);

/** `sent` has the text of each request. */
async function startLongIdRelay({ baseUrl }) {
	const sent = [];
	const server = createServer(async (request, response) => {
		const { headers } = request;
		const body = await readText(request);
		sent.push(body);
		const reply = await fetch(new URL(request.url, baseUrl), { method: 'POST', headers, body });
		response.writeHead(reply.status, { 'content-type': reply.headers.get('content-type') });
		response.end(withLongId(await reply.text()));
	});
	await once(server.listen(0, '127.0.0.1').unref(), 'listening');
	const { origin } = new URL(baseUrl);
	return { sent, baseUrl: baseUrl.replace(origin, `http://127.0.0.1:${server.address().port}`) };
}

module.exports = { ID, LONG_ID_INPUT, startLongIdRelay };
