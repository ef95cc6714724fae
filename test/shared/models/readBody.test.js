const assert = require('node:assert/strict');
const { once } = require('node:events');
const http = require('node:http');
const { test } = require('node:test');
const { nodeHttp } = require('../../../dist/nodes/shared/library/nodeHttp');
const { ReplyTooLargeError } = require('../../../dist/nodes/shared/outbound/http');
const { readBody } = require('../../../dist/nodes/shared/models/http/readBody');
const { ANSWER, DONE, STREAMS, WIRES, chat, drain, frame, play } = require('./streamFixtures');

/** Starts a loopback server. `ask` gives our response, and the server's side of it. */
async function serve(t, respond) {
	const server = http.createServer((request, response) => respond(response));
	await once(server.listen(0, '127.0.0.1'), 'listening');
	t.after(() => server.close().closeAllConnections());
	const url = `http://127.0.0.1:${server.address().port}`;
	return async () => {
		const [response, [request]] = await Promise.all([
			nodeHttp({ url, method: 'GET', headers: {}, signal: t.signal }),
			once(server, 'request'),
		]);
		const { socket } = request;
		return { response, socket, closed: new Promise((resolve) => socket.on('close', resolve)) };
	};
}

const sse = (events) => events.map(frame).join('');

for (const [what, pieces, status, json] of [
	['JSON after blank lines', ['\n', '\n', '{"a"', ':1}'], 200, { a: 1 }],
	['a web page', ['<html>'], 200],
	['nothing', [], 200],
	['an array of something else', ['[{"a":1}]'], 200, [{ a: 1 }]],
	['an HTTP error, even one framed as events', [frame({ error: 'No' })], 500],
]) {
	test(`${what} is returned whole`, async () => {
		const body = await play('openai', pieces, status);
		const text = pieces.join('').trimStart();
		assert.deepEqual(body, {
			text,
			size: text.length,
			json,
			isCutOff: false,
			deltas: [],
			shown: '',
		});
	});
}

test("Gemini's array of chunks is folded like its stream", async () => {
	const { json, shown, isCutOff } = await play('gemini', [JSON.stringify(STREAMS.gemini)]);
	const streamed = await play('gemini', STREAMS.gemini);
	assert.deepEqual([json, shown, isCutOff], [streamed.json, ANSWER, false]);
});

test('the last event needs no blank line', async () => {
	const { shown, isCutOff } = await play('openai', [frame(chat({ content: 'Hi' }, 'stop')).trim()]);
	assert.deepEqual([shown, isCutOff], ['Hi', false]);
});

for (const [wire, events] of Object.entries(STREAMS)) {
	test(`${wire}: a server that keeps pinging after its answer is hung up on`, async (t) => {
		const ask = await serve(t, (response) => {
			response.write(sse(events));
			const timer = setInterval(() => response.write(': ping\n\n'), 10);
			response.on('close', () => clearInterval(timer));
		});
		const { response, closed } = await ask();
		const { shown, isCutOff } = await drain(wire, response.body);
		assert.deepEqual([shown, isCutOff], [ANSWER, false]);
		await closed;
	});
}

test('a server that falls silent after its final event is hung up on', async (t) => {
	const ask = await serve(t, (response) => response.write(sse(STREAMS.openai)));
	const { response, closed } = await ask();
	assert.equal((await drain('openai', response.body)).json.usage.prompt_tokens, 12);
	await closed;
});

test('a stream that ends promptly leaves its connection for the next call', async (t) => {
	const ask = await serve(t, (response) => response.end(sse(STREAMS.anthropic)));
	const first = await ask();
	await drain('anthropic', first.response.body);
	await new Promise(setImmediate);
	assert.ok((await ask()).socket === first.socket);
});

test('a reader that leaves closes the socket', async (t) => {
	const ask = await serve(t, (response) => response.write(frame(chat({ content: 'Hi' }))));
	const { response, closed } = await ask();
	const leave = ({ text }) => assert.ok(!text, `Left at "${text}"`);
	await assert.rejects(readBody(response, WIRES.openai.newAccumulator, leave), /Left at "Hi"/);
	await closed;
});

test('a broken connection throws before the ending, and costs nothing after it', async () => {
	async function* breaking(event) {
		yield Buffer.from(frame(event));
		throw new Error('aborted');
	}
	await assert.rejects(drain('openai', breaking(chat({ content: 'Hi' }))), /aborted/);
	assert.equal((await drain('openai', breaking(chat({ content: 'Hi' }, 'stop')))).isCutOff, false);
});

const FILLER = 'x'.repeat(64 * 1024);

/** `count` times the same piece, between two others. */
function* repeating(first, piece, count = Infinity, last = '') {
	const bytes = Buffer.from(piece);
	yield Buffer.from(first);
	for (let sent = 0; sent < count; sent++) yield bytes;
	yield Buffer.from(last);
}

for (const [what, first, piece] of [
	['JSON', '{"a":"', FILLER],
	['white space', '', ' '.repeat(FILLER.length)],
	['line', 'data: ', FILLER],
	['event', '', `data: ${FILLER}\n`],
	['run of stray lines', ': hello\n', `${FILLER}\n`],
	['run of keep-alives', '', `: ${FILLER}\n\n`],
	['answer', '', frame(chat({ content: FILLER }))],
	['reasoning', '', frame(chat({ reasoning: FILLER }))],
]) {
	test(`an endless ${what} is too large`, () =>
		assert.rejects(drain('openai', repeating(first, piece)), ReplyTooLargeError));
}

test('the limit of 16 MB is on what a stream holds, not on its framing', async () => {
	const padded = frame({ ...chat({ content: 'a' }), padding: FILLER });
	assert.equal((await drain('openai', repeating('', padded, 400, DONE))).shown.length, 400);
	const justOver = repeating('', frame(chat({ content: FILLER })), 257, DONE);
	await assert.rejects(drain('openai', justOver), ReplyTooLargeError);
});
