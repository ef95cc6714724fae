// The shipped sample, in real n8n, with the packed tarball and a real Postgres.

const assert = require('node:assert/strict');
const { randomUUID } = require('node:crypto');
const { test } = require('node:test');
const { startN8n } = require('../../scripts/n8n');
const { createPracticeCredentials, publishSample } = require('../../scripts/n8n/sample');
const { query } = require('../../scripts/services/postgres');
const REQUEST = require('./support/request.json');
const { useStage } = require('./support/stage');

const FAILURE_THRESHOLD = 3;

const stage = useStage(async ({ practice, postgres }) => {
	const n8n = await startN8n();
	const credentials = await createPracticeCredentials(n8n, practice, { postgres });
	return { n8n, credentials, shipped: await publishSample(n8n, credentials) };
});

/** The sample under a path and a chain name of its own, so that it shares no circuit, answer or alert. */
function publishCopy(credentials = stage.credentials) {
	return publishSample(stage.n8n, credentials, ({ webhook, chain }) => {
		webhook.path = chain.options.chainName = randomUUID();
	});
}

async function publishWithWrongAnthropicKey() {
	const { n8n, practice, credentials } = stage;
	const data = { apiKey: 'practice-wrong-key-0000', baseUrl: practice.anthropic.baseUrl };
	const anthropic = await n8n.createCredential(credentials.anthropic.type, data);
	return publishCopy({ ...credentials, anthropic });
}

function countProviderCalls() {
	const { anthropic, openai, gemini } = stage.practice;
	return anthropic.calls.length + openai.calls.length + gemini.calls.length;
}

test('a request gets structured JSON that says who answered, and nothing private', async () => {
	const { status, body } = await stage.shipped.ask(REQUEST);

	const { output, request_id, ...rest } = body;
	assert.equal(status, 200);
	assert.match(output, /practice answer from anthropic/);
	assert.match(request_id, /^[0-9a-f-]{36}$/);
	assert.deepEqual(rest, {
		status: 'success',
		parsed: null,
		final_provider: 'anthropic',
		stale: false,
		degraded: false,
		attempts: [{ provider: 'anthropic', http_status: 200, valid: true, fail_reason: null }],
	});
	assert.ok(JSON.stringify(stage.practice.anthropic.calls[0].body).includes(REQUEST.prompt));
	assert.deepEqual((await stage.shipped.lastItem()).warnings, []);
});

test('with a wrong Anthropic key OpenAI answers, and both attempts are logged', async () => {
	const sample = await publishWithWrongAnthropicKey();
	const prompt = 'Who answers when the first key is wrong?';

	const { body } = await sample.ask({ prompt });

	const attempts = [
		{ provider: 'anthropic', http_status: 401, valid: false, fail_reason: 'auth_failed' },
		{ provider: 'openai', http_status: 200, valid: true, fail_reason: null },
	];
	assert.equal(body.final_provider, 'openai');
	assert.deepEqual(body.attempts, attempts);
	const logged = await query(
		stage.postgres,
		`SELECT provider, http_status, valid, fail_reason FROM llm_attempts
		 WHERE request_id = (SELECT id FROM llm_requests WHERE prompt_text = $1) ORDER BY id`,
		[prompt],
	);
	assert.deepEqual(logged, attempts);
});

test('after the threshold the circuit is open, and the provider is no longer called', async () => {
	const sample = await publishWithWrongAnthropicKey();
	const health = () =>
		query(
			stage.postgres,
			"SELECT circuit_open FROM llm_provider_health WHERE provider = 'anthropic'",
		);

	for (let count = 1; count < FAILURE_THRESHOLD; count++) await sample.ask(REQUEST);
	assert.deepEqual(await health(), [{ circuit_open: false }]);
	await sample.ask(REQUEST);
	assert.deepEqual(await health(), [{ circuit_open: true }]);

	const { body } = await sample.ask(REQUEST);
	assert.equal(body.final_provider, 'openai');
	assert.equal(stage.practice.anthropic.calls.length, FAILURE_THRESHOLD);
});

