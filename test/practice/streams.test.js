const assert = require('node:assert/strict');
const { after, before, beforeEach, describe, test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { startPractice } = require('../../scripts/practice');
const { PROTOCOLS, ask, partsOf, readStream } = require('./protocols');

let practice;
before(async () => (practice = await startPractice()));
beforeEach(() => practice.reset());
after(() => practice.close());

const chunks = ['One ', 'two ', 'three ', 'four'];

for (const [name, protocol] of Object.entries(PROTOCOLS)) {
	describe(`a ${name} stream`, () => {
		function play(step, options) {
			practice[protocol.service].play(step);
			return ask(practice, protocol, options);
		}
		const read = async (step, isEnough) => readStream(await play(step), isEnough);
		const textsOf = ({ events }) => events.map(protocol.textOf).filter(Boolean);
		const thoughtsOf = ({ events }) => events.map(protocol.thoughtOf).filter(Boolean);
		const hasEnded = ({ events }) => events.some(protocol.isEnding);

		test('has the chunks that were asked for, and a proper ending', async () => {
			const seen = await read({ chunks });
			assert.deepEqual([textsOf(seen), hasEnded(seen)], [chunks, true]);
			assert.deepEqual(textsOf(await read({ text: '😀😀😀', chunks: 2 })), ['😀', '😀😀']);
			const empty = await read('empty');
			assert.deepEqual([textsOf(empty), hasEnded(empty)], [[], true]);
		});

		test('thinks before it writes, aloud or silently', async () => {
			const seen = await read({ chunks, thinkingMs: 20 });
			assert.ok(thoughtsOf(seen).length > 1);
			assert.ok(
				seen.events.findLastIndex(protocol.thoughtOf) < seen.events.findIndex(protocol.textOf),
			);
			const silent = await read({ chunks, thinkingMs: 20, silentThinking: true });
			assert.deepEqual([thoughtsOf(silent), textsOf(silent)], [[], chunks]);
		});

		test('is cut, dropped or ended by an error, halfway or where told', async () => {
			const outcome = (seen) => [textsOf(seen).length, hasEnded(seen), seen.isBroken];
			assert.deepEqual(outcome(await read({ fault: 'cut', chunks })), [2, false, false]);
			for (const afterChunks of [0, 1, 4]) {
				const seen = await read({ fault: 'cut', chunks, afterChunks });
				assert.deepEqual(outcome(seen), [afterChunks, false, false]);
			}
			assert.deepEqual(outcome(await read({ fault: 'drop', chunks })), [2, false, true]);
			const failed = await read({ fault: 'stream-error', chunks });
			assert.deepEqual(outcome(failed), [2, false, false]);
			assert.match(failed.events.at(-1).error.message, /overloaded|high demand/i);
		});

		for (const [step, textCount] of [
			[{ fault: 'stall' }, 2],
			[{ fault: 'keep-alive' }, 0],
			[{ fault: 'trickle' }, 0],
			[{ delayMs: 3_600_000 }, 0],
			[{ thinkingMs: 3_600_000, silentThinking: true }, 0],
			[{ writingMs: 3_600_000 }, 1],
		]) {
			// A timer that outlived its call would keep this file's process alive.
			test(`sends keep-alives while it plays ${JSON.stringify(step)}`, async () => {
				const seen = await read(
					{ ...step, chunks, keepAliveMs: 2 },
					({ keepAlives }) => keepAlives > 4,
				);
				assert.deepEqual([textsOf(seen).length, seen.keepAlives > 4], [textCount, true]);
			});
		}

		test('is refused, ignored, or replaced by a plain error', async () => {
			const refused = await play('no-stream');
			assert.equal(refused.status, 400);
			assert.match((await refused.json()).error.message, /stream/i);
			assert.match(await (await play('no-stream', { stream: false })).text(), /practice answer/);
			assert.match(JSON.stringify(await (await play('ignores-stream')).json()), /practice answer/);

			const failed = await play({ fault: '500', keepAliveMs: 1, headers: { 'x-extra': 'yes' } });
			assert.deepEqual([failed.status, failed.headers.get('x-extra')], [500, 'yes']);
			assert.ok((await failed.json()).error);
		});

		test('has faults that break a whole reply too', async () => {
			const whole = (step) => play(step, { stream: false });
			await assert.rejects((await whole('cut')).json(), SyntaxError);
			await assert.rejects((await whole('drop')).text(), /terminated/);
			assert.ok((await whole('stream-error')).status > 500);
			assert.match(await (await whole({ writingMs: 30, keepAliveMs: 1 })).text(), /^\n+\{.*\}$/);
		});
	});
}

test('a client that does not read holds the stream up', async () => {
	const many = Array(400).fill('x'.repeat(100_000));
	practice.openai.play({ chunks: many });
	const response = await ask(practice, PROTOCOLS.chat);
	await sleep(100);
	const [call] = practice.openai.calls;
	assert.ok(call.chunksSent < many.length);
	await response.arrayBuffer();
	assert.equal(call.chunksSent, many.length);
});

test('chunks that do not add up to the text are reported', async () => {
	practice.openai.play({ text: 'Other', chunks });
	assert.match(await (await ask(practice, PROTOCOLS.chat)).text(), /must add up/);
});

const eventsOf = async (protocol, fields) =>
	(await readStream(await ask(practice, protocol, { fields }))).events;
const TOOL_STEP = { text: 'Looking.', toolCalls: [{ name: 'weather', input: { city: 'Oslo' } }] };

test("Anthropic's streamed tool turn is taken back once it is put together", async () => {
	practice.anthropic.play({ ...TOOL_STEP, thinkingMs: 5 }, 'ok');
	const events = await eventsOf(PROTOCOLS.messages);
	const content = events.flatMap((event) => event.content_block ?? []);
	const joined = (field) => events.map(({ delta }) => delta?.[field]).join('');
	const [thinking, text, use] = content;
	Object.assign(thinking, { thinking: joined('thinking'), signature: joined('signature') });
	text.text = joined('text');
	use.input = JSON.parse(joined('partial_json'));
	assert.equal(events.at(-2).delta.stop_reason, 'tool_use');

	const messages = [
		{ role: 'user', content: 'Hello' },
		{ role: 'assistant', content },
		{ role: 'user', content: [{ type: 'tool_result', tool_use_id: use.id, content: 'sunny' }] },
	];
	const answer = await eventsOf(PROTOCOLS.messages, { messages });
	assert.match(answer.map(PROTOCOLS.messages.textOf).join(''), /sunny/);
	thinking.signature = '';
	assert.equal((await ask(practice, PROTOCOLS.messages, { fields: { messages } })).status, 400);
});

test("Gemini's streamed parts are taken back with their signatures", async () => {
	const question = { role: 'user', parts: [{ text: 'Hello' }] };
	const result = {
		role: 'user',
		parts: [{ functionResponse: { name: 'weather', response: { output: 'sunny' } } }],
	};
	for (const [step, next] of [
		[TOOL_STEP, result],
		[{ chunks, thinkingMs: 5 }, question],
	]) {
		practice.gemini.play(step, 'ok');
		const parts = (await eventsOf(PROTOCOLS.gemini))
			.flatMap(partsOf)
			.filter((part) => !part.thought);
		assert.ok(parts.at(-1).thoughtSignature);
		const contents = [question, { role: 'model', parts }, next];
		assert.equal((await ask(practice, PROTOCOLS.gemini, { fields: { contents } })).status, 200);
	}
});

test('Anthropic and Gemini end with their reason and usage', async () => {
	for (const [fault, anthropicReason, geminiReason] of [
		['ok', 'end_turn', 'STOP'],
		['truncated', 'max_tokens', 'MAX_TOKENS'],
		['refusal', 'refusal', 'SAFETY'],
	]) {
		practice.anthropic.play(fault);
		practice.gemini.play(fault);
		const { delta, usage } = (await eventsOf(PROTOCOLS.messages)).at(-2);
		assert.deepEqual([delta.stop_reason, usage.output_tokens], [anthropicReason, 20]);
		const { candidates, usageMetadata } = (await eventsOf(PROTOCOLS.gemini)).at(-1);
		assert.deepEqual(
			[candidates[0].finishReason, usageMetadata.totalTokenCount],
			[geminiReason, 30],
		);
	}
});
