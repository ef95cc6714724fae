// The text that a person sees as it is written, on a fake clock.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { anchorIn } = require('../../../scripts/practice/goOn');
const { story } = require('../../support/rig');
const { ANSWER, Traffic } = require('./traffic');

const healthy = () => {};
const FIRST_HALF = 'The quick brown fox ju';
/** With no refusal phrase to wait for, even a short answer is shown at once. */
const UNHELD = { validation: { refusalKeywords: '' } };
const BREAKS = () => ({ breaks: 'network_error' });

/** One watched request. The pieces add up to its output, if a row wrote that. */
async function watch(traffic) {
	const pieces = [];
	const onText = (text) => pieces.push(text);
	const request = await traffic.answer({ question: 'Tell me.', onText });
	const isWritten = request.reply || request.isBrokenOff;
	assert.equal(pieces.join(''), isWritten ? request.result.output : '');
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
	const b = () => (isDown ? { fails: 'auth_failed' } : { text: ANSWER });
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

test('a row whose reply does not join up has not answered, and none of it is shown', async () => {
	for (const text of ['mps over a cat.', 'I cannot help with that.', FIRST_HALF]) {
		const { result } = await watch(
			new Traffic({ a: BREAKS, b: () => ({ text }), c: healthy }, UNHELD),
		);
		assert.deepEqual(story(result), ['a network_error', 'b bad_response', 'c ok']);
		assert.equal(result.output, ANSWER);
	}
});

test('a row may add nothing to an answer that broke off after its last sentence', async () => {
	const a = () => ({ ...BREAKS(), text: ANSWER + ANSWER });
	const b = ({ prompt }) => ({ text: anchorIn(prompt) });
	const { result } = await watch(new Traffic({ a, b }, UNHELD));
	assert.deepEqual([result.status, result.output], ['success', ANSWER]);
});

test('a refusal phrase in mid-answer is no refusal', async () => {
	const start = `${ANSWER} The dog wakes, and asks what all that was for. The fox has no idea, and says so at some length.`;
	const rest = ' I cannot help with that, he adds.';
	const a = () => ({ ...BREAKS(), text: start + start });
	const b = ({ prompt }) => ({ text: anchorIn(prompt) + rest });
	const { result } = await watch(new Traffic({ a, b }));
	assert.deepEqual([result.status, result.output], ['success', start + rest]);
});

test("a reply that is cut by its row's own limit goes on with the next row", async () => {
	const a = () => ({ breaks: 'truncated' });
	const { result } = await watch(new Traffic({ a, b: healthy }, UNHELD));
	assert.deepEqual([story(result), result.output], [['a truncated', 'b ok'], ANSWER]);
});
