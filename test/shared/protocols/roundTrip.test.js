// What one half of a protocol writes, its other half reads back.

const assert = require('node:assert/strict');
const { Readable } = require('node:stream');
const { test } = require('node:test');
const { parseJson } = require('../../../dist/nodes/shared/base/json');
const { stringifyJson } = require('../../../dist/nodes/shared/base/longNumber');
const { readBody } = require('../../../dist/nodes/shared/models/http/readBody');
const { Group } = require('../../../dist/nodes/shared/options/field');
const { unfinished } = require('../../../dist/nodes/shared/protocols/finishReasons');
const { parseArguments } = require('../../../dist/nodes/shared/protocols/toolArguments');
const { fc, holds } = require('../../support/property');

const PROTOCOLS = '../../../dist/nodes/shared/protocols';
/** The folders that have both halves, each with what its API cannot carry. */
const SERVED = {
	completions: (prompt) => prompt,
	responses: (prompt) => ({ ...prompt, params: { ...prompt.params, stop: undefined } }),
	anthropic: (prompt) => ({
		...prompt,
		messages: prompt.messages.map(({ role, parts }) => ({
			role,
			parts: parts.map((part) => (part.type === 'file' ? { ...part, name: undefined } : part)),
		})),
	}),
};

/** As it would arrive over the network. */
const sent = (value) => parseJson(stringifyJson(value));

const text = fc.string({ unit: 'grapheme', minLength: 1 }).filter((words) => words.trim());
const name = fc.stringMatching(/^[a-z][\w-]{0,12}$/);
const input = fc.dictionary(name, fc.jsonValue({ maxDepth: 2 }), { maxKeys: 3 }).map(sent);
const base64 = fc
	.uint8Array({ minLength: 1 })
	.map((bytes) => Buffer.from(bytes).toString('base64'));
const part = (type, fields) => fc.record({ type: fc.constant(type), ...fields });

const textPart = part('text', { text });
const filePart = fc.oneof(
	part('imageUrl', { url: fc.webUrl() }),
	part('file', { mediaType: fc.constant('image/png'), base64 }),
	part('file', { mediaType: fc.constant('application/pdf'), base64, name }),
);
const calls = fc.array(fc.record({ name, input, output: text }), { maxLength: 3 });

/** A question, a round of tool calls that may be empty, and an answer. */
const exchange = fc.record({
	files: fc.array(filePart, { maxLength: 2 }),
	question: textPart,
	calls,
	answer: textPart,
});

function messagesOf({ files, question, calls, answer }, at) {
	const id = (index) => `call_${at}_${index}`;
	const round = [
		{
			role: 'assistant',
			parts: calls.map(({ name, input }, index) => ({
				type: 'toolCall',
				id: id(index),
				name,
				input,
			})),
		},
		{
			role: 'user',
			parts: calls.map(({ name, output }, index) => ({
				type: 'toolResult',
				callId: id(index),
				name,
				output,
				isError: false,
			})),
		},
	];
	return [
		{ role: 'user', parts: [...files, question] },
		...(calls.length > 0 ? round : []),
		{ role: 'assistant', parts: [answer] },
	];
}

const tool = fc.record({
	name,
	description: text,
	parameters: fc.record({ type: fc.constant('object'), properties: input }),
});

const params = fc.record(
	{
		maxTokens: fc.integer({ min: 1 }),
		temperature: fc.double({ min: 0, max: 2, noNaN: true }),
		stop: fc.array(text, { minLength: 1, maxLength: 4 }),
	},
	{ requiredKeys: [] },
);

const prompt = fc.uniqueArray(tool, { selector: ({ name }) => name, maxLength: 3 }).chain((tools) =>
	fc.record({
		system: fc.oneof(fc.constant(''), text),
		messages: fc
			.array(exchange, { minLength: 1, maxLength: 3 })
			.map((exchanges) => exchanges.flatMap(messagesOf).slice(0, -1)),
		tools: fc.constant(tools),
		toolChoice: fc.constantFrom(
			undefined,
			...tools.flatMap(({ name }) => ['none', 'required', { name }]),
		),
		params,
	}),
);

