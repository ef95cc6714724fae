// Streams over real sockets: through n8n's HTTP helper, and through the library's own.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { brotliCompressSync, deflateSync, gzipSync } = require('node:zlib');
const { createChain } = require('../../..');
const { waitFor } = require('../../../scripts/system/wait');
const { PROTOCOL_ROWS, callRow, objection } = require('../../support/calls');
const { inTurn, story, useRig } = require('../../support/rig');

const rig = useRig();
const MEGABYTE = 2 ** 20;

const ask = (rows, settings) => rig.ask({ rows, ...settings });

function chainOf(row) {
	const { apiKey, baseUrl } = rig.practice[row.provider];
	const providers = [{ ...row, model: rig.model, apiKey, baseUrl }];
	// Refusal phrases would hold a short answer back whole.
	const validation = { refusalKeywords: [] };
	return createChain({ providers, validation, retryBackoffMs: [] });
}

async function streamed(row) {
	const stream = chainOf(row).stream({ prompt: 'A question.' });
	const pieces = [];
	for await (const piece of stream) pieces.push(piece);
	return { pieces, result: await stream.result };
}

for (const [protocol, row] of Object.entries(PROTOCOL_ROWS)) {
	const { provider } = row;
	const server = () => rig.practice[provider];
	const wereStreamed = () => server().calls.map(({ stream }) => stream);

	test(`${protocol}: a call streams unless the row says no, and the item is the same`, async () => {
		const items = [
			await ask([row]),
			await ask([{ ...row, stream: false }]),
			await rig.ask({ rows: [row] }),
		];
		assert.deepEqual(wereStreamed(), [true, false, true]);
		for (const { output, usage } of items) {
			assert.match(output, /^This is a practice answer.*spent\.$/);
			assert.deepEqual([usage.input_tokens, usage.output_tokens], [10, 20]);
		}
		assert.ok(items[0].attempts[0].first_token_ms >= 0);
		assert.equal(items[1].attempts[0].first_token_ms, null);
	});

	test(`${protocol}: a refusal to stream costs one resend, and is remembered`, async () => {
		server().play('no-stream');
		const items = await inTurn(2, () => ask([row]));
		assert.deepEqual(wereStreamed(), [true, false, false]);
		assert.deepEqual(story(items[1]), [`${provider} ok`]);
		assert.match(items[0].warnings.join(), /refuses to stream/);
	});

	test(`${protocol}: a server that ignores the wish is read, and asked to stream again`, async () => {
		server().play('ignores-stream');
		const items = await inTurn(2, () => ask([row]));
		assert.deepEqual(wereStreamed(), [true, true]);
		assert.deepEqual(items.flatMap(story), [`${provider} ok`, `${provider} ok`]);
	});

	for (const [fault, reason] of Object.entries({
		cut: 'network_error',
		drop: 'network_error',
		'stream-error': 'server_error',
	})) {
		test(`${protocol}: all of the text and then "${fault}" is no answer`, async () => {
			server().play({ fault, text: 'All of it.', afterChunks: Infinity });
			const item = await ask([row, 'openai3']);
			assert.deepEqual(story(item), [`${provider} ${reason}`, 'openai3 ok']);
			assert.doesNotMatch(item.output, /All of it/);
		});
	}

	test(`${protocol}: keep-alives do not hold off the timeout, which closes the socket`, async () => {
		server().play({ fault: 'stall', keepAliveMs: 20 });
		const item = await ask([{ ...row, timeoutSeconds: 1 }, 'openai3']);
		assert.deepEqual(story(item), [`${provider} timeout`, 'openai3 ok']);
		await waitFor('the socket to close', () => server().calls[0].closed);
	});

	test(`${protocol}: stopping the execution closes the stream, and calls no other row`, async () => {
		server().play('stall');
		const running = rig.run({ rows: [row, 'openai3'] });
		await waitFor('the first text', () => server().calls[0]?.chunksSent > 0);
		running.cancel();
		await running.catch(() => {});
		await waitFor('the socket to close', () => server().calls[0].closed);
		assert.equal(rig.callCount, 1);
	});

	test(`${protocol}: a stream of over 16 MB is hung up on`, async () => {
		const chunks = Array(24).fill('a'.repeat(MEGABYTE));
		server().play({ fault: 'stall', chunks, afterChunks: Infinity });
		const { failure } = await callRow(rig, { ...row, stream: true });
		assert.match(failure.message, /over the limit of 16 MB/);
		await waitFor('the socket to close', () => server().calls[0].closed);
	});

	test(`${protocol}: reasoning and a key that come a character at a time are never shown`, async () => {
		const text = `<think>Hm</think>Use this: ${server().apiKey} now.`;
		server().play({ chunks: [...text], writingMs: 150 });
		const { pieces, result } = await streamed(row);
		assert.equal(result.output, 'Use this: [hidden] now.');
		assert.equal(pieces.join(''), result.output);
		assert.ok(pieces.length > 1);
	});
}

