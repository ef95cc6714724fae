// Whether cost keeps in step with size, and whether any reply is much dearer than its size.

const assert = require('node:assert/strict');
const { setTimeout: sleep } = require('node:timers/promises');
const { findJson } = require('../../dist/nodes/shared/engine/validation/findJson');
const { validateText } = require('../../dist/nodes/shared/engine/validation/validate');
const { Group } = require('../../dist/nodes/shared/options/field');
const { readRules } = require('../../dist/nodes/shared/settings/rules');
const { execution } = require('./support/execution');
const { asCount, asMs, asRatio } = require('./support/format');
const { NOISE_RATIO, interleave } = require('./support/interleave');
const { startProvider } = require('./support/provider');
const { IS_QUICK, printTable, runSection, target } = require('./support/section');
const { USUAL_CHARS, answerTo } = require('./support/texts');

const USUAL_BATCH = 20;
const COUNTS = IS_QUICK ? { warmUpRounds: 2, rounds: 5 } : { warmUpRounds: 5, rounds: 21 };

const MEGABYTE = 2 ** 20;
const UNBALANCED_PIECES = ['{', '[', '{"a":', '{"a"}', '[{"a":1},'];
const MOST_UNBALANCED_RATIO = 5;

const RECORDS_SCHEMA = JSON.stringify({
	type: 'object',
	required: ['records'],
	properties: {
		records: { type: 'array', items: { type: 'object', required: ['parcel', 'depot'] } },
	},
});

function growingThings(account) {
	const replying = (reply, more) =>
		execution({ accounts: { anthropic: account(reply) }, reply, ...more });
	const text = { usual: USUAL_CHARS, unit: 'characters', scales: [1, 10, 100] };
	const withSchema = { parameters: { validation: { jsonSchema: RECORDS_SCHEMA } } };
	return [
		{ name: 'Prompt', ...text, at: (promptChars) => replying({}, { promptChars }) },
		{ name: 'Reply in prose', ...text, at: (chars) => replying({ chars }) },
		{
			name: 'Reply in JSON, with a schema',
			...text,
			at: (chars) => replying({ shape: 'json', chars }, withSchema),
		},
		{
			name: 'Batch',
			usual: USUAL_BATCH,
			unit: 'items',
			scales: [1, 10],
			at: (itemCount) => replying({}, { itemCount }),
		},
	];
}

async function measureGrowth(account) {
	const timings = await interleave(
		growingThings(account).flatMap(({ name, usual, unit, scales, at }) =>
			scales.map((scale) => {
				const size = usual * scale;
				return { name, scale, size: `${asCount(size)} ${unit}`, ...at(size) };
			}),
		),
		COUNTS,
	);
	printTable(
		`${COUNTS.rounds} executions of each on n8n's engine, calls included. Much of a usual request
		is fixed cost, which keeps a ratio below its scale. A target allows a tenth for noise.`,
		timings.map(({ name, scale, size, medianMs }) => {
			const ratio = medianMs / timings.find((usual) => usual.name === name).medianMs;
			const mostRatio = Math.round(scale * NOISE_RATIO);
			return {
				'What grows': name,
				Size: size,
				Median: asMs(medianMs),
				...(scale > 1 && {
					Ratio: asRatio(ratio),
					...target(`≤ ${mostRatio}×`, ratio <= mostRatio),
				}),
			};
		}),
	);
}

/** Two contenders: the whole execution, and the search alone, which the transfer would hide. */
function rejecting(shape, account) {
	const reply = { shape, chars: MEGABYTE };
	const text = answerTo(0, reply);
	const parameters = { validation: { requireJson: true }, options: { repairAttempts: 0 } };
	return [
		{
			shape,
			...execution({ accounts: { anthropic: account(reply) }, parameters }),
			check: ({ degraded }) =>
				assert.deepEqual(
					degraded[0]?.attempts.map(({ fail_reason }) => fail_reason),
					['invalid_json'],
				),
		},
		{ shape, prepare: () => text, run: findJson, check: (found) => assert.deepEqual(found, []) },
	];
}

async function measureUnbalanced(account) {
	const shapes = ['prose', ...UNBALANCED_PIECES];
	const timings = await interleave(
		shapes.flatMap((shape) => rejecting(shape, account)),
		COUNTS,
	);
	printTable(
		`A reply of one megabyte with no JSON in it, where JSON is required. Medians of ${COUNTS.rounds}.`,
		shapes.map((shape) => {
			const [whole, search] = timings.filter((timing) => timing.shape === shape);
			const ratio = whole.medianMs / timings[0].medianMs;
			const isProse = shape === 'prose';
			return {
				Reply: isProse ? 'Prose' : `\`${shape}\` repeated`,
				'The search for JSON': asMs(search.medianMs),
				'The whole execution': asMs(whole.medianMs),
				...(!isProse && {
					Ratio: asRatio(ratio),
					...target(`≤ ${MOST_UNBALANCED_RATIO}×`, ratio <= MOST_UNBALANCED_RATIO),
				}),
			};
		}),
	);
}

