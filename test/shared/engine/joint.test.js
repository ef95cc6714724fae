// Going on after a cut: whatever the next row does, the reader gets the exact text or none of it.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { LiveOutput } = require('../../../dist/nodes/shared/engine/streaming/liveOutput');
const { anchorIn } = require('../../../scripts/practice/goOn');
const { fc, holds } = require('../../support/property');
const { read } = require('../validation/judge');

const { rules } = read({ refusalKeywords: '' });
const PROMPT = { system: '', tools: [], messages: [] };

const TEXTS = {
	table:
		`| Berth | Mon | Tue | Wed |\n|---|---|---|---|\n${'| **North** | 0 | 0 | 0 |\n| South | | | 1250 |\n'.repeat(3)}`.trim(),
	code: 'Try this:\n\n```py\ndef grid(rows):\n    for row in rows:\n        if row:\n            print(row, ...)\n            print(row, ...)\n    return [[0, 0], [0, 0]]\n```\n\nThen run it.',
	numbers: `Readings: 1250, 12 50, 1000000, ${'0, '.repeat(60)}0.0001, 11111111`,
	verse: `${'Haul the line and bring her home,\nHaul the line and bring her home,\nhome, home, home...\n\n'.repeat(3)}Home.`,
	CJK: `港口的潮汐表如下：${'涨潮，涨潮，落潮。𠮷野家の前で待つ🙂🙂。'.repeat(5)}谢谢。`,
};

const isInCode = (text) => text.split('\n```').length % 2 === 0;

/** Each gets what was shown, the anchor, and the true rest. These must be joined. */
const OBEDIENT = {
	'obeys exactly': ({ anchor, rest }) => anchor + rest,
	'leads with dots': ({ anchor, rest }) => `...${anchor}${rest}`,
	'leads with an ellipsis': ({ anchor, rest }) => `… ${anchor}${rest}`,
	'reopens the code fence': ({ shown, anchor, rest }) =>
		`${isInCode(shown) ? '```py\n' : ''}${anchor}${rest}`,
	'repeats without bold': ({ anchor, rest }) => anchor.replace(/\*\*(\w+)\*\*/g, '$1') + rest,
};

/** These may be turned down, and must never be joined wrongly. */
const CARELESS = {
	'starts again': ({ shown, rest }) => shown + rest,
	'repeats nothing': ({ rest }) => rest,
	'repeats nothing, after dots': ({ rest }) => `...${rest}`,
	'repeats five words': ({ shown, rest }) =>
		shown
			.match(/\S+\s*/g)
			.slice(-5)
			.join('') + rest,
	'repeats the last line': ({ shown, rest }) => shown.split('\n').at(-1) + rest,
	'drops every bold mark': ({ anchor, rest }) => anchor.replaceAll('**', '') + rest,
	'squeezes spaces': ({ anchor, rest }) => anchor.replace(/\s+/g, ' ') + rest,
	'quotes the anchor': ({ anchor, rest }) => `"${anchor}"${rest}`,
	'fences its reply': ({ shown, anchor, rest }) =>
		isInCode(shown.slice(0, -anchor.length)) || isInCode(shown)
			? ''
			: `\`\`\`\n${anchor}${rest}\n\`\`\``,
	'remarks first': ({ anchor, rest }) => `Sure, here is the rest:\n${anchor}${rest}`,
};

/** What the reader has seen in the end, and whether the second row counts as having answered. */
function cutAndGoOn(text, at, row, pieceLength) {
	let seen = '';
	const output = new LiveOutput(rules, (piece) => (seen += piece));
	output.begin(PROMPT);
	// A model's stream holds back spaces until a word follows them.
	const shown = [...text].slice(0, at).join('').trimEnd();
	output.push(shown);

	const anchor = anchorIn(output.begin(PROMPT));
	assert.ok(anchor.isWellFormed());
	const written = row({ shown, anchor, rest: text.slice(shown.length) }).trim();
	for (const piece of written.match(new RegExp(`[^]{1,${pieceLength}}`, 'gu')) ?? [])
		output.push(piece);
	const reply = output.complete({ text: written, toolCalls: [] });
	if (!reply.reason) output.finish(reply.text);
	return { shown, seen, isJoined: !reply.reason };
}

function assertExact(text, at, name, pieceLength) {
	const { shown, seen, isJoined } = cutAndGoOn(
		text,
		at,
		OBEDIENT[name] ?? CARELESS[name],
		pieceLength,
	);
	const where = `a row that ${name}, after ${JSON.stringify(shown.slice(-30))}`;
	assert.ok(isJoined || name in CARELESS, where);
	assert.equal(seen, isJoined ? text : shown, where);
}

const ROWS = Object.keys({ ...OBEDIENT, ...CARELESS });

for (const [kind, text] of Object.entries(TEXTS)) {
	test(`${kind}, cut at every point, is joined exactly or not at all`, () => {
		for (let at = 1; at < [...text].length; at++) {
			for (const name of ROWS) assertExact(text, at, name, 1 + (at % 7));
		}
	});
}

test('so is any text that repeats itself, in pieces of any size', () => {
	const unit = fc.constantFrom('0', '0, ', '| ', 'la ', '\n', '  ', '**a** ', '...', '潮', '🙂');
	const run = fc.tuple(unit, fc.integer({ min: 1, max: 60 })).map(([one, n]) => one.repeat(n));
	const text = fc.array(run, { maxLength: 6 }).map((runs) => `Here: ${runs.join('')} End.`);
	const pieceLength = fc.integer({ min: 1, max: 200 });
	holds(text, fc.nat(), fc.constantFrom(...ROWS), pieceLength, (whole, cut, name, length) => {
		assertExact(whole, 1 + (cut % ([...whole].length - 1)), name, length);
	});
});
