// What the library adds to a bare call.

const assert = require('node:assert/strict');
const { createChain } = require('../..');
const { newAgentRequest } = require('./support/agentRequest');
const { VERSIONS, createAiRetry } = require('./support/ai-retry');
const { asCount, asMs, asRatio, timingCells } = require('./support/format');
const { interleave } = require('./support/interleave');
const {
	MODEL,
	bareHttpCall,
	bareHttpStream,
	bareRequest,
	startProvider,
} = require('./support/provider');
const { IS_QUICK, printTable, runSection, target } = require('./support/section');
const { answerTo, newQuestion } = require('./support/texts');

const COUNTS = IS_QUICK ? { warmUpRounds: 200, rounds: 300 } : { warmUpRounds: 1500, rounds: 3000 };
const MOST_ADDED_MS = 0.2;
const AGENT = { tokens: 30_000, turns: 40 };
const MOST_AGENT_RATIO = 1.5;

const contender = (name, ask) => ({
	name,
	prepare: newQuestion,
	run: ({ prompt }) => ask(prompt),
	check: (answer, { ticket }) => assert.equal(answer, answerTo(ticket)),
});

const answerIn = (body) => body.choices[0].message.content;

async function measureShortPrompts(account, providers) {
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
}

async function measureAgentRequests(account, providers) {
	const chain = createChain({ providers });
	const asAgent = (name, ask) => ({
		...contender(name, ask),
		prepare: () => newAgentRequest(AGENT),
		run: ({ request }) => ask(request),
	});
	const [bare, ours] = await interleave(
		[
			asAgent('Bare node:http', (request) => bareHttpStream(account, request)),
			asAgent('chain.run', async (request) => (await chain.run(request)).output),
		],
		COUNTS,
	);

	const ratio = ours.medianMs / bare.medianMs;
	printTable(
		`${asCount(COUNTS.rounds)} calls of each with an agent's request: ${asCount(AGENT.tokens)} tokens
		in ${AGENT.turns} turns, ten tools, and a reply in 40 events. Each request is a new object.`,
		[
			{ Call: bare.name, ...timingCells(bare) },
			{
				Call: ours.name,
				...timingCells(ours),
				Ratio: asRatio(ratio),
				...target(`≤ ${MOST_AGENT_RATIO}×`, ratio <= MOST_AGENT_RATIO),
			},
		],
	);
}

runSection('The library', async () => {
	const account = (await startProvider())();
	const providers = ['first', 'second', 'third'].map((place) => ({
		provider: 'openai',
		model: `${MODEL}-${place}`,
		...account,
	}));
	await measureShortPrompts(account, providers);
	await measureAgentRequests(account, providers);
});
