// The chain health sample, watching the main sample through a real Postgres.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { startN8n } = require('../../scripts/n8n');
const { createPracticeCredentials, publishSample } = require('../../scripts/n8n/sample');
const SAMPLE = require('../../workflows/chain-health.json');
const { useStage } = require('./support/stage');

const LOGIN = { user: 'owner', password: 'practice-password' };

const stage = useStage(async ({ practice, postgres }) => {
	const n8n = await startN8n();
	const credentials = await createPracticeCredentials(n8n, practice, { postgres });
	const login = await n8n.createCredential('httpBasicAuth', LOGIN);
	return {
		n8n,
		watched: await publishSample(n8n, credentials),
		health: await n8n.publish(SAMPLE, [login, ...Object.values(credentials)]),
	};
});

async function runMorningTest() {
	const { n8n, health } = stage;
	const { executionId } = await n8n.rest('POST', `/workflows/${health.id}/run`, {
		triggerToStartFrom: { name: 'Every morning' },
	});
	return n8n.execution(executionId);
}

const itemsOf = ({ runData }, node) => runData[node][0].data.main[0].map(({ json }) => json);

test('the report is not shown without the password', async () => {
	assert.equal((await stage.health.call()).status, 401);
});

test('the report is a page about the requests that the main sample served', async () => {
	stage.practice.anthropic.play('529');
	await stage.watched.ask({ prompt: 'Hello?' });
	const authorization = `Basic ${btoa(`${LOGIN.user}:${LOGIN.password}`)}`;

	const page = await stage.health.call(undefined, { headers: { authorization } });

	const [report] = itemsOf(await stage.health.lastExecution(), 'Get the report');
	assert.deepEqual([report.requests, report.primary_hit_rate, report.warnings], [1, 0, []]);
	assert.match(page.headers.get('content-type'), /^text\/html/);
	assert.equal(page.text, report.html);
});

test('the morning test passes quietly when every row and Postgres are well', async () => {
	const execution = await runMorningTest();

	assert.equal(execution.status, 'success');
	assert.deepEqual(
		itemsOf(execution, 'Test every row').map(({ provider }) => provider),
		['anthropic', 'openai', 'gemini', 'postgres'],
	);
	assert.equal(execution.runData.Slack, undefined);
});

test('the morning test flags each dead backup, though the primary is well', async () => {
	stage.practice.openai.play('401');
	stage.practice.gemini.play('500');

	const execution = await runMorningTest();

	assert.equal(execution.status, 'error');
	assert.deepEqual(execution.error.message.match(/\w+ failed its test \(\w+\)/g), [
		'openai failed its test (auth_failed)',
		'gemini failed its test (server_error)',
	]);
	assert.equal(itemsOf(execution, 'Slack').length, 2);
});