const LONGEST_BLOCK_MS = 1000;
const HUGE = 15 * MEGABYTE;
const filled = (piece, length = HUGE) => piece.repeat(length / Buffer.byteLength(piece));
const numbered = (length, make) => Array.from({ length }, (_, index) => make(index));
const propertiesOf = (count, make) =>
	Object.fromEntries(numbered(count, (n) => [`field${n}`, make(n)]));

/** This input has no target: its time is one call of `JSON.parse`, which cannot be split. */
const PARSE_BOUND = 'An object of a million different keys';

const KEYWORD = { requiredKeywords: 'parcel' };
const ANY_JSON = { requireJson: true };
const ALMOST_WORDS = `"${'word'.repeat(15)}!"`;

// prettier-ignore
/** Each gives the rules, the reply and how many callers send them at once. */
const HARD_INPUTS = {
	'160 KB of combining marks, a keyword': () => [KEYWORD, `a${filled('\u0301\u0316', 160_000)}`],
	'15 MB of tab-separated text, a keyword': () => [KEYWORD, filled('a\t')],
	'15 MB of a keyword inside words': () => [{ requiredKeywords: 'a' }, filled('banana ')],
	'15 MB of JSON escapes, a keyword': () => [{ ...KEYWORD, ...ANY_JSON }, `"${filled('a\\n')}"`],
	'15 MB of small code fences': () => [ANY_JSON, filled('```\n{}\n```\n')],
	'15 MB of small JSON values': () => [ANY_JSON, filled('{"a":1}\n')],
	'15 MB of empty objects in a list': () => [ANY_JSON, `[${filled('{},')}{}]`],
	'15 MB of records in a list': () => [ANY_JSON, `[${filled('{"parcel":4711},')}{}]`],
	[PARSE_BOUND]: () => [ANY_JSON, `{${numbered(1e6, (n) => `"k${n}":1`)}}`],
	'A 14 MB list of keys, as text': () => [{ requiredKeys: filled('a,', 14 * MEGABYTE) }],
	'A 14 MB list of keywords, as an array': () => [{ requiredKeywords: Array(3.5e6).fill('a') }],
	'14 callers, a pattern that backtracks': () => [{ jsonSchema: { pattern: '^([a-zA-Z0-9]+\\s?)*$' } }, ALMOST_WORDS, 14],
	'14 callers, the same with lookahead': () => [{ jsonSchema: { pattern: '^(?=w)([a-zA-Z0-9]+\\s?)*$' } }, ALMOST_WORDS, 14],
	'A schema of 1,600 typed properties': () => [{ jsonSchema: { properties: propertiesOf(1600, () => ({ type: 'string', maxLength: 9 })) } }, '{}'],
	'A schema of 2,400 patterns': () => [{ jsonSchema: { properties: propertiesOf(2400, (n) => ({ pattern: `^a${n}` })) } }, '{}'],
};

/** The longest wait of a timer that is due every millisecond. */
async function longestBlockDuring(work) {
	let longestMs = 0;
	let lastTick = performance.now();
	const timer = setInterval(() => {
		longestMs = Math.max(longestMs, performance.now() - lastTick);
		lastTick = performance.now();
	}, 1);
	const outcome = await work();
	await sleep(5);
	clearInterval(timer);
	return { longestMs, outcome };
}

async function judge(validation, reply) {
	try {
		const rules = readRules(new Group(validation), { version: 1, surface: 'node' });
		return (await validateText(reply, rules)).failure?.reason ?? 'accepted';
	} catch (error) {
		assert.equal(error.name, 'InputError');
		return 'rules refused';
	}
}

async function measureBlocks() {
	const rows = [];
	for (const [name, make] of Object.entries(HARD_INPUTS)) {
		const [validation, reply, callers = 1] = make();
		const { longestMs, outcome } = await longestBlockDuring(() =>
			Promise.all(numbered(callers, () => judge(validation, reply))),
		);
		rows.push({
			Input: name,
			Outcome: outcome[0],
			'Longest block': asMs(longestMs),
			...(name !== PARSE_BOUND &&
				target(`≤ ${asCount(LONGEST_BLOCK_MS)} ms`, longestMs <= LONGEST_BLOCK_MS)),
		});
	}
	printTable(
		'How long the event loop stands still while rules are read and a reply is checked. One run each.',
		rows,
	);
}

runSection('Cost and size', async () => {
	const account = await startProvider();
	await measureGrowth(account);
	await measureUnbalanced(account);
	await measureBlocks();
});
