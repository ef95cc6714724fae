// What a stream costs, how soon its first words reach a person, and how many can run at once.

const assert = require('node:assert/strict');
const OpenAI = require('openai');
const { createChain } = require('../..');
const { startN8n } = require('../../scripts/n8n');
const { startPractice } = require('../../scripts/practice');
const { asCount, asMs, asRatio, timingCells } = require('./support/format');
const { NOISE_RATIO, interleave } = require('./support/interleave');
const { MODEL, startProvider } = require('./support/provider');
const { IS_QUICK, printTable, runSection, target } = require('./support/section');
const { answerTo, newQuestion, ticketIn } = require('./support/texts');
const { publishEndpointFor, publishStreamingAgent } = require('./support/workflows');

const ROUNDS = IS_QUICK ? 5 : 21;
const EVENTS = 10_000;
const CHARS_AN_EVENT = 5;
const MOST_LATER_MS = 150;
const STREAMS = IS_QUICK ? 20 : 200;

const cpuNow = () => (process.cpuUsage().user + process.cpuUsage().system) / 1000;

function readers(account, events) {
	const reply = { events, chars: events * CHARS_AN_EVENT };
	const { baseUrl, apiKey } = account(reply);
	const chain = createChain({
		providers: [{ provider: 'openai', model: MODEL, baseUrl, apiKey }],
	});
	const client = new OpenAI({ baseURL: baseUrl, apiKey });
	const reader = (name, read) => ({
		name,
		events,
		prepare: newQuestion,
		run: ({ prompt }) => read(prompt),
		check: (text, { ticket }) => assert.ok(text === answerTo(ticket, reply)),
	});
	return [
		reader('chain.stream', async (prompt) =>
			(await Array.fromAsync(chain.stream({ prompt }))).join(''),
		),
		reader("OpenAI's client", async (content) => {
			const request = { model: MODEL, messages: [{ role: 'user', content }], stream: true };
			const chunks = await Array.fromAsync(await client.chat.completions.create(request));
			return chunks.map(({ choices }) => choices[0]?.delta.content ?? '').join('');
		}),
	];
}

async function measureCpu() {
	const account = await startProvider();
	const contenders = [EVENTS, EVENTS * 10].flatMap((events) => readers(account, events));
	const [ours, theirs, oursLong, theirsLong] = await interleave(contenders, {
		warmUpRounds: 2,
		rounds: Math.ceil(ROUNDS / 2),
		now: cpuNow,
	});
	const row = ({ name, events, medianMs }, more) => ({
		Reader: name,
		Events: asCount(events),
		CPU: asMs(medianMs),
		...more,
	});
	const growth = oursLong.medianMs / ours.medianMs;
	printTable(
		`The CPU time to read one Chat Completions stream to its end, piece by piece. Medians of ${Math.ceil(ROUNDS / 2)}.`,
		[
			row(ours, target("no more than OpenAI's client", ours.medianMs <= theirs.medianMs)),
			row(theirs),
			row(oursLong, target(`linear: ${asRatio(growth)} ≤ 11×`, growth <= 10 * NOISE_RATIO)),
			row(theirsLong),
		],
	);
}

async function measureFirstText(n8n) {
	const { openai } = await startPractice();
	openai.play({ text: answerTo(0, { chars: 400 }), delayMs: 300, writingMs: 1000, chunks: 80 });
	const contenders = [];
	for (const [name, model] of [
		["n8n's OpenAI Chat Model", 'own'],
		['This chat model', 'native'],
		["This chat model, with n8n's as a connected row", 'connected'],
	]) {
		const firstText = await publishStreamingAgent(n8n, openai, model);
		let rest;
		contenders.push({
			name,
			prepare: () => {},
			run: async () => ({ rest } = await firstText()),
			check: async () => assert.equal(await rest, answerTo(0, { chars: 400 })),
		});
	}
	const timings = await interleave(contenders, { warmUpRounds: 2, rounds: ROUNDS });
	printTable(
		`From the request to the first text, under an AI Agent behind a streaming webhook. The provider
		begins after 300 ms, and writes for a second. ${ROUNDS} requests each.`,
		timings.map((timing, index) => ({
			Model: timing.name,
			...timingCells(timing),
			...(index > 0 &&
				target(
					`≤ ${MOST_LATER_MS} ms later`,
					timing.medianMs - timings[0].medianMs <= MOST_LATER_MS,
				)),
		})),
	);
}

async function measureCrowd(n8n) {
	const practice = await startPractice();
	const { anthropic } = practice;
	const { baseUrl: baseURL, apiKey } = await publishEndpointFor(n8n, { anthropic });
	const client = new OpenAI({ baseURL, apiKey, maxRetries: 0 });
	anthropic.play(({ body }) => ({
		text: answerTo(ticketIn(JSON.stringify(body))),
		writingMs: 20_000,
		chunks: 100,
	}));

	const questions = Array.from({ length: STREAMS }, () => newQuestion());
	const results = await Promise.all(
		questions.map(async ({ prompt: content, ticket }) => {
			const stream = client.chat.completions.stream({
				model: 'chain',
				messages: [{ role: 'user', content }],
			});
			return (await stream.finalContent()) === answerTo(ticket);
		}),
	);
	const whole = results.filter(Boolean).length;
	printTable(
		`Streams through the endpoint, each of 100 pieces over 20 s, read by OpenAI's client.`,
		[
			{
				Streams: STREAMS,
				'Most at once': practice.maxInFlight,
				Whole: whole,
				...target('all at once, all whole', whole === STREAMS && practice.maxInFlight === STREAMS),
			},
		],
	);
}

runSection('Streams', async () => {
	await measureCpu();
	const n8n = await startN8n();
	await measureFirstText(n8n);
	await measureCrowd(n8n);
});