test('a key in an error inside a stream is hidden', async () => {
	const error = { message: `The upstream refused ${rig.practice.openai.apiKey}.` };
	rig.playAll({ status: 200, body: `data: ${JSON.stringify({ error })}\n\n` });
	assert.match((await ask(['openai'])).attempts[0].message, /refused \[hidden\]/);
});

test('a refusal of stream_options is remembered, and the row still streams', async () => {
	await inTurn(2, () => ask(['openai2']));
	const sent = rig.practice.openai2.calls.map(({ body }) => [
		body.stream,
		'stream_options' in body,
	]);
	assert.deepEqual(sent, [
		[true, true],
		[true, false],
		[true, false],
	]);
});

test('a server that cannot stream JSON keeps its JSON mode, and still streams text', async () => {
	const refusal = objection('`response_format` does not support streaming');
	rig.playAll(({ body }) => (body.stream && body.response_format ? refusal : 'ok'));
	await inTurn(2, () => ask(['openai'], { validation: { requireJson: true } }));
	await ask(['openai']);
	const sent = rig.practice.openai.calls.map(({ stream, body }) => [
		stream,
		'response_format' in body,
	]);
	assert.deepEqual(sent, [
		[true, true],
		[false, true],
		[false, true],
		[true, false],
	]);
});

test('an error that only mentions a stream is no refusal of it', async () => {
	for (const message of ['application/octet-stream is not supported', 'Upstream is disabled']) {
		rig.playAll(objection(message));
		assert.equal((await ask(['openai'])).attempts.length, 1, message);
	}
});

const compressed = (encoding, body, status = 200) => ({
	status,
	body,
	headers: { 'content-encoding': encoding },
});

test('the library reads a reply that was compressed unasked', async () => {
	const reply = JSON.stringify({ choices: [{ message: { content: 'Yes' } }] });
	const encoders = { gzip: gzipSync, deflate: deflateSync, br: brotliCompressSync };
	for (const [encoding, encode] of Object.entries(encoders)) {
		rig.playAll(compressed(encoding, encode(reply)));
		assert.equal((await callRow(rig, { provider: 'openai' })).reply.text, 'Yes', encoding);
	}
});

test('a compressed reply that is empty, broken or too large unpacked fails its row alone', async () => {
	for (const [step, reason] of [
		[compressed('gzip', '', 401), 'auth_failed'],
		[compressed('gzip', 'This is no gzip.'), 'network_error'],
		[compressed('gzip', gzipSync('a'.repeat(17 * MEGABYTE))), 'bad_response'],
	]) {
		rig.playAll(step);
		assert.equal((await callRow(rig, { provider: 'openai' })).failure.reason, reason);
	}
});

test("a listener's own error is thrown, and not taken for a broken connection", async () => {
	const bug = new Error('A bug');
	const onEvent = ({ text }) => assert.ok(!text, bug);
	await assert.rejects(callRow(rig, { provider: 'openai', stream: true }, {}, { onEvent }), bug);
});
