// The instant provider's own process. The practice providers check and keep every request, and that
// time, added to both sides of a comparison, would flatter the slower side.

const { createServer } = require('node:http');
const { anthropic } = require('../../../scripts/practice/anthropic');
const { openai } = require('../../../scripts/practice/openai');
const { send } = require('../../../scripts/practice/wire');
const { answerTo, ticketIn } = require('./texts');

/** The first segment of the path says how to reply. */
function replyTo(path, requestText) {
	const { fault, ...reply } = JSON.parse(Buffer.from(path.split('/')[1], 'hex'));
	const vendor = path.endsWith('/messages') ? anthropic : openai;
	if (fault) return vendor.errors[fault]();

	const answer = { text: answerTo(ticketIn(requestText), reply), toolCalls: [], finish: 'stop' };
	return { status: 200, body: vendor.protocols[0].write(answer, { model: 'instant' }) };
}

const server = createServer((request, response) => {
	const chunks = [];
	request.on('data', (chunk) => chunks.push(chunk));
	request.on('end', () => send(response, replyTo(request.url, Buffer.concat(chunks).toString())));
});
server.listen(0, '127.0.0.1', () => console.log(server.address().port));
