const assert = require('node:assert/strict');
const { test } = require('node:test');
const { FAILURES } = require('../../../dist/nodes/shared/engine/failures');
const { fc, holds } = require('../../support/property');
const { WIRES, read } = require('../../support/replies');

const chat = (message, finish_reason = 'stop') => ({ choices: [{ message, finish_reason }] });

const ENDING_WITH = {
	anthropic: (stop_reason) => ({ content: [{ type: 'text', text: 'Hi' }], stop_reason }),
	openai: (reason) => chat({ content: 'Hi' }, reason),
	gemini: (finishReason) => ({
		candidates: [{ content: { parts: [{ text: 'Hi' }] }, finishReason }],
	}),
	responses: (reason) => ({
		status: reason === 'completed' ? reason : 'incomplete',
		incomplete_details: reason === 'completed' ? null : { reason },
		output: [{ type: 'message', content: [{ type: 'output_text', text: 'Hi' }] }],
	}),
};

const FINISH_REASONS = {
	anthropic: {
		ok: 'end_turn stop_sequence',
		truncated: 'max_tokens model_context_window_exceeded',
		refusal: 'refusal',
		schema_mismatch: 'schema_enforcement_failed',
		bad_response: 'pause_turn compaction server_timeout something_new constructor',
	},
	openai: {
		ok: 'stop eos something_new ',
		truncated: 'length model_length',
		refusal: 'content_filter',
		server_error: 'error insufficient_system_resource',
	},
	responses: {
		ok: 'completed',
		truncated: 'max_output_tokens',
		refusal: 'content_filter',
		bad_response: 'other',
	},
	gemini: {
		ok: 'STOP ',
		truncated: 'MAX_TOKENS CONTINUATION',
		refusal:
			'SAFETY RECITATION BLOCKLIST PROHIBITED_CONTENT SPII ESCALATION MODEL_ARMOR IMAGE_SAFETY IMAGE_PROHIBITED_CONTENT IMAGE_RECITATION LANGUAGE',
		bad_response:
			'MALFORMED_FUNCTION_CALL MALFORMED_RESPONSE UNEXPECTED_TOOL_CALL TOO_MANY_TOOL_CALLS NO_IMAGE IMAGE_OTHER OTHER FINISH_REASON_UNSPECIFIED SOMETHING_NEW',
		bad_request: 'MISSING_THOUGHT_SIGNATURE',
		auth_failed: 'PUP_LIMITED_DISABLED',
	},
};

for (const [wire, verdicts] of Object.entries(FINISH_REASONS)) {
	test(`every finish reason of ${wire} gets its verdict`, () => {
		for (const [verdict, reasons] of Object.entries(verdicts)) {
			for (const reason of reasons.split(' ')) {
				assert.equal(
					read(wire, ENDING_WITH[wire](reason)).failure?.reason ?? 'ok',
					verdict,
					reason,
				);
			}
		}
	});
}

test('refusals outside the finish reason are refusals', () => {
	const replies = [
		read('openai', chat({ content: null, refusal: 'No.' })),
		read('gemini', { promptFeedback: { blockReason: 'JAILBREAK' } }),
		read('responses', {
			output: [{ type: 'message', content: [{ type: 'refusal', refusal: 'No.' }] }],
		}),
	];
	assert.deepEqual(
		replies.map(({ failure }) => failure.reason),
		['refusal', 'refusal', 'refusal'],
	);
});

test('reasoning in a field or a block of its own is never the answer', () => {
	const texts = [
		read('anthropic', {
			content: [
				{ type: 'thinking', thinking: 'Hm' },
				{ type: 'text', text: 'A' },
				{ type: 'text', text: 'B' },
			],
		}),
		read('gemini', {
			candidates: [{ content: { parts: [{ text: 'Hm', thought: true }, { text: 'AB' }] } }],
		}),
		read(
			'openai',
			chat({
				content: [
					{ type: 'thinking', text: 'Hm' },
					{ type: 'text', text: 'AB' },
				],
			}),
		),
		read('openai', chat({ content: '', reasoning_content: 'Hm' })),
	].map(({ reply }) => reply.text);
	assert.deepEqual(texts, ['AB', 'AB', 'AB', '']);
});

for (const [content, answer] of [
	['\n<think>Hm</think>\n\nYes', 'Yes'],
	['<think>a</think><thinking>b</thinking>Yes', 'Yes'],
	['Hm, let me see.\n</think>\nYes', 'Yes'],
	['[THINK]Hm[/THINK]Yes', 'Yes'],
	[
		'<|channel|>analysis<|message|>Hm<|end|><|start|>assistant<|channel|>final<|message|>Yes',
		'Yes',
	],
	['<think>Hm, and on and on', ''],
	['Models wrap it in <think> and </think> like so.'],
	['Strip the `</think>` first.'],
	['It ends with </think> and then answers.'],
	['Use:\n```py\nre.sub(r".*</think>", "", text)\n```'],
	['I will say "Bonjour"</think>Bonjour', 'Bonjour'],
	['Perhaps {"n": 100}\n</think>```json\n{"n": 3}\n```', '```json\n{"n": 3}\n```'],
	['{"html": "a </think> b"}'],
]) {
	test(`${JSON.stringify(content)} ${answer === undefined ? 'is all answer' : 'loses its reasoning'}`, () => {
		assert.equal(read('openai', chat({ content })).reply.text, answer ?? content);
	});
}

test("tokens include what each vendor counts apart: Anthropic's cache, Gemini's and xAI's reasoning", () => {
	const tokens = [
		read('anthropic', {
			usage: {
				input_tokens: 1,
				cache_read_input_tokens: 4,
				cache_creation_input_tokens: null,
				output_tokens: 7,
			},
		}),
		read('gemini', {
			usageMetadata: { promptTokenCount: 5, candidatesTokenCount: 3, thoughtsTokenCount: 4 },
		}),
		read('openai', { usage: { prompt_tokens: 5, completion_tokens: 3, total_tokens: 12 } }),
	].map(({ tokens: { input, output } }) => [input, output]);
	assert.deepEqual(tokens, Array(3).fill([5, 7]));
});

test('tool arguments are read as text, as an object or as nothing, and never mended', () => {
	const calls = ['{"a": 1}', { a: 1 }, '', '{"a": ', '[1]'].map((sent) => ({
		function: { name: 't', arguments: sent },
	}));
	const { toolCalls } = read('openai', chat({ tool_calls: calls }, 'tool_calls')).reply;
	assert.deepEqual(
		toolCalls.map(({ input }) => input),
		[{ a: 1 }, { a: 1 }, {}, undefined, undefined],
	);
	assert.equal(new Set(toolCalls.map(({ id }) => id)).size, 5);
});

const PROTOCOL_KEYS =
	`error message code type status details metadata headers raw detail loc msg choices content text
	finish_reason stop_reason refusal tool_calls function arguments name input candidates parts functionCall args
	finishReason promptFeedback blockReason output usage usageMetadata input_tokens prompt_tokens model violations
	retryDelay toString __proto__`.split(/\s+/);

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
