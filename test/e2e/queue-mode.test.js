// The sample in n8n's queue mode: a main process, two workers, Redis and one Postgres.

const assert = require('node:assert/strict');
const { randomUUID } = require('node:crypto');
const { test } = require('node:test');
const { startQueueMode } = require('../../scripts/n8n/queue-mode');
const { createPracticeCredentials, publishSample } = require('../../scripts/n8n/sample');
const { waitFor } = require('../../scripts/system/wait');
const { testStopping } = require('./endpoint/stopping');
const { testOtherSurfaces } = require('./queue-mode/otherSurfaces');
const REQUEST = require('./support/request.json');
const { useStage } = require('./support/stage');

const WORKERS = ['a', 'b'];
/** More than one worker takes at once. */
const CROWD = 50;
const COOLDOWN_SECONDS = 2;

const stage = useStage(async ({ practice, postgres }) => {
	const n8n = await startQueueMode({ postgres });
	const workers = {};
	for (const name of WORKERS) workers[name] = await n8n.startWorker(name);
	return {
		n8n,
		workers,
		credentials: await createPracticeCredentials(n8n, practice, { postgres }),
	};
});

/** A chain of its own, whose replies name the worker that ran it. */
function publishChain(options, firstRowOptions = {}) {
	return publishSample(stage.n8n, stage.credentials, ({ webhook, chain, respond }) => {
		webhook.path = randomUUID();
		chain.providers.values[0].options = firstRowOptions;
		Object.assign(chain.options, { chainName: webhook.path, retryBackoffMs: '' }, options);
		respond.options.responseHeaders = {
			entries: [{ name: 'x-worker', value: '={{ $env.WORKER_NAME }}' }],
		};
	});
}

const workerOf = (reply) => reply.headers.get('x-worker');
const isBusy = ({ output }) =>
	output.lastIndexOf('started execution') > output.lastIndexOf('finished execution');
const distinct = (values) => [...new Set(values)].sort();
const askAsCrowd = (sample) =>
	Promise.all(Array.from({ length: CROWD }, () => sample.ask(REQUEST)));

/** A step that waits for a condition first, which keeps the calling worker busy until then. */
const holdUntil = (condition, step) => () => waitFor('the other calls', condition).then(() => step);

/** Opens Anthropic's circuit with one failure, and waits out the cooldown. */
async function publishChainDueForProbe(options) {
	const sample = await publishChain({
		failureThreshold: 1,
		cooldownSeconds: COOLDOWN_SECONDS,
		...options,
	});
	stage.practice.anthropic.play('500');
	assert.equal((await sample.ask(REQUEST)).body.final_provider, 'openai');
	const cooldownEnd = Date.now() + COOLDOWN_SECONDS * 1000;
	await waitFor('the cooldown to end', () => Date.now() > cooldownEnd);
	stage.practice.reset();
	return sample;
}

async function replaceWorkers() {
	await Promise.all(WORKERS.map((name) => stage.workers[name].stop()));
	await Promise.all(
		WORKERS.map(async (name) => (stage.workers[name] = await stage.n8n.startWorker(name))),
	);
}

test('50 requests as a cooldown ends make one probe, and all are answered', async () => {
	const { anthropic, openai } = stage.practice;
	const sample = await publishChainDueForProbe({ timeoutSeconds: 120, totalTimeoutSeconds: 180 });
	// Nothing is answered until every request has chosen a row, so all of them meet the same probe.
	const allHaveChosen = () => anthropic.calls.length + openai.calls.length >= CROWD;
	anthropic.play(holdUntil(allHaveChosen, '500'));
	openai.play(holdUntil(allHaveChosen, 'ok'));

	const replies = await askAsCrowd(sample);

	assert.equal(anthropic.calls.length, 1);
	assert.deepEqual(distinct(replies.map(({ body }) => body.final_provider)), ['openai']);
	assert.deepEqual(distinct(replies.map(workerOf)), WORKERS);
});

