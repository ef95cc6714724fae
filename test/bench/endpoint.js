// What the endpoint costs in real n8n, in time and in memory, beside a workflow that makes one call.

const assert = require('node:assert/strict');
const { setTimeout: sleep } = require('node:timers/promises');
const { startN8n } = require('../../scripts/n8n');
const { startPractice } = require('../../scripts/practice');
const { run } = require('../../scripts/system/processes');
const { waitFor } = require('../../scripts/system/wait');
const { ENGINES, contender } = require('./support/contenders');
const { asRatio, timingCells } = require('./support/format');
const { interleave } = require('./support/interleave');
const { startProvider } = require('./support/provider');
const { IS_QUICK, printTable, runSection, target } = require('./support/section');
const { newQuestion } = require('./support/texts');
const { publishEndpointFor, publishHttpRequest } = require('./support/workflows');

const MOST_RATIO = 0.8;
/** The endpoint's execution runs after its response, and must not be timed as part of the next request. */
const COUNTS = { warmUpRounds: IS_QUICK ? 5 : 30, rounds: IS_QUICK ? 20 : 100, pauseMs: 150 };
const CROWD = IS_QUICK ? 50 : 200;
const BASELINE = 'Webhook and HTTP Request';

async function measureTime(engine, accounts) {
	const n8n = await startN8n({ env: ENGINES[engine].env });
	const { routes } = await publishEndpointFor(n8n, accounts);
	const timings = await interleave(
		[
			contender(BASELINE, await publishHttpRequest(n8n, accounts)),
			...Object.entries(routes).map(([path, route]) => contender(`/v1/${path}`, route)),
		],
		COUNTS,
	);
	await n8n.stop();
	return timings.map(({ name, ...timing }) => {
		const ratio = timing.medianMs / timings[0].medianMs;
		return {
			Expressions: engine,
			Route: name,
			...timingCells(timing),
			Ratio: asRatio(ratio),
			...(name !== BASELINE && target(`≤ ${MOST_RATIO}×`, ratio <= MOST_RATIO)),
		};
	});
}

const residentMb = async (pid) => Number(await run('ps', ['-o', 'rss=', '-p', `${pid}`])) / 1024;

/** A new n8n each time, since a process seldom gives back memory that it has once needed. */
async function measureMemory(publish, practice) {
	const n8n = await startN8n();
	const { ask } = await publish(n8n, { anthropic: practice.anthropic });
	const askOnce = async () => assert.equal((await ask(newQuestion().prompt)).status, 200);
	for (let round = 0; round < COUNTS.warmUpRounds; round++) await askOnce();

	const hold = Promise.withResolvers();
	practice.reset();
	practice.anthropic.play(() => hold.promise);
	const atRest = await residentMb(n8n.pid);
	const samples = [];
	const sample = async () => samples.push(await residentMb(n8n.pid));
	const sampler = setInterval(sample, 200);

	const crowd = Promise.all(Array.from({ length: CROWD }, askOnce));
	const isHeld = () => practice.anthropic.calls.length >= CROWD;
	await waitFor('the calls', isHeld, { timeoutMs: 240_000 });
	await sleep(1000);
	const inFlight = await residentMb(n8n.pid);
	hold.resolve('ok');
	await crowd;
	await waitFor(
		'the executions',
		async () => (await endedCount(n8n)) >= CROWD + COUNTS.warmUpRounds,
	);

	clearInterval(sampler);
	await n8n.stop();
	const each = (mb) => (mb - atRest) / CROWD;
	return { atRest, inFlight: each(inFlight), peak: each(Math.max(inFlight, ...samples)) };
}

async function endedCount(n8n) {
	const filter = encodeURIComponent(JSON.stringify({ status: ['success'] }));
	return (await n8n.rest('GET', `/executions?filter=${filter}`)).count;
}

async function memoryRows() {
	const practice = await startPractice();
	const baseline = await measureMemory(publishHttpRequest, practice);
	const endpoint = await measureMemory(publishEndpointFor, practice);
	await practice.close();
	const cells = ({ atRest, inFlight, peak }) => ({
		'n8n at rest': `${atRest.toFixed()} MB`,
		'Each request, in flight': `${inFlight.toFixed(1)} MB`,
		'At the peak': `${peak.toFixed(1)} MB`,
	});
	const holds = endpoint.inFlight <= baseline.inFlight;
	return [
		{ Workflow: BASELINE, ...cells(baseline) },
		{ Workflow: 'The endpoint', ...cells(endpoint), ...target('No more in flight', holds) },
	];
}

runSection('The endpoint in real n8n', async () => {
	const account = (await startProvider())();
	const accounts = { anthropic: account, openai: account, gemini: account };
	const rows = [];
	for (const engine of Object.keys(ENGINES)) rows.push(...(await measureTime(engine, accounts)));
	printTable(
		`${COUNTS.rounds} requests to each, one at a time and ${COUNTS.pauseMs} ms apart, after
		${COUNTS.warmUpRounds} to warm up. Prompt and answer are 2 KB, and the first provider answers at once.`,
		rows,
	);
	printTable(
		`${CROWD} requests at once, which the provider holds until all have come. The figures are the
		growth of n8n's resident memory, divided by that number. The peak is taken until the last
		execution has ended.`,
		await memoryRows(),
	);
});
