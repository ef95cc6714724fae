const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { bothStores } = require('../support/database');
const { inTurn, story, times, useRig } = require('../support/rig');

const TOOL = 'n8n-nodes-llm-fallback-chain.llmFallbackChainTool';

const rig = useRig();
const posted = () => rig.practice.slack.messages.map((message) => message.text);
const events = (items) => items.flatMap((item) => item.alerts.map((alert) => alert.event));

for (const [store, on] of bothStores()) {
	describe(`alerts on ${store}`, () => {
		const ask = (settings) => rig.ask(on({ slackAlerts: true, ...settings }));

		test('by default a request that is answered sends nothing, even after a failover', async () => {
			rig.practice.anthropic.play('500');
			assert.deepEqual([events(await inTurn(5, () => ask())), posted()], [[], []]);
		});

		test("a request's own trouble does not hold back the news of an outage", async () => {
			rig.playAll('too-long');
			const oversized = await ask();
			rig.playAll('500');
			assert.deepEqual(events([oversized, await ask()]), ['degraded', 'degraded']);
		});

		test('an outage makes one alert, on the item that won the window', async () => {
			rig.playAll('500');
			const items = await times(20, () => ask());
			assert.deepEqual(
				items.flatMap((item) => item.alerts),
				[{ event: 'degraded', text: posted()[0] }],
			);
			assert.deepEqual(
				rig.practice.slack.messages.map(({ channel }) => channel),
				['#llm-alerts'],
			);
		});

		test('the next alert says how many were held back', async () => {
			rig.playAll('too-long');
			const options = { alertWindowSeconds: 1 };
			let heldBack = -1;
			for (; posted().length < 2; heldBack++) await ask({ options }).then(() => sleep(100));
			assert.match(posted()[1], new RegExp(`^${heldBack - 1} alerts? like this`, 'm'));
		});

		test('failover, circuit_open and recovered are there for those who ask', async () => {
			const alertOn = ['failover', 'circuit_open', 'recovered'];
			rig.practice.anthropic.play('500', '500', '500', 'ok');
			const items = await inTurn(5, () =>
				ask({ options: { alertOn, failureThreshold: 2, cooldownSeconds: 0 } }),
			);
			assert.deepEqual(
				items.map((item) => events([item])),
				[['failover'], ['circuit_open'], [], ['recovered'], []],
			);
			assert.equal(posted().length, 3);
		});

		test('a drill fails rows without calling them, says so, and leaves no trace', async () => {
			const drill = (simulateFailure, prompt = 'Rehearsed.') =>
				ask({ prompt, options: { simulateFailure, failureThreshold: 1 } });
			const failover = await drill('anthropic');
			assert.deepEqual(
				[story(failover), failover.drill],
				[['anthropic simulated', 'openai ok'], true],
			);
			assert.equal((await drill('anthropic, openai, gemini')).status, 'degraded');
			assert.match(posted()[0], /^\S+ This is a drill/);

			assert.deepEqual(story(await ask({ prompt: 'Real.' })), ['anthropic ok']);
			assert.equal((await drill('anthropic\nopenai\ngemini', 'Real.')).status, 'stale');
			assert.equal((await ask({ operation: 'status' })).requests, 1);

			rig.playAll('500');
			assert.deepEqual(events([await ask()]), ['degraded']);
		});
	});
}

test('an alert names the chain, the rows, the causes and the execution', async () => {
	rig.practice.anthropic.play('401');
	rig.practice.openai.play('no-credit');
	const item = await rig.ask({ keys: { gemini: null }, options: { chainName: rig.model } });
	assert.deepEqual(item.alerts[0].text.split('\n'), [
		`🔴 LLM chain "${rig.model}" is down: no provider answered, and the item left by the Degraded output.`,
		'• anthropic: the key was refused; replace it (auth_failed, HTTP 401)',
		'• openai: the account has no credit; top it up (billing, HTTP 429)',
		'• gemini: not called (not_configured). No Gemini credential is selected. Select one, or remove the row.',
		`Workflow "A workflow", execution 42: http://n8n.test/workflow/${rig.chain}/executions/42`,
	]);
	assert.deepEqual(posted(), []);
});

