// Time limits, on a fake clock.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { story } = require('../../support/rig');
const { ANSWER, FOREVER, Traffic, mean, shareOf } = require('./traffic');

const healthy = () => {};

/** A chain whose primary has answered 40 calls promptly, and then plays each request's `plan`. */
async function warmedUp({ backup = healthy, ...settings } = {}) {
	const primary = ({ request }) => request.plan;
	const traffic = new Traffic({ primary, ...(backup && { backup }) }, settings);
	await traffic.send(40, 1000);
	return traffic;
}

const HANGS = { plan: { firstMs: FOREVER } };

test('an answer may take minutes to write, as long as it is never silent for the timeout', async () => {
	const { result, tookMs } = await (await warmedUp()).answer({ plan: { writingMs: 400_000 } });
	assert.deepEqual(story(result), ['primary ok']);
	assert.equal(result.attempts[0].first_token_ms, 500);
	assert.ok(tookMs > 400_000);
});

test('an answer that never ends leaves the backup some of the budget, and opens no circuit', async () => {
	const traffic = await warmedUp({ options: { totalTimeoutSeconds: 100 } });
	const { result } = await traffic.answer({ plan: { writingMs: 1_000_000 } });
	assert.deepEqual(story(result), ['primary timeout', 'backup ok']);
	assert.match(result.attempts[0].message, /Timeout in Total/);
	assert.equal(await traffic.circuit('primary'), undefined);
});

test('a hanging row is cut early within the total that a waiting caller allows', async () => {
	const traffic = await warmedUp({ options: { timeoutSeconds: 30, totalTimeoutSeconds: 55 } });
	const { result, tookMs } = await traffic.answer(HANGS);
	assert.deepEqual(story(result), ['primary timeout', 'backup ok']);
	assert.match(result.attempts[0].message, /Timeout Adapts/);
	assert.ok(tookMs < 13_000, `${tookMs} ms`);
});

for (const totalTimeoutSeconds of [10, 20, 30]) {
	const options = { totalTimeoutSeconds };
	const thirdMs = (totalTimeoutSeconds * 1000) / 3;

	test(`a first hang takes at most a third of a total of ${totalTimeoutSeconds} s, and the backup keeps its third`, async () => {
		const traffic = await warmedUp({ options, backup: () => ({ firstMs: thirdMs }) });
		const { result } = await traffic.answer(HANGS);
		assert.deepEqual(story(result), ['primary timeout', 'backup ok']);
		assert.ok(result.attempts[0].latency_ms <= thirdMs);
	});

	test(`a row that is cut within a total of ${totalTimeoutSeconds} s still has its two thirds if the backup fails`, async () => {
		const traffic = await warmedUp({ options, backup: () => ({ firstMs: 50, fails: 'billing' }) });
		const { result } = await traffic.answer({ plan: { firstMs: 2 * thirdMs - 100, pauseMs: 0 } });
		assert.deepEqual(story(result), ['primary timeout', 'backup billing', 'primary ok']);
	});
}

test('a short total does not cut a silence that the row has answered after before', async () => {
	const traffic = new Traffic(
		{ primary: () => ({ firstMs: 15_000 }), backup: healthy },
		{ options: { totalTimeoutSeconds: 30 } },
	);
	assert.equal(shareOf(await traffic.send(10, 60_000), 'primary'), 1);
});

const LONG_TEXT = 'The tide turns at noon, and the ferry leaves soon after. '.repeat(6).trim();

/** A request whose text a visitor reads, in `seen`. */
async function watched(traffic, plan) {
	const seen = [];
	const request = await traffic.answer({
		plan: { text: LONG_TEXT, ...plan },
		onText: (piece) => seen.push(piece),
	});
	return { ...request, seen };
}

for (const [what, plan] of [
	['a pause', { pauseMs: 30_000 }],
	['a crawl', { words: 20, wordMs: 2000 }],
]) {
	test(`${what} after text was shown is not cut, since no row may be able to go on`, async () => {
		const traffic = await warmedUp();
		await traffic.send(5, 1000, { plan: { words: 20, wordMs: 20 } });
		const { result } = await watched(traffic, plan);
		assert.deepEqual(story(result), ['primary ok']);
	});
}

