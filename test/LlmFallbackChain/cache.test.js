const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { bothStores } = require('../support/database');
const { useRig } = require('../support/rig');

const rig = useRig();

for (const [store, on] of bothStores()) {
	describe(`the cache on ${store}`, () => {
		const ask = (settings) => rig.ask(on(settings));

		async function answerThenFail(first, second = first) {
			rig.playAll({ text: '{"said": "earlier"}' });
			await ask(first);
			rig.playAll('too-long');
			return ask(second);
		}

		test('with no answer left, the newest earlier one leaves by Stale', async () => {
			const settings = on({ validation: { requireJson: true } });
			rig.practice.anthropic.play({ text: '{"n": 1}' }, '500');
			rig.practice.openai.play({ text: '{"n": 2}' }, '500');
			rig.practice.gemini.play('500');
			await rig.ask(settings);
			await rig.ask(settings);

			const { success, stale, degraded } = await rig.run(settings);
			const [item] = stale;
			assert.deepEqual([success, degraded], [[], []]);
			assert.deepEqual([item.status, item.status_code, item.stale], ['stale', 200, true]);
			assert.deepEqual(
				[item.parsed, item.final_provider, item.attempts.length],
				[{ n: 2 }, 'openai', 3],
			);
			assert.equal(typeof item.cache_age_seconds, 'number');
			assert.deepEqual([item.usage.output_tokens, item.usage.cost_usd], [0, 0]);
		});

		test('without one, the degraded message leaves by Degraded', async () => {
			rig.playAll('500');
			const [item] = (await rig.run(on({ options: { degradedMessage: '稍后重试' } }))).degraded;
			assert.deepEqual(
				[item.status, item.status_code, item.degraded, item.output, item.final_provider],
				['degraded', 503, true, '稍后重试', null],
			);
		});

		for (const [difference, second] of Object.entries({
			prompt: { prompt: 'Another.' },
			'system text': { options: { systemPrompt: 'Be brief.' } },
			rules: { validation: { minChars: 2 } },
			scope: { options: { cacheScope: 'tenant' } },
			chain: { options: { chainName: 'another' } },
		})) {
			test(`a request with another ${difference} is not the same request`, async () => {
				assert.equal((await answerThenFail({}, second)).status, 'degraded');
			});
		}

		test('a JSON example with other values makes another request', async () => {
			const like = (said) => ({ validation: { jsonExample: JSON.stringify({ said }) } });
			assert.equal(
				(await answerThenFail(like('2027-01-31'), like('31.1.2027'))).status,
				'degraded',
			);
			assert.equal((await ask(like('2027-01-31'))).status, 'stale');
		});

		test('other rows and models are still the same request', async () => {
			const item = await answerThenFail({}, { rows: [{ provider: 'openai2', model: 'other' }] });
			assert.deepEqual([item.status, item.final_provider], ['stale', 'anthropic']);
		});

		for (const cacheScope of ['', '={{ $json.tenant }}']) {
			test(`a scope of "${cacheScope}" that comes out empty leaves the cache alone`, async () => {
				const item = await answerThenFail({}, { options: { cacheScope } });
				assert.equal(item.status, 'degraded');
				assert.match(item.warnings[0], /Cache Scope/);
			});
		}

		test('an answer past the window is not served, and serving does not renew one', async () => {
			assert.equal((await answerThenFail({})).status, 'stale');
			await sleep(400);
			assert.equal((await ask()).status, 'stale');
			assert.equal((await ask({ options: { cacheWindowHours: 0.0001 } })).status, 'degraded');
			assert.equal((await ask({ options: { cacheWindowHours: 0 } })).status, 'degraded');
		});

		test('onRefusal "stop" goes straight to Degraded, past the other rows and the cache', async () => {
			await ask();
			rig.practice.anthropic.play('refusal');
			const item = await ask({ options: { onRefusal: 'stop' } });
			assert.deepEqual([item.status, item.attempts.length], ['degraded', 1]);
		});

		test('a fresh answer to the same request needs no call', async () => {
			const options = { freshCacheSeconds: 600 };
			const first = await ask({ options });
			const other = await ask({ options, rows: [{ provider: 'openai', model: 'other' }] });
			const again = await ask({ options });
			assert.deepEqual(
				[first.cached, other.cached, again.cached, rig.callCount],
				[false, false, true, 2],
			);
			assert.deepEqual([again.status, again.output, again.attempts], ['success', first.output, []]);

			await sleep(20);
			assert.equal((await ask({ options: { freshCacheSeconds: 0.01 } })).cached, false);
		});

		test('a fresh answer is not shared between servers, orders of rows or preferred rows', async () => {
			const { baseUrl, apiKey } = rig.practice.openai4;
			const rows = ['openai3', 'anthropic'];
			const variants = [
				[{}, { rows }],
				[{}, { rows, keys: { openai3: { baseUrl, apiKey } } }],
				[{}, { rows: rows.toReversed() }],
				[{ preferred_provider: 'anthropic' }, { rows }],
				[{ temperature: 0 }, { rows }],
			];
			const options = { freshCacheSeconds: 600 };
			for (const cached of [false, true]) {
				for (const [index, [more, settings]] of variants.entries()) {
					const item = await rig.request({ prompt: 'Hi?', ...more }, on({ ...settings, options }));
					assert.deepEqual([index, item.status, item.cached], [index, 'success', cached]);
				}
			}
		});
	});
}

test('the hash that finds stored answers stays as released', async () => {
	const { prompt_hash } = await rig.ask({
		prompt: 'Hello',
		validation: { requiredKeys: 'answer', minChars: 5 },
		options: { chainName: 'pinned', cacheScope: 'tenant', systemPrompt: 'Be brief.' },
	});
	assert.equal(prompt_hash, 'aab9f5b8dd24cd6b4bd0705c58011672e02a8faf74c9b3b2ef6f09d76bc18c26');
});
