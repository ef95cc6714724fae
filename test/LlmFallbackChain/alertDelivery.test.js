const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const { createChain } = require('../../dist/nodes/shared/library');
const { bothStores } = require('../support/database');
const { movableClock } = require('../support/movableClock');
const { useReceiver } = require('../support/receiver');
const { inTurn, times, useRig } = require('../support/rig');

const SECRET = 'hush4711';

const rig = useRig();
const receiver = useReceiver();
const webhookUrl = () => `${receiver.url}/hooks/${SECRET}?token=${SECRET}`;
const inSlack = () => rig.practice.slack.messages;
const tries = () => receiver.posts.map(({ body }) => body);

const settings = (options) => ({
	slackAlerts: true,
	options: { alertWebhookUrl: webhookUrl(), failureThreshold: 1000, ...options },
});

function askUnder(fault, options) {
	rig.playAll(fault);
	return rig.ask({ ...settings(options), prompt: `Asked under ${fault}.` });
}

for (const [store, on] of bothStores()) {
	describe(`on ${store}`, () => {
		test('an outage of many requests is posted once to the webhook and once to Slack', async () => {
			rig.playAll('500');
			await times(10, () => rig.ask(on(settings())));
			const [{ id, raised_at, ...alert }, ...others] = tries();
			assert.deepEqual([others, inSlack().length], [[], 1]);
			assert.deepEqual(alert, {
				event: 'degraded',
				text: inSlack()[0].text,
				chain: rig.chain,
				workflow: 'A workflow',
				workflow_id: rig.chain,
				execution_url: `http://n8n.test/workflow/${rig.chain}/executions/42`,
			});
			assert.match(`${id} ${raised_at}`, /^[\da-f-]{36} \d{4}-.*Z$/);
			assert.equal(receiver.posts[0].url, `/hooks/${SECRET}?token=${SECRET}`);
		});
	});
}

test('a failing webhook is tried again after 30 s, by one request, and Slack hears once', async (t) => {
	const wait = movableClock(t);
	receiver.reply = { status: 500 };
	await inTurn(2, () => askUnder('500'));
	assert.equal(tries().length, 1);

	receiver.reply = {};
	wait(31);
	await times(5, () => askUnder('500'));
	wait(100);
	await askUnder('500');
	const [first, second, ...others] = tries();
	assert.deepEqual([second.id, others, inSlack().length], [first.id, [], 1]);
	assert.match(second.text, /is down[^]*This alert is late/);
});

test('a failing Slack is tried again, and the webhook hears once', async (t) => {
	const wait = movableClock(t);
	rig.practice.slack.play('500', 'ok');
	await askUnder('too-long');
	wait(31);
	const item = await askUnder('ok');
	assert.deepEqual([item.alerts, inSlack().length, tries().length], [[], 1, 1]);
});

test('a recovery that was not delivered is sent by a later request, into its thread', async (t) => {
	const wait = movableClock(t);
	rig.practice.slack.play('ok', '429', 'ok');
	await askUnder('500');
	await askUnder('ok');
	wait(31);
	await inTurn(2, () => askUnder('ok'));
	const [down, recovered, ...others] = inSlack();
	assert.deepEqual([recovered.thread_ts, recovered.reply_broadcast, others], [down.ts, true, []]);
	assert.match(recovered.text, /has recovered/);
});

test('news of an outage never arrives after the news of its end', async (t) => {
	const wait = movableClock(t);
	receiver.reply = { status: 500 };
	await askUnder('500');
	receiver.reply = {};
	await askUnder('ok');
	wait(31);
	await askUnder('ok');
	assert.deepEqual(
		tries().map(({ event }) => event),
		['degraded', 'recovered'],
	);
});

test('Retry-After holds back retries and new alerts, and loses neither', async (t) => {
	const wait = movableClock(t);
	receiver.reply = { status: 429, headers: { 'retry-after': 120 } };
	await askUnder('too-long');
	receiver.reply = {};
	wait(60);
	assert.match((await askUnder('500')).warnings.join(), /asked for a pause/);
	assert.equal(tries().length, 1);
	wait(61);
	await askUnder('500');
	assert.equal(
		new Set(
			tries()
				.slice(1)
				.map(({ id }) => id),
		).size,
		2,
	);
});

test("Slack's Retry-After holds back a new alert", async (t) => {
	const wait = movableClock(t);
	rig.practice.slack.play('429', 'ok');
	await askUnder('too-long');
	await askUnder('500');
	assert.equal(inSlack().length, 0);
	wait(31);
	await askUnder('500');
	assert.equal(inSlack().length, 2);
});

test('an alert is given up after ten tries', async (t) => {
	const wait = movableClock(t);
	receiver.reply = { status: 404 };
	await askUnder('too-long');
	await inTurn(12, () => wait(86_400) && askUnder('ok'));
	assert.equal(tries().length, 10);
});

for (const code of [
	'restricted_action_thread_locked',
	'restricted_action_non_threadable_channel',
	'cannot_reply_to_message',
]) {
	test(`after ${code}, a reminder goes to the channel and starts a new thread`, async (t) => {
		const wait = movableClock(t);
		rig.practice.slack.play('ok', code, 'ok');
		await askUnder('500');
		wait(301);
		assert.deepEqual((await askUnder('500')).warnings, []);
		await askUnder('ok');
		assert.deepEqual(
			inSlack().map(({ thread_ts }) => thread_ts),
			[undefined, undefined, inSlack()[1].ts],
		);
	});
}

for (const [what, reply, warning] of [
	['is silent', 'hang', /timed out after 1\.8 s/],
	[
		'quotes its URL',
		{ status: 404, body: { message: `No hook ${SECRET}` } },
		/HTTP 404.*published/,
	],
	['redirects', { status: 307, headers: { location: `/${SECRET}` } }, /Redirects are not followed/],
]) {
	test(`a webhook that ${what} is a warning without the URL, and Slack still hears`, async () => {
		receiver.reply = reply;
		const item = await askUnder('500');
		assert.match(item.warnings.join(), warning);
		assert.deepEqual([tries().length, inSlack().length], [1, 1]);
		const status = await rig.ask({ ...settings(), operation: 'status' });
		assert.ok(!JSON.stringify([item, status, inSlack()]).includes(SECRET));
	});
}

test("the node's error, which an error workflow gets as an item, does not hold the URL", async () => {
	rig.playAll('500');
	const { error } = await rig.run({ ...settings(), host: { wired: ['success'] } });
	assert.equal(error.node.parameters.options.failureThreshold, 1000);
	assert.ok(!JSON.stringify({ ...error }).includes(SECRET));
});

test('a URL that cannot work warns before there is an outage, and is not quoted', async () => {
	const item = await askUnder('ok', { alertWebhookUrl: `ftp://127.0.0.1/${SECRET}` });
	assert.deepEqual(item.warnings, [
		'The Alert Webhook URL is not an http or https address, so no alert is posted to it.',
	]);
});

test('the library posts its alerts too, to a URL as it was pasted', async () => {
	const { apiKey, baseUrl } = rig.practice.openai;
	rig.playAll('401');
	const chain = createChain({
		providers: [{ provider: 'openai', model: rig.model, apiKey, baseUrl }],
		alertWebhookUrl: ` "${webhookUrl()}"\n`,
	});
	const { alerts } = await chain.run({ prompt: 'A question.' });
	const [{ text, chain: name, workflow, execution_url }] = tries();
	assert.deepEqual([text, name, workflow, execution_url], [alerts[0].text, 'default', null, null]);
	assert.match(text, /the program got a degraded result/);
});