test('the text of a row that has just stalled is held back, so that it can be cut at no cost', async () => {
	const traffic = await warmedUp();
	await watched(traffic, { pauseMs: FOREVER });
	const { result, seen, tookMs } = await watched(traffic, { pauseMs: FOREVER });
	assert.deepEqual(story(result), ['primary timeout', 'backup ok']);
	assert.deepEqual([seen.join(''), tookMs < 6000], [ANSWER, true]);

	const pieces = [];
	while (pieces.length < 6) pieces.push((await watched(traffic)).seen.length);
	assert.deepEqual(pieces, [1, 1, 1, 1, 1, 2]);
});

test('a row that has never answered gets its whole timeout', async () => {
	const traffic = new Traffic({ primary: ({ request }) => request.plan, backup: healthy });
	const [first] = (await traffic.answer(HANGS)).result.attempts;
	assert.deepEqual([first.latency_ms, first.first_token_ms], [60_000, null]);
	assert.match(first.message, /Timeout of Silence/);
});

for (const [where, plan] of [
	['before its first token', { firstMs: FOREVER }],
	['in mid-answer', { pauseMs: FOREVER }],
]) {
	test(`a row that falls silent ${where} is cut within seconds, and the attempt says how to stop that`, async () => {
		const { result } = await (await warmedUp()).answer({ plan });
		const [{ latency_ms, message }] = result.attempts;
		assert.deepEqual(story(result), ['primary timeout', 'backup ok']);
		assert.ok(latency_ms >= 3000 && latency_ms < 12_000, `${latency_ms} ms`);
		assert.match(message, /Timeout Adapts/);
	});
}

for (const [when, settings] of [
	['adaptiveTimeout is off', { options: { adaptiveTimeout: false } }],
	['no row follows', { backup: null }],
	['the row that follows is over its budget', { rows: { backup: { dailyBudgetUsd: 0 } } }],
]) {
	test(`no learned limit applies when ${when}`, async () => {
		const { result } = await (await warmedUp(settings)).answer({ plan: { firstMs: 50_000 } });
		assert.deepEqual(story(result), ['primary ok']);
	});
}

test('a row that was cut is asked again, with its whole timeout, before the request is given up', async () => {
	const traffic = await warmedUp({ backup: () => ({ fails: 'server_error' }) });
	const { result } = await traffic.answer({ plan: { firstMs: 50_000 } });
	assert.deepEqual(story(result), ['primary timeout', 'backup server_error', 'primary ok']);
});

test('a model that says that it is thinking is not cut', async () => {
	const { result } = await (await warmedUp()).answer({ plan: { thinkingMs: 45_000 } });
	assert.deepEqual(story(result), ['primary ok']);
});

test('a far larger prompt may take far longer', async () => {
	const traffic = await warmedUp();
	const question = 'word '.repeat(100_000);
	const { result } = await traffic.answer({ question, plan: { firstMs: 40_000 } });
	assert.deepEqual(story(result), ['primary ok']);
});

test('time in which the process stood still is no silence', async () => {
	const traffic = await warmedUp();
	const { clock } = traffic;
	clock.after(100, () => (clock.time += 20_000));
	const { result } = await traffic.answer({ plan: { firstMs: 21_000 } });
	assert.deepEqual(story(result), ['primary ok']);
});

test('prompts that a model thinks about in silence stay with it, while it answers others quickly', async () => {
	const primary = ({ request }) => request.isMixed && request.luck < 0.3 && { firstMs: 25_000 };
	const traffic = new Traffic({ primary, backup: healthy });
	await traffic.send(40, 1000);
	const requests = await traffic.send(400, 1000, { isMixed: true });
	assert.equal(shareOf(requests.slice(100), 'primary'), 1);
	assert.ok(shareOf(requests, 'primary') > 0.95);
});

test('a row that is slow for all is passed over, until that has become its normal', async () => {
	const traffic = await warmedUp();
	const requests = await traffic.send(1800, 1000, { plan: { firstMs: 20_000 } });
	assert.ok(mean(requests.slice(30, 250).map(({ tookMs }) => tookMs)) < 2000);
	assert.equal(shareOf(requests.slice(-200), 'primary'), 1);
});