test('an alert holds no prompt, and outside text in it cannot mention or link', async () => {
	const hostile = '<!channel> @here <https://evil.test|click> evil.test';
	rig.playAll({
		status: 500,
		body: { error: { message: `Cannot answer "my secret" ${hostile}` } },
	});
	await rig.ask({
		prompt: 'my secret',
		slackAlerts: true,
		rows: [{ provider: 'openai', name: hostile }],
		options: { chainName: `${rig.model} ${hostile}` },
		host: { workflowName: hostile },
	});
	assert.doesNotMatch(posted()[0], /secret|[<>@]|https:\/\/|evil\.test/);
});

for (const [fault, warning] of Object.entries({
	hang: /timed out.*firewall or proxy/,
	500: /Slack is failing \(HTTP 500\)\. Nothing needs mending/,
	429: /rate limit was reached\. If this lasts/,
	channel_not_found: /invite the app/,
	not_in_channel: /typing \/invite/,
	invalid_auth: /Copy the app's "Bot User OAuth Token"/,
	not_allowed_token_type: /Copy the app's "Bot User OAuth Token"/,
	missing_scope: /Add it under Bot Token Scopes, and reinstall/,
	ratelimited: /rate limit was reached\. If this lasts/,
	a_new_code: /\(a_new_code\)\. Look that up/,
})) {
	test(`Slack playing "${fault}" is a warning, and the caller still gets the item`, async () => {
		rig.playAll('500');
		rig.practice.slack.play(fault);
		const item = await rig.ask({ slackAlerts: true });
		assert.deepEqual(events([item]), ['degraded']);
		assert.match(item.warnings.join(), warning);
	});
}

test('a refused prompt does not hold back the news of an outage', async () => {
	rig.playAll('refusal', '500');
	await inTurn(2, () => rig.ask({ slackAlerts: true }));
	assert.deepEqual(
		posted().map((text) => /refused|is down/.exec(text)[0]),
		['refused', 'is down'],
	);
});

test("a chain without a name goes by its workflow's name", async () => {
	rig.playAll('500');
	const { alerts } = await rig.ask({ host: { workflowName: 'Support bot' } });
	assert.match(alerts[0].text, /^🔴 LLM chain "Support bot" is down/);
});

for (const [fate, host] of Object.entries({
	'the item left by the Degraded output': {},
	'the execution failed': { wired: ['success'] },
	'the item left as an error': { wired: ['success'], node: { onError: 'continueRegularOutput' } },
	'the agent was told so': { node: { type: TOOL } },
})) {
	test(`an alert says that ${fate} when that is so`, async () => {
		rig.playAll('500');
		await rig.run({ slackAlerts: true, host });
		assert.ok(posted()[0].includes(`no provider answered, and ${fate}.`), posted()[0]);
	});
}

test("a tool's connected row is skipped, and its owner is told what to do", async () => {
	const rows = ['connected1', 'openai'];
	const { hints } = await rig.run({ rows, host: { node: { type: TOOL } } });
	assert.match(hints[0].message, /^Answered by openai.*no inputs.*Choose another provider/);
});

test("a tool's owner sees who answered and why a call failed, and its agent does not", async () => {
	const host = { node: { type: TOOL } };
	rig.practice.anthropic.play('401');
	const answered = await rig.run({ host });
	assert.match(
		answered.hints[0].message,
		/^Answered by openai \(model-\w+\)\.<br>anthropic failed \(auth_failed\): .*<br>Alert: .*needs action/,
	);
	rig.playAll('500');
	const failed = await rig.run({ host });
	assert.match(failed.hints[0].message, /^No row answered\..*gemini failed \(server_error\)/);
	assert.doesNotMatch(
		JSON.stringify([answered.outputs, failed.outputs]),
		/anthropic|_failed|_error/,
	);
});

test('alerts that are on without a credential warn before there is an outage', async () => {
	const item = await rig.ask({ slackAlerts: true, keys: { slack: null } });
	assert.deepEqual([item.status, item.warnings.length], ['success', 1]);
	assert.match(item.warnings[0], /no Slack credential/);
});

test('a drill that raises no alert says why', async () => {
	const drill = (simulateFailure) => rig.ask({ options: { simulateFailure } });
	const [first, second] = await inTurn(2, () => drill('anthropic, openai, gemini'));
	assert.deepEqual([events([first, second]), first.warnings], [['degraded'], []]);
	assert.match(second.warnings.join(), /since an earlier one did\. Try again in \d min/);
	assert.match((await drill('anthropic')).warnings.join(), /does not hold "failover"/);
});
