// A relay in front of a practice provider, whose JSON.stringify cannot write a 19-digit number.

const { createServer } = require('node:http');
const { text: readText } = require('node:stream/consumers');
const { listen } = require('../../scripts/system/ports');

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
	return { sent, baseUrl: baseUrl.replace(new URL(baseUrl).origin, await listen(server.unref())) };
}

module.exports = { ID, LONG_ID_INPUT, startLongIdRelay };
