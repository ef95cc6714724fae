// The health sample as a new owner sets it up: imported, given a password, and nothing else.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { startN8n } = require('../../scripts/n8n');
const {
	createPracticeCredentials,
	publishEndpoint,
	publishSample,
} = require('../../scripts/n8n/sample');
const { waitFor } = require('../../scripts/system/wait');
const SAMPLE = require('../../workflows/chain-health.json');
const { startBrowser } = require('./editor/browser');
const { Canvas } = require('./editor/canvas');
const { publishSampleAgent } = require('./support/agent');
const { useStage } = require('./support/stage');

const LOGIN = { user: 'owner', password: 'practice-password' };

/** n8n saves an execution's custom data just after its status. */
const markedExecution = (workflow, earlier) =>
	waitFor('a marked execution', async () => {
		const last = await workflow.lastExecution();
		return last.id !== earlier?.id && last.customData?.llm_outcome && last;
	});

const stage = useStage(async ({ practice }) => {
	const n8n = await startN8n();
	const credentials = await createPracticeCredentials(n8n, practice);
	const login = await n8n.createCredential('httpBasicAuth', LOGIN);
	const api = await publishSample(n8n, credentials, ({ chain }) => {
		delete chain.store;
		delete chain.options.chainName;
	});
	const endpoint = await publishEndpoint(n8n, credentials, { callers: ['ann'] });

	practice.anthropic.play('401');
	await api.ask({ prompt: 'Hello?' });
	await complete(endpoint);
	const [ofApi, ofEndpoint] = [await markedExecution(api), await markedExecution(endpoint)];
	return {
		n8n,
		credentials,
		endpoint,
		ofApi,
		ofEndpoint,
		health: await n8n.publish(SAMPLE, [login]),
	};
});

const complete = ({ baseUrl, keys }, content = 'Hello?') =>
	fetch(`${baseUrl}/chat/completions`, {
		method: 'POST',
		headers: { authorization: `Bearer ${keys.ann}` },
		body: JSON.stringify({ model: 'chain', messages: [{ role: 'user', content }] }),
	});

test('the page is not shown without the password', async () => {
	assert.equal((await stage.health.call()).status, 401);
});

test("each execution is marked with its outcome, the endpoint's too", () => {
	for (const { customData } of [stage.ofApi, stage.ofEndpoint]) {
		assert.deepEqual(customData, { llm_outcome: 'failed_over' });
	}
});

test('the page names the workflows, narrows by its links, and leads to each execution', async () => {
	const { n8n, health, ofApi, ofEndpoint } = stage;
	const httpCredentials = { username: LOGIN.user, password: LOGIN.password };
	const { page } = await Canvas.signIn(await startBrowser(), n8n, { httpCredentials });

	const response = await page.goto(health.webhookUrl);
	assert.match(response.headers()['content-security-policy'], /^sandbox(?!.*allow-same-origin)/);
	assert.equal(await page.locator('.verdict h2').innerText(), '2 chains need action');
	for (const { id, workflowData } of [ofApi, ofEndpoint]) {
		assert.ok(await page.getByRole('link', { name: workflowData.name }).count());
		const link = page.getByRole('link', { name: `Execution ${id}`, exact: true });
		assert.ok(
			(await link.getAttribute('href')).endsWith(`/workflow/${workflowData.id}/executions/${id}`),
		);
	}

	await page.getByRole('link', { name: 'ann', exact: true }).first().click();
	await page.getByRole('heading', { name: 'All chains, caller ann' }).waitFor();
	await page.getByRole('link', { name: 'Day', exact: true }).click();
	await page.waitForURL(/caller=ann&period=day/);
	assert.equal(await page.getByRole('link', { name: /^Execution/ }).count(), 1);

	await page.getByRole('link', { name: /^Execution/ }).click();
	await page.getByText(`ID#${ofEndpoint.id}`).waitFor();
});

test('without publishing, the page is a file in the editor', async () => {
	const { n8n } = stage;
	const login = await n8n.createCredential('httpBasicAuth', LOGIN);
	const { id } = await n8n.createWorkflow(SAMPLE, [login]);
	const { executionId } = await n8n.rest('POST', `/workflows/${id}/run`, {
		triggerToStartFrom: { name: 'Look now' },
	});

	const { status, runData } = await n8n.execution(executionId);
	const [{ json, binary }] = runData['Get the report'][0].data.main[0];
	assert.deepEqual(
		[status, binary.data.fileName, json.chains.length],
		['success', 'llm-chain-report.html', 2],
	);
});

test("the endpoint's item still leaves by the output of its status", async () => {
	stage.breakAllProviders();
	await complete(stage.endpoint, 'Something new?');
	const { runData, customData } = await markedExecution(stage.endpoint, stage.ofEndpoint);
	const outputs = Object.values(runData)[0][0].data.main;
	assert.deepEqual(
		[outputs.map((items) => items.length), customData],
		[[0, 0, 1], { llm_outcome: 'degraded' }],
	);
});

test("an agent's execution is marked by its chat model", async () => {
	stage.practice.anthropic.play('500');
	const { execution } = await (await publishSampleAgent(stage)).say('Hello?');
	assert.equal(execution.customData.llm_outcome, 'failed_over');
});
