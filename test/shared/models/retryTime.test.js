const assert = require('node:assert/strict');
const { test } = require('node:test');
const { readProviderError } = require('../../../dist/nodes/shared/models/errors/providerError');
const { statedWaitMs } = require('../../../dist/nodes/shared/models/errors/retryTime');
const { fc, holds } = require('../../support/property');

const NOW = Date.parse('2026-03-02T12:00:00Z');
const wait = (headers, error = {}, now = NOW) =>
	statedWaitMs(headers, readProviderError(429, { error }), now);
const perDay = {
	details: [{ violations: [{ quotaId: 'RequestsPerDayPerModel' }] }, { retryDelay: '36s' }],
};

for (const [way, seconds, headers, error] of [
	['retry-after in seconds', 20, { 'retry-after': '20' }],
	['retry-after as a date', 90, { 'retry-after': 'Mon, 02 Mar 2026 12:01:30 GMT' }],
	['retry-after-ms, which outranks it', 2.5, { 'retry-after': '20', 'retry-after-ms': '2499.5' }],
	['a wait of nothing', 1, { 'retry-after-ms': '0' }],
	['a wait of a day', 900, { 'retry-after': '86400' }],
	['a negative wait', undefined, { 'retry-after': '-5' }],
	['nonsense', undefined, { 'retry-after': 'soon' }],
	[
		'the reset of the limit that was hit',
		179.56,
		{
			'x-ratelimit-remaining-requests': '9',
			'x-ratelimit-reset-requests': '6m0s',
			'x-ratelimit-remaining-tokens': '0',
			'x-ratelimit-reset-tokens': '2m59.56s',
		},
	],
	[
		"Anthropic's reset time",
		30,
		{
			'anthropic-ratelimit-tokens-remaining': '0',
			'anthropic-ratelimit-tokens-reset': '2026-03-02T12:00:30Z',
		},
	],
	[
		"OpenRouter's epoch time in the body",
		45,
		{},
		{ metadata: { headers: { 'X-RateLimit-Reset': `${NOW + 45_000}` } } },
	],
	["Gemini's RetryInfo", 45.838, {}, { details: [{ retryDelay: '45.8379s' }] }],
	["Gemini's daily quota, whatever delay it names", 900, {}, perDay],
	["Cloudflare's retry_after", 120, {}, { retry_after: 120 }],
	[
		'"try again in"',
		64.77,
		{},
		{ message: 'Limit 30000. Please try again in 1m4.77s. Need more?' },
	],
	['"try again in" milliseconds', 1.5, {}, { message: 'Please try again in 1500ms.' }],
	['"retry after"', 60, {}, { message: 'Please retry after 60 seconds.' }],
	[
		'"regain access on"',
		300,
		{},
		{ message: 'You will regain access on 2026-03-02 at 12:05 UTC.' },
	],
]) {
	test(`a wait is read from ${way}`, () => {
		assert.equal(wait(headers, error), seconds && Math.round(seconds * 1000));
	});
}

test("Gemini's daily quota ends at midnight in California", () => {
	assert.equal(wait({}, perDay, Date.parse('2026-03-02T07:58:00Z')), 120_000);
});

test('a duration comes out as it went in, in a header and in a sentence', () => {
	holds(fc.integer({ min: 0, max: 14 }), fc.integer({ min: 1, max: 59 }), (minutes, seconds) => {
		const duration = `${minutes}m${seconds}s`;
		const ms = (minutes * 60 + seconds) * 1000;
		assert.equal(wait({ 'x-ratelimit-reset-tokens': duration }), ms);
		assert.equal(wait({}, { message: `Try again in ${duration}.` }), ms);
	});
});

test('whatever a provider says, the wait is none, or from 1 to 900 seconds', () => {
	const said = fc.oneof(fc.stringMatching(/^[\d.:\-+eTZ hms]{0,24}$/), fc.jsonValue(), fc.double());
	const name = fc.constantFrom('retry-after', 'retry-after-ms', 'x-ratelimit-reset');
	holds(name, said, said, (header, value, hint) => {
		const ms = wait(
			{ [header]: value },
			{ retry_after: hint, message: `retry in ${JSON.stringify(hint)}` },
		);
		assert.ok(ms === undefined || (ms >= 1000 && ms <= 900_000), String(ms));
	});
});
