const assert = require('node:assert/strict');
const { test } = require('node:test');
const { readRateLimits } = require('../../../dist/nodes/shared/models/http/rateLimit');
const { fc, holds } = require('../../support/property');

const NOW = Date.parse('2026-03-02T12:00:00Z');

/** The three headers of one limit. The star stands for "limit", "remaining" and "reset". */
const headersOf = (pattern, limit, remaining, reset) =>
	Object.fromEntries(
		Object.entries({ limit, remaining, reset })
			.filter(([, value]) => value !== undefined)
			.map(([word, value]) => [pattern.replace('*', word), value]),
	);

for (const [who, pattern, reset, unit, resetMs] of [
	['Anthropic', 'anthropic-ratelimit-requests-*', '2026-03-02T12:00:30Z', 'requests', 30_000],
	['Anthropic, past', 'anthropic-ratelimit-input-tokens-*', '2026-03-02T11:59:59Z', 'tokens', 0],
	['OpenAI', 'x-ratelimit-*-requests', '12ms', 'requests', 12],
	['Groq', 'x-ratelimit-*-tokens', '1m7.5s', 'tokens', 67_500],
	['Azure', 'x-ratelimit-*-tokens', '8', 'tokens', 8000],
	['OpenRouter', 'x-ratelimit-*', `${NOW + 4000}`, 'requests', 4000],
	['Cerebras', 'x-ratelimit-*-requests-day', '3600.25', 'requests', 3_600_250],
	['Mistral', 'x-ratelimit-*-req-minute', undefined, 'requests', 60_000],
	['a window of seconds', 'x-ratelimit-*-req-10-second', undefined, 'requests', 10_000],
	['a gateway', 'ratelimit-*', '5', 'requests', 5000],
	['a reset that is years away', 'x-ratelimit-*-tokens-hour', '999999999', 'tokens', 3_600_000],
]) {
	test(`a rate limit is read from ${who}`, () => {
		assert.deepEqual(readRateLimits(headersOf(pattern, '50', '0', reset), NOW), [
			{ unit, limit: 50, remaining: 0, resetMs },
		]);
	});
}

test('each limit is listed, and one that says only what remains lasts a minute', () => {
	const headers = { 'x-ratelimit-remaining-requests': '3', 'x-ratelimit-remaining-tokens': '90' };
	assert.deepEqual(readRateLimits(headers, NOW), [
		{ unit: 'requests', remaining: 3, resetMs: 60_000 },
		{ unit: 'tokens', remaining: 90, resetMs: 60_000 },
	]);
});

for (const [what, headers] of Object.entries({
	'-1 remaining': headersOf('x-ratelimit-*-tokens', '-1', '-1', '0'),
	'a limit of -1': headersOf('x-ratelimit-*-tokens', '-1', '0', '0'),
	'a limit of 0': headersOf('x-ratelimit-*', '0', '0', '5'),
	'a word for a count': headersOf('x-ratelimit-*', '5', 'many', '5'),
	'another unit': headersOf('x-ratelimit-*-images', '5', '0', '5'),
})) {
	test(`${what} is ignored`, () => assert.deepEqual(readRateLimits(headers, NOW), []));
}

test('whatever the headers say, every figure is finite and not negative', () => {
	const said = fc.oneof(fc.nat().map(String), fc.stringMatching(/^[\d.:\-eTZ hms]{0,24}$/));
	holds(said, said, fc.oneof(said, fc.jsonValue()), (...values) => {
		for (const found of readRateLimits(headersOf('x-ratelimit-*', ...values), NOW)) {
			const figures = [found.limit ?? 1, found.remaining, found.resetMs];
			assert.ok(figures.every((figure) => Number.isFinite(figure) && figure >= 0));
		}
	});
});
