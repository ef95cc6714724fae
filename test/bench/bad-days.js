// What callers wait while the first provider is slow or flaky, and the second is healthy.

const assert = require('node:assert/strict');
const { setTimeout: sleep } = require('node:timers/promises');
const { startN8n } = require('../../scripts/n8n');
const { startPractice } = require('../../scripts/practice');
const { badDay } = require('../../scripts/practice/days');
const { IS_QUICK, printTable, runSection, target } = require('./support/section');
const { publishBuiltIn, publishChain } = require('./support/workflows');

const WARM_UP_REQUESTS = 25;
const REQUESTS = IS_QUICK ? 15 : 90;
const GAP_MS = 1000;
/** Past this node's default timeout of 60 s. */
const PATIENCE_MS = 75_000;
const HEALTHY = { firstTokenMs: 600, writingMs: 2000 };
const MOST_MEAN_DELAY_S = 1.5;

const DAYS = {
	'all-hang': 'Every call hangs',
	'some-hang': 'One call in four hangs',
	'some-stall': 'One call in four stalls halfway',
	'only-keep-alives': 'It sends only keep-alives',
	queue: 'It queues every call for 30 s',
	flaky: 'Every other call fails after 5 s',
	'empty-answers': 'Its answers are empty',
	'short-outage': 'It is down for 10 s',
};

const mean = (numbers) => numbers.reduce((sum, number) => sum + number) / numbers.length;

async function timed({ ask, answerIn }, prompt) {
	const startedAt = performance.now();
	const reply = await ask(prompt, { signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => {});
	const isAnswered =
		reply?.status === 200 && /practice answer.*spent\.$/.test(answerIn(reply.body));
	return { isAnswered, seconds: (performance.now() - startedAt) / 1000 };
}

/** Sends `count` requests at a steady rate, without waiting for one before the next. */
const steadily = (workflow, count, label) =>
	Promise.all(
		Array.from({ length: count }, (_, n) =>
			sleep(n * GAP_MS).then(() => timed(workflow, `${label} ${n}?`)),
		),
	);

/** A workflow with providers of its own, so that days can run side by side. */
async function setUp(n8n, publish) {
	const { anthropic, openai } = await startPractice();
	for (const provider of [anthropic, openai]) provider.play(badDay('healthy', HEALTHY));
	return { anthropic, workflow: await publish(n8n, { anthropic, openai }) };
}

async function play({ anthropic, workflow }, day) {
	const healthy = await steadily(workflow, WARM_UP_REQUESTS, 'Warm-up');
	assert.ok(healthy.every(({ isAnswered }) => isAnswered));
	anthropic.play(badDay(day, HEALTHY));
	const replies = await steadily(workflow, REQUESTS, 'Question');
	return {
		answered: mean(replies.map(({ isAnswered }) => Number(isAnswered))),
		delay:
			mean(replies.map(({ seconds }) => seconds)) -
			(HEALTHY.firstTokenMs + HEALTHY.writingMs) / 1000,
	};
}

const cell = ({ answered, delay }) => `${Math.floor(answered * 100)}%, ${delay.toFixed(1)} s`;

runSection('Bad days in real n8n', async () => {
	const n8n = await startN8n({
		env: { N8N_EXPRESSION_ENGINE: 'legacy', N8N_GRACEFUL_SHUTDOWN_TIMEOUT: '1' },
	});
	const results = [];
	// One side at a time, so that the machine keeps up.
	for (const publish of [publishChain, publishBuiltIn]) {
		const stages = [];
		for (const day in DAYS) stages.push([await setUp(n8n, publish), day]);
		const stagger = (index) => sleep((index * GAP_MS) / stages.length);
		const days = await Promise.all(
			stages.map((stage, index) => stagger(index).then(() => play(...stage))),
		);
		const all = {
			answered: mean(days.map((one) => one.answered)),
			delay: mean(days.map((one) => one.delay)),
		};
		results.push([...days, all]);
	}

	const [ours, builtIn] = results;
	printTable(
		`The share of requests answered, and their mean wait beyond a healthy answer's 2.6 s. After
		${WARM_UP_REQUESTS} healthy requests, Anthropic has the trouble for ${REQUESTS} more, one a second.
		OpenAI is healthy. n8n's side is Basic LLM Chain with "Enable Fallback Model", and neither side
		has an option set. A caller gives up after ${PATIENCE_MS / 1000} s, which counts as its wait.`,
		[...Object.values(DAYS), 'All days'].map((label, index) => {
			const { answered, delay } = ours[index];
			return {
				'The first provider': label,
				'This node': cell(ours[index]),
				"n8n's fallback model": cell(builtIn[index]),
				...(label === 'All days' &&
					target(`100%, ≤ ${MOST_MEAN_DELAY_S} s`, answered === 1 && delay <= MOST_MEAN_DELAY_S)),
			};
		}),
	);
});
