// An output limit that is more than a row may write.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { PROTOCOL_ROWS, objection } = require('../../support/calls');
const { inTurn, story, useRig } = require('../../support/rig');

const rig = useRig();
const limitIn = ({ body }) =>
	body.max_tokens ??
	body.max_completion_tokens ??
	body.max_output_tokens ??
	body.generationConfig.maxOutputTokens;
const limitsSent = (provider) => rig.practice[provider].calls.map(limitIn);

for (const [protocol, row] of Object.entries(PROTOCOL_ROWS)) {
	test(`${protocol} is asked again at its ceiling, which is remembered`, async () => {
		const provider = protocol === 'Chat Completions' ? 'openai2' : row.provider;
		const ask = (maxTokens) =>
			rig.ask({ rows: [{ ...row, provider, stream: false }], options: { maxTokens } });
		const ceiling = provider === 'gemini' ? 65_536 : 128_000;

		const items = [await ask(200_000), await ask(150_000), await ask(500)];

		assert.deepEqual(
			items.map(({ status }) => status),
			Array(3).fill('success'),
		);
		assert.deepEqual(limitsSent(provider), [200_000, ceiling, ceiling, 500]);
		assert.match(items[0].warnings.join(), new RegExp(`sent again with ${ceiling}`));
	});
}

const ROW = { provider: 'openai2', stream: false, maxTokens: 32_000 };

// prettier-ignore
for (const [status, message, limit, isRemembered] of [
	[400, 'Invalid max_tokens value, the valid range of max_tokens is [1, 8192]', 8192, true],
	[400, '<400> InternalError.Algo.InvalidParameter: Range of max_tokens should be [1, 16384]', 16_384, true],
	[400, 'max_tokens for `llama-3.1-405b-20241` must be less than or equal to `8000`', 8000, true],
	[400, 'The maximum tokens you requested exceeds the model limit of 10,000.', 10_000, true],
	[500, 'max_tokens: 32000 > 4096, the most for claude-3-haiku-20240307 (request id: 20260)', 4096, true],
	[400, 'max_tokens参数非法：限制数值范围[1,8192]', 8192, true],
	[422, 'max_tokens exceeds what this model allows.', 4096, false],
	[400, "This model's maximum context length is 16384 tokens. However, you requested 33000 tokens (1000 in the messages, 32000 in the completion).", 15_384, false],
	[400, "'max_tokens' is too large: 32000. This model's maximum context length is 32768 tokens and your request has 1000 input tokens.", 31_768, false],
	[400, 'input length and `max_tokens` exceed context limit: 180000 + 32000 > 200000', 20_000, false],
	[422, '`inputs` tokens + `max_new_tokens` must be <= 8192. Given: 100 `inputs` tokens and 32000 `max_new_tokens`', 8092, false],
	[413, 'Request too large on tokens per minute (TPM): Limit 6000, Requested 32100.', 5900, false],
	[400, "This endpoint's maximum context length is 16384 tokens. However, you requested about 33000 tokens.", 15_334, false],
	[402, 'This request requires more credits, or fewer max_tokens. You requested up to 32000 tokens, but can only afford 2500.', 2500, false],
]) {
	test(`${limit} tokens are asked for after: ${message}`, async () => {
		rig.practice.openai2.play((call) => (limitIn(call) > limit ? objection(message, status) : 'ok'));
		await inTurn(2, () => rig.ask({ rows: [ROW] }));
		assert.deepEqual(limitsSent('openai2'), [32_000, limit, ...(isRemembered ? [] : [32_000]), limit]);
	});
}

test('a prompt that leaves no room, or another objection, is not sent again', async () => {
	for (const [status, message, reason] of [
		[
			400,
			"This model's maximum context length is 8192 tokens. However, you requested 41000 tokens (9000 in the messages, 32000 in the completion).",
			'context_too_long',
		],
		[
			400,
			'The prompt is too long: 9000 tokens exceed the maximum tokens of 8192.',
			'context_too_long',
		],
		[400, 'Invalid value for messages[300].', 'bad_request'],
	]) {
		rig.practice.openai2.play(objection(message, status));
		assert.deepEqual(story(await rig.ask({ rows: [ROW] })), [`openai2 ${reason}`]);
	}
});

test('an answer that the ceiling cuts off is left to the row with room', async () => {
	const message = 'max_tokens must be at most 4096';
	rig.practice.openai2.play(objection(message), 'truncated');
	const item = await rig.ask({ rows: [ROW, { provider: 'anthropic', maxTokens: 32_000 }] });
	assert.deepEqual(story(item), ['openai2 bad_request', 'openai2 truncated', 'anthropic ok']);
	assert.match(item.attempts[1].message, /takes an output limit of at most 4096/);
	assert.deepEqual(limitsSent('anthropic'), [32_000]);
});
