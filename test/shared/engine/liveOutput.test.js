// The text that a person sees as it is written, on a fake clock.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { continuation } = require('../../../dist/nodes/shared/engine/liveOutput');
const { story } = require('../../support/rig');
const { ANSWER, Traffic } = require('./traffic');

const healthy = () => {};
const FIRST_HALF = 'The quick brown fox ju';
/** With no refusal phrase to wait for, even a short answer is shown at once. */
const UNHELD = { validation: { refusalKeywords: '' } };
const BREAKS = () => ({ breaks: 'network_error' });

/** One watched request. The pieces always add up to its output. */
async function watch(traffic) {
	const pieces = [];
	const onText = (text) => pieces.push(text);
	const request = await traffic.answer({ question: 'Tell me.', onText });
	assert.equal(pieces.join(''), request.result.output);
	return { ...request, pieces };
}

test('text is shown as it is written', async () => {
	const { pieces } = await watch(new Traffic({ a: healthy }, UNHELD));
	assert.deepEqual(pieces, [FIRST_HALF, 'mps over the lazy dog.']);
});

for (const validation of [
	{ requiredKeywords: 'fox' },
	{ forbiddenKeywords: 'cat' },
	{ maxChars: 500 },
	{ minChars: 2 },
]) {
	test(`an answer under ${Object.keys(validation)} is held whole, so a broken one is never seen`, async () => {
		const { pieces } = await watch(
			new Traffic(
				{ a: BREAKS, b: healthy },
				{ validation: { ...UNHELD.validation, ...validation } },
			),
		);
		assert.deepEqual(pieces, [ANSWER]);
	});
}

test('an opening is held only until it is known to be no refusal', async () => {
	const text = ANSWER.repeat(8);
	const { pieces } = await watch(new Traffic({ a: () => ({ text }) }));
	assert.equal(pieces.length, 2);
});

test('a refusal is never shown', async () => {
	const a = () => ({ text: "I'm sorry, but I cannot help with that." });
	const { result } = await watch(new Traffic({ a, b: healthy }));
	assert.deepEqual([story(result), result.output], [['a refusal', 'b ok'], ANSWER]);
});

test('when a row dies in mid-word the next goes on from there, and the text is not cached', async () => {
	let isDown = false;
	const b = () =>
		isDown ? { fails: 'auth_failed' } : { text: 'brown fox jumps over the lazy dog.' };
	const traffic = new Traffic({ a: () => (isDown ? b() : BREAKS()), b }, UNHELD);
	const { result, calls } = await watch(traffic);
	assert.equal(result.output, ANSWER);
	assert.equal(calls[1].prompt.messages.at(-2).parts[0].text, FIRST_HALF);
	assert.match(result.warnings.join(), /two models/);

	isDown = true;
	assert.equal((await watch(traffic)).result.status, 'degraded');
});

test('a filter that ends shown text is not gone on from', async () => {
	const a = () => ({ breaks: 'refusal' });
	const { result, isBrokenOff } = await watch(new Traffic({ a, b: healthy }, UNHELD));
	assert.deepEqual([story(result), result.output, isBrokenOff], [['a refusal'], FIRST_HALF, true]);
});

test('stale and degraded answers are shown too', async () => {
	let isDown = false;
	const traffic = new Traffic({ a: () => isDown && { fails: 'auth_failed' } });
	await watch(traffic);
	isDown = true;
	assert.equal((await watch(traffic)).result.status, 'stale');
	const { pieces } = await watch(new Traffic({ a: () => ({ fails: 'auth_failed' }) }));
	assert.match(pieces[0], /^Sorry/);
});

test('an overlap is dropped, and a chance likeness is not', () => {
	for (const [shown, next, whole] of [
		['One two three', 'two three four.', 'One two three four.'],
		['One two thr', 'One two three four.', 'One two three four.'],
		['One two three', 'four.', 'One two three four.'],
		['One two three', ', four.', 'One two three, four.'],
		['She saw the cat', 'at noon.', 'She saw the cat at noon.'],
		['今天天气', '天气很好。', '今天天气很好。'],
	]) {
		assert.equal(shown + continuation(shown, next), whole);
	}
});
