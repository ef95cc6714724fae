// What the library adds to a bare call.

const assert = require('node:assert/strict');
const { createChain } = require('../..');
const { VERSIONS, createAiRetry } = require('./support/ai-retry');
const { asCount, asMs, timingCells } = require('./support/format');
const { interleave } = require('./support/interleave');
const { MODEL, bareHttpCall, bareRequest, startProvider } = require('./support/provider');
const { IS_QUICK, printTable, runSection, target } = require('./support/section');
const { answerTo, newQuestion } = require('./support/texts');

const COUNTS = IS_QUICK ? { warmUpRounds: 200, rounds: 300 } : { warmUpRounds: 1500, rounds: 3000 };
const MOST_ADDED_MS = 0.2;

const contender = (name, ask) => ({
	name,
	prepare: newQuestion,
	run: ({ prompt }) => ask(prompt),
	check: (answer, { ticket }) => assert.equal(answer, answerTo(ticket)),
});

const answerIn = (body) => body.choices[0].message.content;

runSection('The library', async () => {
	const account = (await startProvider())();
	const providers = ['first', 'second', 'third'].map((place) => ({
		provider: 'openai',
		model: `${MODEL}-${place}`,
		...account,
	}));
	const chain = createChain({ providers: providers.map((row) => ({ ...row, stream: false })) });
	const streaming = createChain({ providers });

	const [byHttp, byFetch, ours, oursStreamed, aiRetry] = await interleave(
		[
			contender('Bare node:http', async (prompt) =>
				answerIn((await bareHttpCall(account, prompt)).body),
			),
			contender('Bare fetch', async (prompt) =>
				answerIn(await (await fetch(...bareRequest(account, prompt))).json()),
			),
			contender('chain.run, a whole reply', async (prompt) => (await chain.run({ prompt })).output),
			contender(
				'chain.run, in 40 events',
				async (prompt) => (await streaming.run({ prompt })).output,
			),
			contender(
				`ai-retry ${VERSIONS['ai-retry']}, AI SDK ${VERSIONS.ai}`,
				await createAiRetry(providers),
			),
		],
		COUNTS,
	);

	const addedMs = (timing, bare) => timing.medianMs - bare.medianMs;
	const row = (timing, more) => ({ Call: timing.name, ...timingCells(timing), ...more });
	const overheads = (timing, ownClient) => ({
		'Over fetch': asMs(addedMs(timing, byFetch)),
		'Over its own client': asMs(addedMs(timing, ownClient)),
	});
	printTable(
		`${asCount(COUNTS.rounds)} calls of each, one at a time on kept-alive connections, with a 2 KB
		prompt and answer. Both routers have three models, and the first answers. The library's own
		client is node:http, which is cheaper than the fetch that ai-retry uses.`,
		[
			row(byHttp),
			row(byFetch),
			row(ours, {
				...overheads(ours, byHttp),
				...target(`≤ ${MOST_ADDED_MS} ms over fetch`, addedMs(ours, byFetch) <= MOST_ADDED_MS),
			}),
			row(oursStreamed, overheads(oursStreamed, byHttp)),
			row(aiRetry, {
				...overheads(aiRetry, byFetch),
				...target('the library is ahead', ours.medianMs < aiRetry.medianMs),
			}),
		],
	);
});
