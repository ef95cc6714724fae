const assert = require('node:assert/strict');
const { test } = require('node:test');
const { story, useRig } = require('../support/rig');

const rig = useRig();
const NEVER = new Promise(() => {});

test('a credential that never loads costs its row, and no more than the timeout', async () => {
	const item = await rig.ask({
		rows: [{ provider: 'anthropic', timeoutSeconds: 0.05 }, 'openai'],
		keys: { anthropic: NEVER },
	});
	assert.deepEqual(story(item), ['openai ok']);
	assert.match(item.skipped[0].message, /credential did not load within 0\.05 s/);
});

test('a Postgres credential that never loads costs no answer', async () => {
	const item = await rig.ask({ store: 'postgres', keys: { postgres: NEVER } });
	assert.equal(item.status, 'success');
	assert.match(item.warnings[0], /Postgres credential did not load/);
});

test('stopping the execution ends the wait for a credential', async () => {
	const { promise: asked, resolve } = Promise.withResolvers();
	const running = rig.run({ keys: { anthropic: { then: () => resolve() } } });
	await asked;
	running.cancel();
	await running;
	assert.equal(rig.callCount, 0);
});
