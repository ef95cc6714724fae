const assert = require('node:assert/strict');
const { test } = require('node:test');
const markup = require('../../../dist/nodes/shared/models/text/markup');
const { VisibleText } = require('../../../dist/nodes/shared/models/text/visibleText');
const { fc, holds } = require('../../support/property');
const { read } = require('../../support/replies');

const KEY = 'sk-live/4f9Qz81LmT0x';

function show(chunks, toolsOffered) {
	const visible = new VisibleText([KEY], { tools: toolsOffered ? [{ name: 'find' }] : [] });
	return chunks.map((chunk) => visible.push(chunk));
}

const finalText = (content) =>
	read('openai', { choices: [{ message: { content } }] }, { apiKey: KEY }).reply.text;

for (const [name, chunks, shown] of [
	['ordinary text at once', ['\n Good', ' day,', ' 1 < 2'], ['Good', ' day,', ' 1 < 2']],
	['spaces once text follows', ['One ', '\n', 'two\n'], ['One', '', ' \ntwo']],
	['what follows reasoning', ['<thi', 'nk>Hm</th', 'ink>\nNo', '!'], ['', '', 'No', '!']],
	['a false start of a tag', ['<th', 'ead> <', '/b>'], ['', '<thead>', ' </b>']],
	['a false start of a key', ['Try sk-li', 'ght'], ['Try', ' sk-light']],
	['no part of a key', ['Try sk-li', KEY.slice(5), ' now'], ['Try', '', '']],
	['no part of an end token', ['Bye<|im_', 'end|>'], ['Bye', '']],
	['no lone closing tag', ['Hm</thi', 'nk>No'], ['Hm', '']],
	['whole characters', ['Hi \ud83d', '\ude00'], ['Hi', ' 😀']],
]) {
	test(`a stream shows ${name}`, () => assert.deepEqual(show(chunks), shown));
}

test('beside tools, an answer that may be a call in bare JSON is held whole', () => {
	assert.deepEqual(show(['{', '"name"', ': 1}'], true), ['', '', '']);
	assert.deepEqual(show(['``', '`json\n{', '}'], true), ['', '', '']);
	assert.deepEqual(show(['``', '`js\nrun({', '})'], true), ['', '```js\nrun({', '})']);
	assert.deepEqual(show(['{', '"name"'], false), ['{', '"name"']);
});

const WORDS = ['Yes', ' ', '\n', '.', '`', '"', '<', 'an', 'analysis', 'sk-', '<s>', '😀', KEY];
const pieces = (...lists) =>
	fc
		.array(fc.oneof(...lists.map((list) => fc.constantFrom(...list))), { maxLength: 6 })
		.map((parts) => parts.join(''));
const TOKENS = [...markup.START_TOKENS, ...markup.END_TOKENS, ...markup.BOX_TOKENS];
const reasoning = fc
	.tuple(fc.constantFrom(...markup.REASONING_BLOCKS), pieces(WORDS))
	.map(([[opening, closing], thought]) => `${opening}${thought}.${closing}`);
const replies = fc.oneof(
	pieces(WORDS, WORDS, TOKENS, ['assistantfinal', encodeURIComponent(KEY)]),
	fc
		.tuple(reasoning, pieces(WORDS, TOKENS, markup.REASONING_BLOCKS.flat()))
		.map((parts) => parts.join('')),
);
const sizes = fc.array(fc.integer({ min: 1, max: 12 }), { minLength: 1 });

function chunked(text, lengths) {
	const chunks = [];
	for (let at = 0; at < text.length; at += chunks.at(-1).length) {
		chunks.push(text.slice(at, at + lengths[chunks.length % lengths.length]));
	}
	return chunks;
}

test('however a reply is chunked, what is shown is the start of its text', () => {
	holds(replies, sizes, (text, lengths) => {
		const shown = show(chunked(text, lengths)).join('');
		assert.equal(shown, finalText(text).slice(0, shown.length));
	});
});

test('an answer without markup is shown whole, with or without reasoning before it', () => {
	const plain = pieces(['Yes', ' ', '\n', '<b>', '[1]', '😀']).map((text) => `${text}!`);
	holds(fc.option(reasoning, { nil: '' }), plain, sizes, (before, answer, lengths) => {
		assert.equal(show(chunked(before + answer, lengths)).join(''), answer.trim());
	});
});
