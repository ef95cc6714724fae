const assert = require('node:assert/strict');
const { test } = require('node:test');
const { freePort } = require('../../scripts/system/ports');
const { waitFor } = require('../../scripts/system/wait');
const { story, useRig } = require('../support/rig');

const rig = useRig();

test('a healthy request is answered by the first row, in an item with every key', async () => {
	rig.practice.anthropic.play({ text: 'Paris.' });
	const { outputs } = await rig.run({
		rows: [{ provider: 'anthropic', model: 'claude' }, 'openai'],
	});

	const [[{ json, pairedItem }], stale, degraded] = outputs;
	const { latency_ms, prompt_hash, request_id, attempts, ...rest } = json;
	assert.deepEqual(rest, {
		status: 'success',
		status_code: 200,
		stale: false,
		degraded: false,
		cached: false,
		drill: false,
		output: 'Paris.',
		parsed: null,
		final_provider: 'anthropic',
		model: 'claude',
		skipped: [],
		usage: { input_tokens: 10, output_tokens: 20, cost_usd: null, unpriced_calls: 1 },
		tool_calls: [],
		cache_age_seconds: null,
		alerts: [],
		warnings: [],
	});
	assert.deepEqual(Object.keys(attempts[0]), [
		'provider',
		'model',
		'http_status',
		'valid',
		'latency_ms',
		'first_token_ms',
	]);
	assert.ok(latency_ms >= attempts[0].latency_ms);
	assert.match(prompt_hash, /^[0-9a-f]{64}$/);
	assert.match(request_id, /^[0-9a-f-]{36}$/);
	assert.deepEqual([pairedItem, stale, degraded, rig.callCount], [{ item: 0 }, [], [], 1]);
});

const FAULTS = {
	500: 'server_error',
	529: 'server_error',
	401: 'auth_failed',
	429: 'rate_limited',
	'no-credit': 'billing',
	'too-long': 'context_too_long',
	reset: 'network_error',
	hang: 'timeout',
	trickle: 'timeout',
	html: 'bad_response',
	empty: 'empty',
	truncated: 'truncated',
	refusal: 'refusal',
	prose: 'invalid_json',
	'off-schema': 'schema_mismatch',
};

for (const provider of ['anthropic', 'openai', 'gemini']) {
	for (const [fault, reason] of Object.entries(FAULTS)) {
		test(`${provider} playing "${fault}" is ${reason}, and the next row answers`, async () => {
			const backup = provider === 'openai' ? 'gemini' : 'openai';
			rig.practice[provider].play(fault);
			const item = await rig.ask({
				rows: [{ provider, timeoutSeconds: reason === 'timeout' ? 0.3 : 60 }, backup],
				validation: { requiredKeys: 'answer' },
				// Were the next row to wait for a backoff, it would never be called.
				options: { repairAttempts: 0, retryBackoffMs: '600000' },
			});
			assert.deepEqual(story(item), [`${provider} ${reason}`, `${backup} ok`]);
			assert.equal(rig.practice.maxInFlight, 1);
		});
	}
}

test('a refused connection reaches the next row, with no status and the address named', async () => {
	const host = `127.0.0.1:${await freePort()}`;
	const item = await rig.ask({ keys: { anthropic: { baseUrl: `http://${host}` } } });
	assert.deepEqual(story(item), ['anthropic network_error', 'openai ok']);
	assert.equal(item.attempts[0].http_status, null);
	assert.match(item.attempts[0].message, new RegExp(`${host} refused the connection`));
});

test('a row without a credential is skipped, and says what to do', async () => {
	const item = await rig.ask({
		rows: ['anthropic', 'openai3', 'gemini'],
		openAiKeys: 2,
		keys: { anthropic: null },
	});
	assert.deepEqual(story(item), ['gemini ok']);
	assert.deepEqual(
		item.skipped.map(({ reason }) => reason),
		['not_configured', 'not_configured'],
	);
	assert.match(item.skipped[0].message, /No Anthropic credential/);
	assert.match(item.skipped[1].message, /"OpenAI-Compatible Keys" to 3/);
});

test('later rounds take only the rows whose failure may pass', async () => {
	rig.practice.anthropic.play('401');
	rig.practice.openai.play('500', 'reset', 'ok');
	rig.practice.gemini.play('truncated');
	const item = await rig.ask({ options: { retryBackoffMs: '1, 1' } });
	assert.deepEqual(story(item), [
		'anthropic auth_failed',
		'openai server_error',
		'gemini truncated',
		'openai network_error',
		'openai ok',
	]);
});

