// The instant provider's own process. The practice providers check and keep every request, and that
// time, added to both sides of a comparison, would flatter the slower side.

const { createServer } = require('node:http');
const { anthropic } = require('../../../scripts/practice/anthropic');
const { splitInto } = require('../../../scripts/practice/events');
const { openai } = require('../../../scripts/practice/openai');
const { send } = require('../../../scripts/practice/wire');
const { hardReply } = require('./hardJson');
const { USUAL_EVENTS, answerTo, ticketIn } = require('./texts');

/** The first segment of the path says how to reply. */
function reply(path, requestText, response) {
	const {
		fault,
		json,
		place,
		events = USUAL_EVENTS,
		...shape
	} = JSON.parse(Buffer.from(path.split('/')[1], 'hex'));
	const vendor = path.endsWith('/messages') ? anthropic : openai;
	if (fault) return send(response, vendor.errors[fault]());
	if (json) {
		const { status, body } = hardReply(json, place);
		return response.writeHead(status).end(body);
	}

	const [protocol] = vendor.protocols;
	const request = { model: 'instant', includeUsage: true };
	const answer = { text: answerTo(ticketIn(requestText), shape), toolCalls: [], finish: 'stop' };
	const body = protocol.write(answer, request);
	if (!requestText.includes('"stream":true')) return send(response, { status: 200, body });

	const chunks = splitInto(answer.text, events);
	const { opening, frames } = protocol.stream(body, { ...answer, chunks }, request);
	response.writeHead(200, { 'content-type': 'text/event-stream' }).write(opening);
	for (const { data } of frames) response.write(data);
	response.end();
}

const server = createServer((request, response) => {
	const chunks = [];
	request.on('data', (chunk) => chunks.push(chunk));
	request.on('end', () => reply(request.url, Buffer.concat(chunks).toString(), response));
});
server.listen(0, '127.0.0.1', () => console.log(server.address().port));
