const assert = require('node:assert/strict');
const { test } = require('node:test');
const { TIMED_OUT } = require('../../../dist/nodes/shared/base/clock');
const { compilePattern } = require('../../../dist/nodes/shared/validation/pattern');
const { withinCpuTime } = require('../../../dist/nodes/shared/validation/timeLimit');
const { fc, holds } = require('../../support/property');
const { judge, read, verdict } = require('./judge');

for (const [pattern, matching, other] of [
	[String.raw`\A\d+\Z`, '12', 'A12Z'],
	[String.raw`(?m)\Aa$\nb\z`, 'a\nb', 'x\na\nb'],
	[String.raw`^\\A$`, '\\A', ''],
	['^(?P<twice>[a-z])(?P=twice)$', 'aa', 'ab'],
	['(?i)^yes$', 'YES', 'yess'],
	['(?s)^a.b$', 'a\nb', 'ab'],
	['^a{,2}(?#at most two)$', 'aa', 'aaa'],
	['^[{,2}]$', ',', '0'],
	[String.raw`^\p{L}+\-\d$`, 'é-1', '1-1'],
	[String.raw`^\s\S$`, '\u00a0a', ' \u3000'],
	[String.raw`^\ud83d\ude42$`, '🙂', 'a'],
	['^[[:alpha:][:digit:]_]+$', 'a1_', 'a]'],
	[String.raw`^\pL\PL\p{^L}$`, 'é12', 'pLP'],
	[String.raw`^\p{Greek}+$`, 'αβ', 'ab'],
	[String.raw`^\x{41}\a\012$`, 'A\x07\n', 'Aa\n'],
	[String.raw`^\Q1+1.\E$`, '1+1.', '11x'],
	['^a{01}$', 'a', 'a{01}'],
	['(?m)^a$', 'a\r\nb', 'ab'],
	[String.raw`^.\_\-$`, '🙂_-', 'ab_-'],
	[String.raw`^[\w-.]+{x}]$`, 'a-.{x}]', 'a/{x}]'],
	[String.raw`^[\\d-z]$`, 'e', '-'],
	[String.raw`^[+-\p{L}-.]+$`, '+é-.', ','],
	['^[]a]$', ']', 'b'],
	['^(?!no)[a-z]{2,2000}$', 'yes', 'not'],
]) {
	test(`${pattern} matches ${JSON.stringify(matching)} and not ${JSON.stringify(other)}`, async () => {
		// A lookahead that changes nothing moves the pattern from RE2 to V8.
		for (const written of [pattern, `${pattern}(?=)`]) {
			const on = (text) => verdict(JSON.stringify(text), { jsonSchema: { pattern: written } });
			assert.deepEqual([await on(matching), await on(other)], ['ok', 'schema_mismatch'], written);
		}
	});
}

test('syntax that cannot be translated is refused with the settings', () => {
	assert.throws(() => read({ jsonSchema: { pattern: '(?x) a b' } }), /is not a regular expression/);
	for (const pattern of ['\\h', '[a-z', '[[:^alpha:]]']) {
		assert.throws(() => read({ jsonSchema: { pattern } }), /not a usable JSON Schema/);
	}
});

test('a pattern of too many Unicode classes names the limit', () => {
	assert.throws(() => read({ jsonSchema: { pattern: '\\p{L}'.repeat(2001) } }), /limit of 2000/);
});

test('two patterns of one schema stay apart', async () => {
	const jsonSchema = { prefixItems: [{ pattern: '^a$' }, { pattern: '^b$' }] };
	assert.equal(await verdict('["a", "b"]', { jsonSchema }), 'ok');
});

test('a JavaScript pattern means what it means in JavaScript', () => {
	const atoms = String.raw`a é . \. \s \S \w \W \d [\s\S] [^\s] [^\S\n] [.a] [^] (a|\s) \p{L} \u00e9 /`;
	const atom = fc.tuple(
		fc.constantFrom(...atoms.split(' ')),
		fc.constantFrom('', '*', '+?', '{2}'),
	);
	const text = fc.string({
		unit: fc.constantFrom(...'aé1./ \n\r\v\u00a0\u2028\ufeff🙂'),
		maxLength: 4,
	});
	holds(fc.array(atom, { maxLength: 3 }), text, (parts, sample) => {
		const source = `^${parts.flat().join('')}$`;
		assert.equal(compilePattern(source).test(sample), new RegExp(source, 'u').test(sample));
	});
});

const ALMOST_WORDS = `"${'word'.repeat(15)}!"`;

test('a pattern that would backtrack for ever gets its true verdict', async () => {
	for (const pattern of ['^(\\w+\\s?)*$', '^([[:alpha:]\\p{Greek}\\_]+\\.?\\-?)*$']) {
		const { failure } = await judge(ALMOST_WORDS, { jsonSchema: { pattern } });
		assert.match(failure.message, /must match the pattern/);
	}
});

test('patterns that must backtrack are stopped, and timers run between them', async () => {
	const events = [];
	const check = async () => {
		const { failure } = await judge(ALMOST_WORDS, {
			jsonSchema: { pattern: '^(?=w)(\\w+\\s?)*$' },
		});
		assert.match(failure.message, /could not be checked in time/);
		events.push('check');
		setTimeout(() => events.push('timer'), 0);
	};
	await Promise.all([check(), check(), check()]);
	assert.ok(events.slice(0, events.lastIndexOf('check')).includes('timer'));
});

test('time in which the process did not run is not held against the work', () => {
	let tries = 0;
	const heldUpOnce = () => {
		if (tries++ === 0) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
		return 'done';
	};
	assert.equal(withinCpuTime(400, heldUpOnce), 'done');
	assert.equal(
		withinCpuTime(20, () => /^(a+)+$/.test(`${'a'.repeat(60)}!`)),
		TIMED_OUT,
	);
});
