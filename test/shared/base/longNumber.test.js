const assert = require('node:assert/strict');
const { test } = require('node:test');
const {
	parseExactly,
	stringifyJson,
	withDigitStrings,
} = require('../../../dist/nodes/shared/base/longNumber');
const { fc, holds } = require('../../support/property');

test('ordinary JSON is read and written as the platform does it', () => {
	const isOrdinary = (json) => !/[:,[]-?\d{16,}[,\]}]/.test(`[${json}]`);
	holds(fc.json().filter(isOrdinary), (json) => {
		assert.deepEqual(parseExactly(json), JSON.parse(json));
		assert.equal(stringifyJson(parseExactly(json)), JSON.stringify(JSON.parse(json)));
	});
});

test('any integer is written as it was read, whatever text stands beside it', () => {
	const text = fc.string({ unit: fc.constantFrom('"', '\\', ':', '1790123456789012345', 'é') });
	holds(fc.bigInt(), text, (integer, words) => {
		const quoted = JSON.stringify(words);
		const json = `{"a${quoted.slice(1)}:[${quoted},${integer}],"__proto__":${integer}}`;
		assert.equal(stringifyJson(parseExactly(json)), json);
	});
});

for (const [json, expected] of [
	['9007199254740991', 9007199254740991],
	['9007199254740993', '9007199254740993'],
	['-1790123456789012345', '-1790123456789012345'],
	['0.12345678901234568', 0.12345678901234568],
	['1.50000000000000000000', 1.5],
	['6.02214076e23', 6.02214076e23],
	['1.234567890123456789', '1.234567890123456789'],
	['1e400', '1e400'],
]) {
	test(`${json} becomes a ${typeof expected} in an item`, () => {
		assert.deepEqual(withDigitStrings(parseExactly(`{"n": ${json}}`)), { n: expected });
	});
}
