const assert = require('node:assert/strict');
const { test } = require('node:test');
const { FAILURES } = require('../../../dist/nodes/shared/chat/failures');
const markup = require('../../../dist/nodes/shared/models/text/markup');
const { fc, holds } = require('../../support/property');
const { WIRES, read } = require('../../support/replies');

const PROTOCOL_KEYS =
	`error message code type status details metadata headers raw detail loc msg choices content text
	finish_reason stop_reason refusal tool_calls function arguments name input candidates parts functionCall args
	finishReason promptFeedback blockReason output usage usageMetadata input_tokens prompt_tokens model violations
	retryDelay base_resp status_code error_code error_msg errors Response Error success toString __proto__`.split(
		/\s+/,
	);

const { value: protocolLike } = fc.letrec((tie) => ({
	value: fc.oneof(
		{ maxDepth: 6 },
		fc.oneof(
			fc.jsonValue({ maxDepth: 0 }),
			fc.constantFrom('text', 'message', 'tool_use', 'function_call', 429),
		),
		fc.array(tie('value'), { maxLength: 2 }),
		fc.dictionary(fc.constantFrom(...PROTOCOL_KEYS), tie('value'), { maxKeys: 8 }),
	),
}));

for (const wire of WIRES) {
	test(`any JSON at any status gets a verdict from ${wire}, never a throw`, () => {
		const bodies = fc.oneof(protocolLike, fc.jsonValue(), fc.string());
		holds(bodies, fc.constantFrom(200, 200, 200, 302, 400, 404, 429, 503), (body, status) => {
			const { reply, failure, tokens } = read(wire, body, { status });
			assert.ok(
				reply ? status === 200 && typeof reply.text === 'string' : failure.reason in FAILURES,
			);
			assert.ok(Number.isInteger(tokens.input) && tokens.output >= 0);
		});
	});
}

const joined = (...lists) =>
	fc
		.array(fc.oneof(...lists.map((list) => fc.constantFrom(...list))), { maxLength: 12 })
		.map((pieces) => pieces.join(''));
const PROSE = ['Yes', 'é', '😀', '中', ' ', '\n', '.', ',', '"', '`', '```', '<b>', '{', '}', '|'];
const MARKUP = Object.values(markup).filter(Array.isArray).flat(2);
const readText = (content) => read('openai', { choices: [{ message: { content } }] });

function isSubsequence(part, whole) {
	let at = 0;
	return part.split('').every((unit) => (at = whole.indexOf(unit, at) + 1) > 0);
}

test('removing markup never adds or reorders text', () => {
	holds(joined(PROSE, MARKUP), (text) => {
		const { reply, failure } = readText(text);
		assert.ok(reply ? isSubsequence(reply.text, text) : /tool call/.test(failure.message));
	});
});

test('text without markup is only trimmed, with or without reasoning before it', () => {
	const blocks = fc.constantFrom(['', ''], ...markup.REASONING_BLOCKS);
	holds(blocks, joined(PROSE), joined(PROSE), ([opening, closing], thought, answer) => {
		const reasoning = opening && `${opening}${thought}.${closing}`;
		assert.equal(readText(reasoning + answer).reply.text, answer.trim());
	});
});

const TELLING = ['invalid api key', 'credit balance is too low', 'rate limit exceeded', '余额不足'];
const AROUND = ['Why', 'my', 'the', ' ', '\n', ': ', '"', '(', '?', 'é', '\\', '$'];
const prompts = fc
	.tuple(joined(AROUND), fc.constantFrom(...TELLING), joined(AROUND))
	.map((parts) => parts.join(' '));

const reasonOf = (status, message, content) =>
	read('openai', { error: { message } }, { status, asked: JSON.stringify({ content }) }).failure
		.reason;

test('whatever the prompt says, an error that quotes it is a bad request', () => {
	const spellings = fc.constantFrom(
		(text) => text,
		(text) => text.toUpperCase(),
		(text) => text.replace(/\s+/g, ' '),
		(text) => JSON.stringify(text),
	);
	holds(prompts, spellings, (prompt, spell) => {
		assert.equal(reasonOf(400, `Cannot parse the input: ${spell(prompt)}`, prompt), 'bad_request');
	});
});

test("whatever the prompt says, the server's own words give the same cause", () => {
	holds(
		prompts,
		fc.constantFrom(...TELLING),
		fc.constantFrom(400, 403, 500),
		(prompt, said, status) => {
			assert.equal(reasonOf(status, said, prompt), reasonOf(status, said, ''));
		},
	);
});