const count = fc.integer({ min: 1, max: 1e6 });
const reply = fc.record({
	pieces: fc.array(text),
	calls,
	isCut: fc.boolean(),
	tokens: fc.oneof(
		fc.record({ input: count, output: count }),
		fc.record({
			input: fc.constant(2e6),
			output: fc.constant(2e6),
			reasoning: count,
			cacheRead: count,
			cacheWrite: count,
		}),
	),
});

const HEADING = { id: 'request', created: 1, model: 'model', tokens: { input: 1, output: 0 } };

function answerOf({ pieces, calls, isCut, tokens }) {
	const toolCalls = calls.map(({ name, input }, index) => ({ id: `call_${index}`, name, input }));
	const finishReason = isCut ? 'length' : calls.length > 0 ? 'toolCalls' : 'stop';
	return { ...HEADING, text: pieces.join(''), toolCalls, finishReason, tokens };
}

for (const [folder, carried] of Object.entries(SERVED)) {
	const { client } = require(`${PROTOCOLS}/${folder}/client`);
	const { server } = require(`${PROTOCOLS}/${folder}/server`);

	function assertReadsAs(body, { text, toolCalls, finishReason, tokens }) {
		const content = client.readReply(body);
		const calls = content.toolCalls.map(({ vendorId: id, name, input }) => ({
			id,
			name,
			input: parseArguments(input, parseJson),
		}));
		assert.deepEqual(
			[content.text, calls, client.readUsage(body)],
			sent([text, toolCalls, tokens]),
		);
		const reason = unfinished(content.ending ?? '');
		assert.equal(reason, finishReason === 'length' ? 'truncated' : undefined);
	}

	function readStream(events) {
		const body = Readable.from(events.map((one) => Buffer.from(one)));
		return readBody({ status: 200, headers: {}, body }, client.newAccumulator, () => {});
	}

	test(`${folder}: the server reads the prompt that the client wrote`, () => {
		holds(prompt, fc.boolean(), fc.boolean(), (written, stream, newLimitName) => {
			const body = client.writeRequest({
				prompt: written,
				model: 'model',
				quirks: { newLimitName },
				stream,
				unlessRefused: (param, value) => value,
			});
			const { system, messages, tools, toolChoice, params, ...rest } = server.readRequest(
				new Group(sent(body)),
			);
			assert.deepEqual(
				sent({ system, messages, tools, toolChoice, params }),
				sent(carried(written)),
			);
			assert.deepEqual([rest.model, rest.stream], ['model', stream]);
		});
	});

	test(`${folder}: the client reads the reply that the server wrote`, () => {
		holds(reply.map(answerOf), (answer) => assertReadsAs(sent(server.writeReply(answer)), answer));
	});

	test(`${folder}: the client reads the stream that the server wrote`, async () => {
		const check = async (written) => {
			const answer = answerOf(written);
			const stream = server.newStream(HEADING, { includeUsage: true });
			const events = [stream.open(), ...written.pieces.map((piece) => stream.text(piece))];
			const { json, isCutOff } = await readStream([...events, stream.close(answer)]);
			assert.equal(isCutOff, false);
			assertReadsAs(json, answer);
		};
		await fc.assert(fc.asyncProperty(reply, check), { seed: 20261225, numRuns: 300 });
	});

	test(`${folder}: an error in mid-stream reaches the client as an error`, async () => {
		const stream = server.newStream(HEADING, {});
		const error = { status: 503, code: 'answer_incomplete', message: 'It broke off.' };
		const { json } = await readStream([stream.open(), stream.text('Half'), stream.fail(error)]);
		assert.equal(json.error.message, error.message);
	});
}
