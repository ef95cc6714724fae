// The lead triage sample, as it is shipped.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { startN8n } = require('../../scripts/n8n');
const { createPracticeCredentials } = require('../../scripts/n8n/sample');
const SAMPLE = require('../../workflows/lead-triage.json');
const { useStage } = require('./support/stage');

const PROVIDERS = ['anthropic', 'openai', 'openai2'];
const KEY = { name: 'x-webhook-key', value: 'practice-webhook-key' };

const stage = useStage(async ({ practice }) => {
	const n8n = await startN8n();
	const credentials = await createPracticeCredentials(n8n, practice, { providers: PROVIDERS });
	const key = await n8n.createCredential('httpHeaderAuth', KEY);
	return { sample: await n8n.publish(SAMPLE, [key, ...Object.values(credentials)]) };
});

const submit = (lead) => stage.sample.call(lead, { headers: { [KEY.name]: KEY.value } });
const assessment = (budget, authority, need, timing) => ({
	budget,
	authority,
	need,
	timing,
	summary: 'They want 40 seats.',
});
const answer = (json) => ({ text: JSON.stringify(json) });

/** Unlike an outage, an empty reply opens no circuit for the next test to trip on. */
function silenceProviders() {
	for (const name of PROVIDERS) stage.practice[name].play('empty');
}

/** A disabled node passes on what it is given. */
async function assertAlertReachesBothChats(event) {
	const { runData } = await stage.sample.lastExecution();
	for (const chat of ['Slack', 'Telegram']) {
		const [alert, ...others] = runData[chat][0].data.main[0].map(({ json }) => json);
		assert.deepEqual([alert.event, others], [event, []]);
		assert.match(alert.text, /LLM chain "lead-triage"/);
		assert.doesNotMatch(alert.text, /[<>&]/, "Telegram's HTML mode would refuse it");
	}
}

test('a lead without the webhook key is turned away before any call', async () => {
	const { status } = await stage.sample.call({ message: 'Hello' });

	assert.equal(status, 403);
	assert.deepEqual(stage.practice.anthropic.calls, []);
});

for (const [what, status, body, headers] of [
	['an empty body', 400, ''],
	['an empty object', 400, {}],
	['a body that n8n does not parse', 400, { a: 1 }, { 'content-type': 'application/ld+json' }],
	['a form', 400, 'message=Hello', { 'content-type': 'application/x-www-form-urlencoded' }],
	['a body of 9 MB', 413, { message: 'x'.repeat(9_000_000) }],
]) {
	test(`${what} gets a ${status} that says why, before any call`, async () => {
		const reply = await stage.sample.call(body, { headers: { [KEY.name]: KEY.value, ...headers } });

		assert.equal(reply.status, status);
		assert.match(reply.body.error, status === 413 ? /limit/ : /application\/json/);
		assert.deepEqual(stage.practice.anthropic.calls, []);
	});
}

const queued = async (queue) =>
	(await stage.sample.lastExecution()).runData[queue][0].data.main[0][0].json;

for (const [queue, score, points] of [
	['hot', 70, assessment(25, 20, 15, 10)],
	['warm', 69, assessment(25, 20, 15, 9)],
	['warm', 40, assessment(10, 10, 10, 10)],
	['cold', 39, assessment(10, 10, 10, 9)],
]) {
	test(`a lead that scores ${score} is ${queue}`, async () => {
		const { anthropic } = stage.practice;
		anthropic.play(answer(points));

		const { body } = await submit({ message: 'We need 40 seats.' });

		assert.deepEqual(body, {
			queue,
			score,
			assessment: points,
			scored_by: 'anthropic',
			stale: false,
		});
		assert.match(JSON.stringify(anthropic.calls[0].body.messages), /We need 40 seats/);
		const { lead } = await queued(queue[0].toUpperCase() + queue.slice(1));
		assert.deepEqual(lead, { message: 'We need 40 seats.' });
	});
}

test('DeepSeek scores the lead when Claude is down and GPT breaks the schema', async () => {
	const { anthropic, openai, openai2 } = stage.practice;
	anthropic.play('529');
	openai.play(answer(assessment(100, 0, 0, 0)));
	openai2.play(answer(assessment(20, 20, 20, 20)));

	const { body } = await submit({ message: 'We buy next week.' });

	assert.deepEqual([body.scored_by, body.queue], ['deepseek', 'hot']);
	assert.equal((await stage.sample.lastExecution()).runData.Slack, undefined);
});

test('when nobody answers, a lead that was scored before keeps its score, and it alerts', async () => {
	const lead = { message: 'As I wrote yesterday, we need 40 seats.' };
	stage.practice.anthropic.play(answer(assessment(20, 20, 20, 20)));
	const first = await submit(lead);
	silenceProviders();

	const { body } = await submit(lead);

	assert.deepEqual(body, { ...first.body, queue: 'hot', stale: true });
	await assertAlertReachesBothChats('stale');
});

test('when nobody answers, a new lead goes to a person, and it alerts', async () => {
	silenceProviders();

	const { status, body } = await submit({ message: 'We have never written before.' });

	assert.deepEqual([status, body], [200, { queue: 'review' }]);
	assert.match((await queued('Review by hand')).lead.message, /never written/);
	await assertAlertReachesBothChats('degraded');
});
