const assert = require('node:assert/strict');
const { test } = require('node:test');
const { createChain } = require('../../..');
const { waitFor } = require('../../../scripts/system/wait');
const { story, useRig } = require('../../support/rig');

const rig = useRig();

function unnamedChain(options) {
	const providers = ['anthropic', 'openai'].map((provider) => {
		const { apiKey, baseUrl } = rig.practice[provider];
		return { provider, model: rig.model, apiKey, baseUrl };
	});
	return createChain({ providers, ...options });
}

test('two library chains with the default name do not share a wait for a rate limit', async () => {
	rig.practice.anthropic.play({ fault: '429', retryAfterSeconds: 600 }, 'ok');
	const [limited, other] = [unnamedChain(), unnamedChain()];
	await limited.run({ prompt: 'Hello.' });
	assert.deepEqual(story(await limited.run({ prompt: 'Hello.' })), ['openai ok']);
	assert.deepEqual(story(await other.run({ prompt: 'Hello.' })), ['anthropic ok']);
});

test("they do not wait for each other's identical requests", { timeout: 20_000 }, async (t) => {
	rig.practice.anthropic.play('hang', 'ok');
	const ask = () =>
		unnamedChain({ freshCacheSeconds: 60 }).run({ prompt: 'Hello.' }, { signal: t.signal });
	ask().catch(() => {});
	await waitFor('the first call', () => rig.practice.anthropic.calls[0]);
	assert.deepEqual(story(await ask()), ['anthropic ok']);
});

test('a stream shows cached, stale and degraded answers too, once', async () => {
	async function watch(chain, prompt) {
		const stream = chain.stream({ prompt });
		let seen = '';
		for await (const piece of stream) seen += piece;
		const { status, cached, output } = await stream.result;
		assert.equal(seen, output);
		return cached ? 'cached' : status;
	}
	const [caching, plain] = [unnamedChain({ freshCacheSeconds: 60 }), unnamedChain()];
	const seen = [await watch(caching, 'A'), await watch(caching, 'A'), await watch(plain, 'A')];
	rig.playAll('401');
	seen.push(await watch(plain, 'A'), await watch(plain, 'B'));
	assert.deepEqual(seen, ['success', 'cached', 'success', 'stale', 'degraded']);
});
