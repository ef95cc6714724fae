const assert = require('node:assert/strict');
const { test } = require('node:test');
const { stringifyJson } = require('../../../dist/nodes/shared/base/longNumber');
const { findJson } = require('../../../dist/nodes/shared/validation/findJson');
const { fc, holds } = require('../../support/property');

const found = (text) => findJson(text)[0]?.value;
const FENCE = '```';

for (const [text, value] of [
	['42', 42],
	[`${FENCE}json\n"yes"\n${FENCE}`, 'yes'],
	[`Sure:\r\n${FENCE}JSON\r\n{"a": 1}\r\n${FENCE}\r\nAs in {"a": "a longer example"}.`, { a: 1 }],
	[`${FENCE}json {"a": 1}${FENCE}`, { a: 1 }],
	[`${FENCE}json\n{"a": 1}`, { a: 1 }],
	[`${FENCE}sh\necho {"\n${FENCE}\nThen {"a": 1}`, { a: 1 }],
	['As [1] and [2] say, use { or [0, 1) freely: {"a": "}"} Done :-}', { a: '}' }],
	[
		'In the form {"name": <string>, "age": <number>}: {"name": "Ada", "age": 36}',
		{ name: 'Ada', age: 36 },
	],
	['The ids are: [7]', [7]],
	['It is Paris [1].', undefined],
	['The primes are [2, 3].', [2, 3]],
	['No data on that [1, 2]. See Smith [2020].', undefined],
	['Sources:\n[1] An atlas', undefined],
	['Use an empty dict {} for this.', undefined],
	['[\n // first\n {"id": 1},\n {"id": 22}\n]', undefined],
	['{\n # result\n "user": {"id": 1}}', undefined],
	[`['a', {"id": 1}]`, undefined],
	[`${FENCE}json\n{"name": "example"}\n${FENCE}\nSo: {"name": "A`, undefined],
	['{"items": [{"a": 1}, {"a": 2}],}', undefined],
	['{\'outer\': {"a": 1}}', undefined],
	['{outer: {"a": 1}}', undefined],
	['Like {"a": 0}. Here: {"a": 1, "b": [', undefined],
	['['.repeat(5000) + ']'.repeat(5000), undefined],
]) {
	test(`${JSON.stringify(text.slice(0, 70))} holds ${JSON.stringify(value) ?? 'no JSON'}`, () => {
		assert.deepEqual(found(text), value);
	});
}

const documents = fc
	.dictionary(fc.string(), fc.jsonValue(), { minKeys: 1 })
	.chain((object) => fc.constantFrom(object, [object]))
	.chain((value) => fc.constantFrom(JSON.stringify(value), JSON.stringify(value, null, 2)));
const prose = fc.stringMatching(/^[A-Za-z ,.:!'"\n]{0,60}$/);

test('JSON is found whole in any prose, fenced or not', () => {
	holds(prose, documents, prose, (before, json, after) => {
		for (const text of [
			`So ${before} ${json} ${after}`,
			`So ${before}\n${FENCE}json\n${json}\n${FENCE}\n${after}`,
		]) {
			assert.equal(stringifyJson(found(text)), JSON.stringify(JSON.parse(json)));
		}
	});
});

test('JSON that is cut off anywhere gives nothing, not even a whole piece of it', () => {
	holds(documents, fc.nat(), (json, at) => {
		const cut = json.slice(0, 1 + (at % (json.length - 1)));
		for (const text of [cut, `Here: ${cut}`, `${FENCE}json\n${cut}`])
			assert.equal(found(text), undefined);
	});
});

test('whatever is found in any text really stands in it', () => {
	holds(fc.stringMatching(/^[{}[\]",:\\`a1 \n]{0,40}$/), (text) => {
		for (const json of findJson(text)) {
			assert.ok(text.includes(json.text));
			assert.deepEqual(json.value, JSON.parse(json.text));
		}
	});
});
