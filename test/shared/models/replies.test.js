const assert = require('node:assert/strict');
const { test } = require('node:test');
const { read } = require('../../support/replies');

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

test('a refusal that the output limit cut off is still a refusal', () => {
	const { failure } = read('openai', chat({ content: null, refusal: 'I cannot' }, 'length'));
	assert.equal(failure.reason, 'refusal');
});

test("Gemini's botched tool call is sent for repair, also through a gateway", () => {
	for (const wire of ['gemini', 'openai']) {
		const body = ENDING_WITH[wire]('MALFORMED_FUNCTION_CALL');
		assert.equal(read(wire, body, { toolsOffered: true }).failure.reason, 'invalid_json');
	}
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

test("a gateway's finish reason is read in the upstream's words, and an unknown one is no fault", () => {
	const verdictOf = (finish_reason, native_finish_reason) =>
		read('openai', {
			choices: [{ message: { content: 'Hi' }, finish_reason, native_finish_reason }],
		}).failure?.reason;
	assert.equal(verdictOf('Content-Filter'), 'refusal');
	assert.equal(verdictOf('content_filter: PROHIBITED_CONTENT'), 'refusal');
	assert.equal(verdictOf('stop', 'RECITATION'), 'refusal');
	assert.equal(verdictOf('stop', 'MAX_TOKENS'), 'truncated');
	assert.equal(verdictOf('abort'), 'server_error');
	for (const good of ['COMPLETE', 'normal', 'eos_token', 'no_error', 'stop_sequence']) {
		assert.equal(verdictOf(good, good), undefined, good);
	}
});

test('a Responses message that comes twice counts once, and two different ones are joined', () => {
	const answerOf = (...texts) =>
		read('responses', {
			output: texts.map((text) => ({ type: 'message', content: [{ type: 'output_text', text }] })),
		}).reply.text;
	assert.equal(answerOf('Done.', 'Done.'), 'Done.');
	assert.equal(answerOf('Done. ', 'Bye.'), 'Done. Bye.');
	assert.equal(answerOf('Done.Done.'), 'Done.Done.');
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