test('with all three down and no earlier answer, callers get 503s and Slack one message', async () => {
	const sample = await publishCopy();
	stage.breakAllProviders();

	const replies = [await sample.ask(REQUEST), await sample.ask({ prompt: 'Another question' })];

	const { output: apology } = await sample.lastItem();
	assert.match(apology, /\w/);
	for (const { status, body } of replies) {
		assert.deepEqual(
			[status, body.status, body.degraded, body.final_provider, body.output],
			[503, 'degraded', true, null, apology],
		);
	}
	const { messages } = stage.practice.slack;
	assert.deepEqual(
		messages.map(({ channel }) => channel),
		['#llm-alerts'],
	);
	assert.ok(!JSON.stringify(messages).includes(REQUEST.prompt));
});

test('with all three down, an earlier answer is served stale, with an alert', async () => {
	const sample = await publishCopy();
	const fresh = await sample.ask(REQUEST);
	stage.breakAllProviders();

	const { status, body } = await sample.ask(REQUEST);

	assert.deepEqual([status, body.status, body.stale], [200, 'stale', true]);
	assert.equal(body.output, fresh.body.output);
	assert.equal(stage.practice.slack.messages.length, 1);
});

test('while any provider answers, Slack gets nothing', async () => {
	const sample = await publishCopy();
	stage.breakAllProviders();
	stage.practice.gemini.play();

	for (let count = 0; count <= FAILURE_THRESHOLD; count++) {
		assert.equal((await sample.ask(REQUEST)).body.final_provider, 'gemini');
	}
	assert.deepEqual(stage.practice.slack.messages, []);
});

test('a wrong key and its mending raise nothing, but the end of an outage does', async () => {
	const sample = await publishCopy();
	const { anthropic, openai, gemini, slack } = stage.practice;
	anthropic.play('401', 'ok');
	assert.equal((await sample.ask(REQUEST)).body.final_provider, 'openai');
	assert.equal((await sample.ask(REQUEST)).body.final_provider, 'anthropic');
	assert.deepEqual(slack.messages, []);

	for (const provider of [anthropic, openai, gemini]) provider.play('401', 'ok');
	await sample.ask(REQUEST);
	await sample.ask(REQUEST);
	assert.deepEqual(
		(await sample.lastItem()).alerts.map(({ event }) => event),
		['recovered'],
	);
	assert.equal(slack.messages.length, 2);
});

test('a request without a prompt gets a 400 that names the field, and calls no provider', async () => {
	const { status, body } = await stage.shipped.ask({ validation: REQUEST.validation });

	assert.deepEqual([status, body.status], [400, 'invalid']);
	assert.match(body.output, /prompt/);
	assert.equal(countProviderCalls(), 0);
});

test('JSON sent as a form, as plain `curl -d` does, gets a 400 that names the content type', async () => {
	const { status, body } = await stage.shipped.ask(JSON.stringify({ prompt: 'Hello' }), {
		headers: { 'content-type': 'application/x-www-form-urlencoded' },
	});

	assert.equal(status, 400);
	assert.match(body.output, /content.type/i);
	assert.equal(countProviderCalls(), 0);
});

test('a caller without the webhook key is turned away', async () => {
	assert.equal((await stage.shipped.call(REQUEST)).status, 403);
	assert.equal(countProviderCalls(), 0);
});

test('with one key and nothing else set up it answers, and keeps its answers', async () => {
	const sample = await publishCopy({ anthropic: stage.credentials.anthropic });

	assert.equal((await sample.ask(REQUEST)).body.status, 'success');
	assert.doesNotMatch((await sample.lastItem()).warnings.join('\n'), /Postgres|memory/);

	stage.breakAllProviders();
	assert.equal((await sample.ask(REQUEST)).body.status, 'stale');
	assert.match((await sample.lastItem()).warnings.join('\n'), /Slack/);
});
