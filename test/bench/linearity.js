// Whether cost keeps in step with size, and whether any reply is much dearer than its size.

const assert = require('node:assert/strict');
const { findJson } = require('../../dist/nodes/shared/validation/findJson');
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

runSection('Cost and size', async () => {
	const account = await startProvider();
	await measureGrowth(account);
	await measureUnbalanced(account);
});
