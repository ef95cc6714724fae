const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { bothStores } = require('../support/database');
const { inTurn, story, useRig } = require('../support/rig');

const rig = useRig();
const rows = ['anthropic', 'openai', 'gemini'].map((provider) => ({
	provider,
	inputPrice: 1,
	outputPrice: 2,
}));

for (const [store, on] of bothStores()) {
	describe(`operations on ${store}`, () => {
		const ask = (settings) => rig.ask(on({ rows, ...settings }));
		const states = async (settings) =>
			(await ask({ operation: 'status', ...settings })).circuits.map(({ state }) => state);

		/** One answer from the primary, three from the backup, one stale and one degraded. */
		async function aBadDay() {
			rig.practice.anthropic.play('ok', '401');
			rig.practice.openai.play('ok', 'ok', 'ok', 'too-long');
			rig.practice.gemini.play('too-long');
			return inTurn(6, (index) => ask({ prompt: index === 5 ? 'New.' : 'Same.' }));
		}

		test('status adds up the period', async () => {
			const latencies = (await aBadDay()).map((item) => item.latency_ms).sort((a, b) => a - b);
			const status = await ask({ operation: 'status' });

			const [{ retry_at, ...circuit }] = status.circuits;
			assert.ok(Date.parse(retry_at) > Date.now());
			assert.deepEqual(circuit, {
				chain: rig.chain,
				opened_by: 'consecutive',
				other_key: false,
				provider: 'anthropic',
				model: rig.model,
				state: 'open',
				consecutive_failures: 3,
				last_cause: 'auth_failed',
				configured: true,
			});
			assert.deepEqual(
				[status.requests, status.primary_hit_rate, status.stale, status.degraded],
				[6, 1 / 6, 1, 1],
			);
			assert.deepEqual(
				status.providers.map(({ provider, share, calls }) => [provider, share, calls]),
				[
					['openai', 0.5, 5],
					['anthropic', 1 / 6, 4],
					['gemini', 0, 2],
				],
			);
			assert.deepEqual(status.failures, { context_too_long: 4, auth_failed: 3 });
			assert.deepEqual(status.latency_ms, { p50: latencies[2], p95: latencies[5] });
			assert.deepEqual(status.usage, {
				input_tokens: 40,
				output_tokens: 80,
				cost_usd: 0.0002,
				unpriced_calls: 0,
			});
			assert.deepEqual(
				status.recent_failures.slice(0, 2).map(({ provider }) => provider),
				['gemini', 'openai'],
			);
			assert.deepEqual(
				status.warnings.filter((warning) => !/cover only the time since/.test(warning)),
				[],
			);
		});

		test('status leaves out what is older than the period', async () => {
			await ask();
			await sleep(400);
			const { requests, primary_hit_rate } = await ask({
				operation: 'status',
				periodHours: 0.0001,
			});
			assert.deepEqual([requests, primary_hit_rate], [0, null]);
		});

		test('a circuit whose cooldown has ended is half open', async () => {
			rig.practice.anthropic.play('500');
			await ask({ options: { failureThreshold: 1, cooldownSeconds: 0 } });
			assert.deepEqual(await states(), ['half_open', 'closed', 'closed']);
		});

		test("status shows the chain's open circuits to a node with no keys, or other rows", async () => {
			await aBadDay();
			assert.deepEqual(await states({ keys: { anthropic: null } }), ['open', 'closed', 'closed']);
			assert.deepEqual(await states({ rows: ['openai2'] }), ['closed', 'open']);
		});

		test('reset closes one circuit or all, and clears the alert windows', async () => {
			rig.playAll('500');
			await ask({ options: { failureThreshold: 1 } });
			assert.deepEqual((await ask({ operation: 'reset', resetProvider: 'openai' })).reset, [
				'openai',
			]);
			assert.deepEqual(await states(), ['open', 'closed', 'open']);

			await ask({ operation: 'reset' });
			const item = await ask();
			assert.deepEqual([item.attempts.length, item.alerts.length], [3, 1]);
		});

		test('test calls every row whatever its circuit, and changes nothing', async () => {
			await aBadDay();
			rig.playAll('ok');
			rig.practice.openai.play('no-credit');
			const { outputs, success } = await rig.run(
				on({ operation: 'test', slackAlerts: true, keys: { gemini: null } }),
			);
			assert.equal(outputs.length, 1);
			assert.deepEqual(
				success.map(({ provider, valid, fail_reason }) => [provider, valid, fail_reason]),
				[
					['anthropic', true, null],
					['openai', false, 'billing'],
					['gemini', false, 'not_configured'],
					...(store === 'postgres' ? [['postgres', true, null]] : []),
					['slack', true, null],
				],
			);
			assert.deepEqual(rig.practice.slack.messages, []);
			assert.deepEqual(story(await ask()).at(0), 'openai billing');
		});

		test('the report tells the same, in a page where outside text stays text', async () => {
			await aBadDay();
			rig.playAll({ status: 500, body: { error: { message: 'Bad <script>alert(1)</script>' } } });
			await ask({ rows: [{ provider: 'openai2', name: '"><img src=x>' }] });
			const { html } = await ask({ operation: 'report' });
			for (const part of ['is down', 'auth_failed', '$0.0002', '&#60;script&#62;', '&#60;img']) {
				assert.ok(html.includes(part), part);
			}
			assert.doesNotMatch(html, /<script|<img|<link|url\(|NaN|undefined/);
		});

		test('the report of an empty period says so', async () => {
			assert.match(
				(await ask({ operation: 'report', options: { chainName: 'quiet' } })).html,
				/No requests in the time since \w+/,
			);
		});
	});
}

test('test names a Slack token that is wrong, or lacks its scope', async () => {
	const slackItem = async (slack) =>
		(await rig.run({ operation: 'test', rows: ['openai'], slackAlerts: true, keys: { slack } }))
			.success[1];
	assert.match((await slackItem({ accessToken: 'wrong' })).message, /token was refused/);
	rig.practice.slack.scopes = ['users:read'];
	assert.match((await slackItem()).message, /chat:write/);
});

test('resetting a row that does not exist is an error', async () => {
	const { error } = await rig.run({ operation: 'reset', resetProvider: 'claude' });
	assert.match(error.message, /"Row to Reset" must be one of/);
});