test('an outage that both workers meet is one incident', async () => {
	const { anthropic, slack } = stage.practice;
	const sample = await publishChain({ timeoutSeconds: 120, totalTimeoutSeconds: 180 });
	stage.breakAllProviders();
	anthropic.play(holdUntil(() => anthropic.calls.length >= CROWD, '500'));

	const replies = await askAsCrowd(sample);

	assert.deepEqual(distinct(replies.map(({ status }) => status)), [503]);
	assert.deepEqual(distinct(replies.map(workerOf)), WORKERS);
	assert.equal(slack.messages.length, 1, JSON.stringify(slack.messages));

	for (const name of ['anthropic', 'openai', 'gemini']) stage.practice[name].play();
	await waitFor('an answer', async () => (await sample.ask(REQUEST)).status === 200);
	await askAsCrowd(sample);
	const [begun, recovered, ...more] = slack.messages;
	assert.deepEqual([recovered.thread_ts, more], [begun.ts, []]);
	assert.match(recovered.text, /has recovered.*hit 5\d requests/s);
});

test("a row's requests per minute hold across both workers", async () => {
	const { anthropic, openai } = stage.practice;
	const sample = await publishChain({}, { requestsPerMinute: 10 });
	const allHaveChosen = () => anthropic.calls.length + openai.calls.length >= CROWD;
	for (const provider of [anthropic, openai]) provider.play(holdUntil(allHaveChosen, 'ok'));

	const replies = await askAsCrowd(sample);

	assert.deepEqual([anthropic.calls.length, openai.calls.length], [10, CROWD - 10]);
	assert.deepEqual(distinct(replies.map(workerOf)), WORKERS);
});

test('of a crowd that both workers answer, one request is rehearsed on each backup', async () => {
	const { anthropic, openai, gemini, slack } = stage.practice;
	const sample = await publishChain({
		rehearseEveryHours: 24,
		alertOn: ['needs_action'],
		timeoutSeconds: 120,
		totalTimeoutSeconds: 180,
	});
	// All are answered at the same moment, so both workers find the rehearsal due.
	anthropic.play(holdUntil(() => anthropic.calls.length >= CROWD, 'ok'));
	gemini.play('401');

	const replies = await askAsCrowd(sample);
	await waitFor('the alert', () => slack.messages.length > 0);

	assert.deepEqual(distinct(replies.map(workerOf)), WORKERS);
	assert.deepEqual(distinct(replies.map(({ body }) => body.final_provider)), ['anthropic']);
	assert.deepEqual([openai.calls.length, gemini.calls.length, slack.messages.length], [1, 1, 1]);
	assert.match(slack.messages[0].text, /gemini .* needs action.*failed a rehearsal/s);
});

testOtherSurfaces(stage);

test("one worker's answer is served stale by the other, and after a restart", async () => {
	const sample = await publishChain();
	const fresh = await sample.ask(REQUEST);
	const assertStale = ({ body }) =>
		assert.deepEqual([body.status, body.output], ['stale', fresh.body.output]);
	stage.breakAllProviders();

	await stage.workers[workerOf(fresh)].stop();
	const fromOther = await sample.ask(REQUEST);
	assertStale(fromOther);
	assert.deepEqual(distinct([fresh, fromOther].map(workerOf)), WORKERS);

	await replaceWorkers();
	assertStale(await sample.ask(REQUEST));
});

test('a worker killed in the middle of its probe blocks nothing once the lease expires', async () => {
	const { anthropic } = stage.practice;
	const sample = await publishChainDueForProbe({ timeoutSeconds: 15, totalTimeoutSeconds: 25 });
	anthropic.play('hang', 'ok');
	const caller = new AbortController();
	const lostRequest = sample.ask(REQUEST, { signal: caller.signal });
	await waitFor('the probe', () => anthropic.calls.length === 1);
	const prober = await waitFor('a busy worker', () => Object.values(stage.workers).find(isBusy));

	await prober.kill();
	caller.abort();
	await assert.rejects(lostRequest, { name: 'AbortError' });

	const whoAnswers = async () => (await sample.ask(REQUEST)).body.final_provider;
	assert.equal(await whoAnswers(), 'openai', 'the lease of the dead worker should still hold');
	await waitFor('the lease to expire', async () => (await whoAnswers()) === 'anthropic', {
		timeoutMs: 120_000,
		intervalMs: 1000,
	});
	assert.equal(anthropic.calls.length, 2);

	// n8n would wait for the dead worker's execution when it is told to stop.
	const filter = encodeURIComponent(JSON.stringify({ status: ['running'] }));
	const { results } = await stage.n8n.rest('GET', `/executions?filter=${filter}`);
	for (const { id } of results) await stage.n8n.rest('POST', `/executions/${id}/stop`);
});

testStopping(stage);
