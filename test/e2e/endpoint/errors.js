// How the endpoint says no.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { BadRequestError, InternalServerError, RateLimitError } = require('openai');
const { HELLO, errorOf, openEndpoint } = require('./client');

const PROVIDERS = ['anthropic', 'openai', 'gemini'];

function testErrors(stage) {
	const playAll = (step) => PROVIDERS.forEach((name) => stage.practice[name].play(step));
	const leaky = (apiKey) => ({ status: 500, body: { error: { message: `Oops, ${apiKey}` } } });

	for (const [what, step, Class, code] of [
		[
			'an outage',
			() => leaky(stage.practice.openai.apiKey),
			InternalServerError,
			'service_unavailable',
		],
		["the owner's dead keys", '401', InternalServerError, 'service_unavailable'],
		[
			'a long rate limit',
			{ fault: '429', retryAfterSeconds: 90 },
			RateLimitError,
			'rate_limit_exceeded',
		],
		['a prompt that is too long', 'too-long', BadRequestError, 'context_length_exceeded'],
		['a refusal', 'refusal', BadRequestError, 'content_filter'],
	]) {
		test(`${what} is a ${Class.name} that tells nothing of a provider`, async () => {
			const endpoint = await openEndpoint(stage);
			playAll(step);

			// A practice model writes some words before it refuses, which a stream has sent by then.
			for (const stream of step === 'refusal' ? [false] : [false, true]) {
				const error = await errorOf(endpoint.client.chat.completions.create({ ...HELLO, stream }));
				assert.deepEqual([error.constructor, error.code], [Class, code]);
				const told = JSON.stringify([error.error, [...error.headers]]);
				assert.doesNotMatch(told, /Oops|practice|anthropic|127\.0\.0\.1/i);
				if (Class === RateLimitError) assert.ok(error.headers.get('retry-after') > 60);
			}
			const [, , [item]] = await endpoint.outputs();
			assert.equal(item.status, 'degraded');
		});
	}

	test('a stream that no row can finish ends in an error', async () => {
		const { client } = await openEndpoint(stage);
		playAll('500');
		stage.practice.anthropic.play({
			chunks: ['One ', 'two ', 'three'],
			fault: 'drop',
			writingMs: 200,
		});

		const error = await errorOf(client.chat.completions.stream(HELLO).finalContent());

		assert.equal(error.code, 'answer_incomplete');
	});

	test("a body that cannot be honoured gets a 4xx in OpenAI's shape, before any call", async () => {
		const { post } = await openEndpoint(stage);
		const asking = (content) => ({ ...HELLO, messages: [{ role: 'user', content }] });

		for (const [body, status, message] of [
			['', 400, /"body" is empty/],
			['{"messages": [', 400, /not valid JSON/],
			[[], 400, /must be a JSON object/],
			[{ model: 'chain' }, 400, /"messages" is missing/],
			[{ ...HELLO, n: 2 }, 400, /"n" is not supported/],
			[{ ...HELLO, audio: { voice: 'ash' } }, 400, /"audio" is not supported/],
			[{ ...HELLO, max_tokens: 'many' }, 400, /"max_tokens" must be/],
			[asking('x'.repeat(9_000_000)), 400, /limit of 8 MB/],
			[asking('x'.repeat(20_000_000)), 413, /larger than/],
		]) {
			const response = await post(typeof body === 'string' ? body : JSON.stringify(body));
			const { error } = await response.json();
			assert.deepEqual(
				[response.status, error?.type],
				[status, 'invalid_request_error'],
				`${message}`,
			);
			assert.match(error.message, message);
		}
		assert.deepEqual(stage.practice.anthropic.calls, []);
	});
}

module.exports = { testErrors };
