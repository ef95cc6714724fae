const assert = require('node:assert/strict');
const { test } = require('node:test');
const { fold, indexOfKeyword } = require('../../../dist/nodes/shared/validation/keywords');
const { fc, holds } = require('../../support/property');
const { read, verdict } = require('./judge');

for (const typed of [
	'- tea\n- oat milk',
	'• tea\r\n• oat milk\r\n',
	'1. tea\n2) oat milk',
	'tea; oat milk;',
	'tea,oat milk',
	'tea | oat milk',
	'tea\toat milk',
	'tea, "oat milk"',
	'tea,\noat milk',
	'"tea", "oat milk"',
	'“tea”\n“oat milk”',
	"['tea', 'oat milk']",
	'["tea", "oat milk"]',
	'[\n "tea",\n "oat milk",\n]',
	'```json\n["tea", "oat milk"]\n```',
	'* "tea"\n* `oat milk`',
]) {
	test(`${JSON.stringify(typed)} is two keywords`, () => {
		const { rules, warnings } = read({ forbiddenKeywords: typed });
		assert.deepEqual([rules.forbiddenKeywords, warnings], [['tea', 'oat milk'], []]);
	});
}

for (const [typed, keywords = typed.split('\n')] of [
	['"Well, well"', ['Well, well']],
	["'don't, ever'", ["don't, ever"]],
	['["- a, b", "\\"c\\""]', ['- a, b', '"c"']],
	['Sorry, but\n1,000 euros\nDear Sir,'],
	['-5\n*nix\n[citation]\n&amp;'],
	['- [ ]\nDone'],
	['say "hello" twice'],
	['refund, guarantee,', ['refund', 'guarantee']],
	['[Refund, Guarantee]\nlawsuit', ['Refund', 'Guarantee', 'lawsuit']],
	['money back, free trial, and refund', ['money back', 'free trial', 'refund']],
	['C++, C#, .NET', ['C++', 'C#', '.NET']],
	['2023,2024', ['2023', '2024']],
	['退款，保证、赔偿', ['退款', '保证', '赔偿']],
	[['tea, milk'], ['tea, milk']],
]) {
	test(`${JSON.stringify(typed)} is read as ${JSON.stringify(keywords)}, with no warning`, () => {
		const { rules, warnings } = read({ requiredKeywords: typed });
		assert.deepEqual([rules.requiredKeywords, warnings], [keywords, []]);
	});
}

for (const rule of ['requiredKeywords', 'forbiddenKeywords', 'refusalKeywords']) {
	test(`a list with commas is a list in ${rule}`, () => {
		assert.deepEqual(read({ [rule]: 'tea, milk' }).rules[rule], ['tea', 'milk']);
	});
}

test('each keyword of a list with commas is enforced', async () => {
	const validation = { forbiddenKeywords: 'refund, guarantee' };
	assert.equal(await verdict('We guarantee it.', validation), 'keyword_mismatch');
});

for (const line of [
	'Sorry, no',
	'As an AI, I cannot',
	'money back, refund',
	'Acme, Inc.',
	'抱歉，我不能',
	'f(a,b)',
]) {
	test(`${line} may be a list or a phrase, and both ways to write it work`, () => {
		const keywords = (refusalKeywords) => read({ refusalKeywords }).rules.refusalKeywords;
		assert.throws(() => keywords(line), /on its own line.*in quotes/);
		assert.deepEqual(keywords(`"${line}"`), [line]);
		assert.equal(keywords(line.replace(/[,，]/, '\n')).length, 2);
	});
}

test('a keyword is found across any seam of a long answer', async () => {
	const validation = { requireJson: true, requiredKeywords: 'café 각 au lait' };
	for (let padding = 57_322; padding < 57_346; padding++) {
		const text = `"${'x'.repeat(padding)} CAFE\u0301 \u1100\u1161\u11a8 \\n\\t \\u0061u   lait"`;
		assert.equal(await verdict(text, validation), 'ok', `after ${padding} characters`);
	}
});

test('a flood of combining marks hides no keyword', async () => {
	const text = `a${'\u0301\u0316'.repeat(40_000)} refund`;
	assert.equal(await verdict(text, { forbiddenKeywords: 'refund' }), 'keyword_mismatch');
});

test('a keyword between spaces is found in any text', () => {
	const text = fc.string({ unit: 'binary' });
	holds(text, text, text, (before, keyword, after) => {
		assert.notEqual(
			indexOfKeyword(fold(`${before} ${keyword} ${after}`), fold(keyword.trim())),
			-1,
		);
	});
});

test('the search agrees with word boundaries', () => {
	const keyword = fc.stringMatching(/^[ab]([ab -]{0,2}[ab])?$/);
	holds(fc.stringMatching(/^[ab_ -]{0,20}$/), keyword, (text, wanted) => {
		assert.equal(indexOfKeyword(text, wanted), text.search(new RegExp(`\\b${wanted}\\b`)));
	});
});
