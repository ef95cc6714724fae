const assert = require('node:assert/strict');
const { test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { createChain } = require('../../..');
const { useReceiver } = require('../../support/receiver');
const { useRig } = require('../../support/rig');

const rig = useRig();
const receiver = useReceiver();

/** Stops a request soon after the first call, and gives the alerts. */
async function alertsAfterStop(step) {
	rig.practice.openai.play(step);
	const { apiKey, baseUrl } = rig.practice.openai;
	const chain = createChain({
		providers: [{ provider: 'openai', model: rig.model, apiKey, baseUrl }],
		retryBackoffMs: [60_000],
		alertWebhookUrl: receiver.url,
	});
	const stopper = new AbortController();
	const running = chain.run({ prompt: 'A question.' }, { signal: stopper.signal });
	while (rig.callCount === 0) await sleep(5);
	await sleep(300);
	stopper.abort();
	await assert.rejects(running, { name: 'AbortError' });
	return receiver.posts.map(({ body }) => body.text);
}

test('a caller who gives up while every row fails raises the alert of an outage', async () => {
	const [text] = await alertsAfterStop('500');
	assert.match(text, /is down: .*the caller gave up waiting.*\n.*server_error/);
});

for (const step of ['hang', '429']) {
	test(`a caller who soon gives up on a ${step} raises no alert`, async () => {
		assert.deepEqual(await alertsAfterStop(step), []);
	});
}
