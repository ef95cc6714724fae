const assert = require('node:assert/strict');
const { test } = require('node:test');
const { findLoop } = require('../../../dist/nodes/shared/validation/repetition');
const { fc, holds } = require('../../support/property');
const { judge, verdict } = require('./judge');

const PARAGRAPH = `${Array.from({ length: 30 }, (_, step) => `step ${step}`).join(', ')}.\n\n`;

for (const [name, text, expected] of [
	[
		'a sentence, cut in its middle',
		`Done. ${'Let me look again. '.repeat(40)}Let me`,
		'bad_response',
	],
	['a word, closed with a full stop', `It is ${'very '.repeat(150)}very.`, 'bad_response'],
	['one character', '@'.repeat(600), 'bad_response'],
	['Chinese', `答案是${'好的，'.repeat(200)}`, 'bad_response'],
	['a paragraph', `First.\n${PARAGRAPH.repeat(12)}`, 'bad_response'],
	['a chorus', `Verse.\n${PARAGRAPH.repeat(4)}`, 'ok'],
	['a hundred lines, as asked', 'I will not shout.\n'.repeat(100), 'ok'],
	['fifty announced lines', `Here they are:\n\n${'I will not shout.\n'.repeat(50)}`, 'ok'],
	['a blank table', `| Name | Age |\n|--|--|\n${'|      |     |\n'.repeat(60)}`, 'ok'],
	['a power of ten', `It is 1${'0'.repeat(900)}`, 'ok'],
	['a matrix', `The mask\n${'0, 0, 0, 0\n'.repeat(200)}`, 'ok'],
	['numbered lines', Array.from({ length: 300 }, (_, n) => `${n}. Checked`).join('\n'), 'ok'],
	['padding inside an answer', `Use ${'A'.repeat(900)} as the test input.`, 'ok'],
]) {
	test(`repeating ${name} is ${expected}`, async () => {
		assert.equal(await verdict(text.trim()), expected);
	});
}

test('a loop is named, and does not count against the row', async () => {
	const { failure } = await judge(`Well. ${'Once more. '.repeat(80)}`);
	assert.match(failure.message, /Once more.* 80 times/);
	assert.equal(failure.countsAs, 'success');
});

test('any text can be searched, and a loop that is found stands in it', () => {
	const text = fc.string({ unit: 'binary' });
	holds(text, text, fc.nat(300), (before, unit, count) => {
		const reply = before + unit.repeat(count);
		const loop = findLoop(reply);
		if (loop) assert.ok(reply.includes(loop.unit.repeat(loop.repeats - 1)));
	});
});

test('any words that are repeated long enough are a loop', () => {
	holds(fc.string(), fc.stringMatching(/^[a-z][a-z ,]{0,20}$/), (before, unit) => {
		assert.ok(findLoop(before + unit.repeat(600)));
	});
});