test('a wait that would pass the budget is not waited for', async () => {
	rig.playAll('500');
	const item = await rig.ask({ options: { retryBackoffMs: '500000', totalTimeoutSeconds: 400 } });
	assert.deepEqual([item.status, item.status_code, item.attempts.length], ['degraded', 503, 3]);
});

test('with only rate-limited rows left, the next round starts when the first wait ends', async () => {
	rig.practice.anthropic.play({ fault: '429', retryAfterSeconds: 800 });
	rig.practice.openai.play({ fault: '429', retryAfterSeconds: 1 }, 'ok');
	const item = await rig.ask({ rows: ['anthropic', 'openai'], options: { retryBackoffMs: '1' } });
	assert.deepEqual(story(item), ['anthropic rate_limited', 'openai rate_limited', 'openai ok']);
	assert.ok(item.latency_ms >= 1000);
});

test('a timeout says which limit cut it, and a hung row leaves time for the next', async () => {
	rig.playAll('hang');
	const item = await rig.ask({
		rows: [{ provider: 'anthropic', timeoutSeconds: 0.05 }, 'openai', 'gemini'],
		options: { totalTimeoutSeconds: 2.4 },
	});
	const [own, shared, last] = item.attempts.map(({ message }) => message);
	assert.match(own, /0.05 s, which is the Timeout of Silence/);
	assert.match(shared, /two thirds of what remained of the 2.4 s Timeout in Total/);
	assert.match(last, /which is what remained of the 2.4 s Timeout in Total/);
});

test('a row with no callable row behind it gets all the time that remains', async () => {
	rig.playAll('hang');
	const item = await rig.ask({
		keys: { openai: null, gemini: null },
		options: { totalTimeoutSeconds: 0.3 },
	});
	assert.match(item.attempts[0].message, /which is what remained/);
});

test('the preferred row goes first and the others keep their order', async () => {
	rig.playAll('500');
	const item = await rig.ask({ options: { preferredProvider: ' Gemini ' } });
	assert.deepEqual(
		item.attempts.map(({ provider }) => provider),
		['gemini', 'anthropic', 'openai'],
	);
});

test('rows that share a provider are named by their models', async () => {
	rig.practice.openai.play('500', 'ok');
	const item = await rig.ask({ rows: ['a', 'b'].map((model) => ({ provider: 'openai', model })) });
	assert.deepEqual(story(item), ['openai/a server_error', 'openai/b ok']);
});

test('usage adds up every attempt, and counts the calls whose price is not known', async () => {
	rig.practice.anthropic.play('500');
	rig.practice.openai.play('truncated');
	const priced = (provider) => ({ provider, inputPrice: 2, outputPrice: 10 });
	const whole = await rig.ask({ rows: ['anthropic', priced('openai'), priced('gemini')] });
	assert.deepEqual(whole.usage, {
		input_tokens: 20,
		output_tokens: 40,
		cost_usd: 0.00044,
		unpriced_calls: 0,
	});
	const partly = await rig.ask({ rows: ['openai', priced('gemini')] });
	assert.deepEqual([partly.usage.cost_usd, partly.usage.unpriced_calls], [0.00022, 1]);
});

test('stopping the execution closes the socket, is logged, and counts against no row', async () => {
	rig.practice.anthropic.play('hang', 'ok');
	const options = { failureThreshold: 1 };
	const running = rig.run({ options, slackAlerts: true });
	const call = await waitFor('the call', () => rig.practice.anthropic.calls[0]);
	running.cancel();
	await waitFor('the socket to close', () => call.closed, { timeoutMs: 20_000 });
	await running;

	assert.deepEqual(story(await rig.ask({ options })), ['anthropic ok']);
	assert.deepEqual([rig.callCount, rig.practice.slack.messages], [2, []]);
	const { stopped, failures } = await rig.ask({ operation: 'status' });
	assert.deepEqual([stopped, failures], [1, {}]);
});

test('a failing backup does not use up the rounds of a row that waits out a rate limit', async () => {
	const limited = { status: 429, headers: { 'retry-after': '1' }, body: {} };
	rig.practice.anthropic.play(limited, 'ok');
	rig.practice.openai.play('500');
	const item = await rig.ask({
		rows: ['anthropic', 'openai'],
		options: { retryBackoffMs: '5, 5' },
	});
	assert.equal(item.final_provider, 'anthropic');
	assert.equal(rig.practice.openai.calls.length, 3);
});
