const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { waitFor } = require('../../scripts/system/wait');
const { bothStores } = require('../support/database');
const { inTurn, story, times, useRig } = require('../support/rig');

const rig = useRig();

for (const [store, on] of bothStores()) {
	describe(`circuits on ${store}`, () => {
		const ask = (settings) => rig.ask(on(settings));

		test('a dead primary gets 3 calls, and then a probe at most every 2 s', async () => {
			rig.practice.anthropic.play('500');
			const startedAt = Date.now();
			const items = await inTurn(30, () => ask());
			const mostProbes = Math.floor((Date.now() - startedAt) / 2000);
			assert.ok(rig.practice.anthropic.calls.length <= 3 + mostProbes);
			assert.ok(items.every((item) => item.final_provider === 'openai'));

			const [{ provider, reason, message, retry_at }] = items.find(
				({ skipped }) => skipped.length > 0,
			).skipped;
			assert.deepEqual([provider, reason], ['anthropic', 'circuit_open']);
			assert.match(message, /server_error/);
			assert.ok(Date.parse(retry_at) > startedAt && Date.parse(retry_at) < Date.now() + 10_000);
		});

		test('of 50 requests as the cooldown ends, one probes and all are answered', async () => {
			const options = { failureThreshold: 1, cooldownSeconds: 0.05 };
			rig.practice.anthropic.play('500');
			await ask({ options });
			await sleep(60);

			// The probe fails only once everyone else has had the chance to probe too.
			const others = () => waitFor('the other 49', () => rig.practice.openai.calls.length >= 50);
			rig.practice.anthropic.play(() => others().then(() => '500'));
			const items = await times(50, () => ask({ options }));
			assert.equal(rig.practice.anthropic.calls.length, 2);
			assert.ok(items.every((item) => item.status === 'success'));
		});

		test('a probe that is answered closes the circuit', async () => {
			const options = { failureThreshold: 1, cooldownSeconds: 0 };
			rig.practice.anthropic.play('500', 'ok');
			const items = await inTurn(3, () => ask({ options }));
			assert.deepEqual(
				items.map((item) => item.final_provider),
				['openai', 'anthropic', 'anthropic'],
			);
			assert.equal((await ask({ operation: 'status' })).circuits[0].state, 'closed');
		});

		test('a probe that proves nothing hands its lease on', async () => {
			const options = { failureThreshold: 1, cooldownSeconds: 0 };
			rig.practice.anthropic.play('500', 'too-long', 'ok');
			const items = await inTurn(3, () => ask({ options }));
			assert.deepEqual(story(items[2]), ['anthropic ok']);
		});

		test('a request counts once, however many rounds it fails in', async () => {
			rig.playAll('500');
			const item = await ask({ rows: ['anthropic'], options: { retryBackoffMs: '1, 1, 1' } });
			assert.equal(item.attempts.length, 4);
			assert.equal((await ask({ operation: 'status' })).circuits[0].consecutive_failures, 1);
		});

		test('any reply that shows the row is up clears the count', async () => {
			rig.practice.anthropic.play('500', '500', 'refusal', '500', '500', 'ok');
			const items = await inTurn(7, () => ask());
			assert.deepEqual(
				items.flatMap((item) => item.skipped),
				[],
			);
		});

		test('an answer clears failures that others counted while it was on its way', async () => {
			const failed = () => waitFor('a failure', () => rig.practice.openai.calls.length > 0);
			rig.practice.anthropic.play(() => failed().then(() => 'ok'), '500');
			await times(2, () => ask());
			assert.equal((await ask({ operation: 'status' })).circuits[0].consecutive_failures, 0);
		});

		test('a call that began before the circuit opened does not close it', async () => {
			const opened = () => waitFor('a failure', () => rig.practice.openai.calls.length > 0);
			rig.practice.anthropic.play(() => opened().then(() => 'ok'), '500');
			await times(2, () => ask({ options: { failureThreshold: 1 } }));
			assert.equal((await ask()).skipped[0].reason, 'circuit_open');
		});

		test('a corrected key works at once', async () => {
			const wrong = { keys: { anthropic: { apiKey: 'wrong' } } };
			const items = await inTurn(4, () => ask(wrong));
			assert.equal(items[3].skipped[0].reason, 'circuit_open');
			assert.deepEqual(story(await ask()), ['anthropic ok']);
		});

		test('a rate limit rests the row at once, and its end needs no probe', async () => {
			rig.practice.anthropic.play({ fault: '429', retryAfterSeconds: 2 }, { delayMs: 100 });
			await ask();
			const [skip] = (await ask()).skipped;
			assert.match(skip.message, /rate limit/);

			await sleep(Date.parse(skip.retry_at) - Date.now() + 20);
			const items = await times(5, () => ask());
			assert.ok(items.every((item) => item.final_provider === 'anthropic'));
		});

		test('an early probe ends a short outage of everything', async () => {
			rig.playAll('500', 'ok');
			const items = await inTurn(3, () => ask({ options: { failureThreshold: 1 } }));
			assert.deepEqual(
				items.map((item) => item.status),
				['degraded', 'success', 'success'],
			);
		});

		test('nothing is probed inside a rate-limit wait', async () => {
			rig.playAll({ fault: '429', retryAfterSeconds: 600 });
			const options = { totalTimeoutSeconds: 30 };
			await ask({ options });
			assert.deepEqual((await ask({ options })).attempts, []);
		});

		test('circuits belong to a chain name, whichever workflow types it', async () => {
			rig.practice.anthropic.play('500');
			const from = (workflowId, chainName) =>
				ask({ host: { workflowId }, options: { failureThreshold: 1, chainName } });
			await from('one', rig.chain);
			assert.equal((await from('two', rig.chain)).skipped.length, 1);
			assert.equal((await from('one', `${rig.chain} other`)).skipped.length, 0);
		});
	});
}
