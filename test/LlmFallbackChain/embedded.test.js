// What the node says of its default store. The store itself is tested in test/shared/stores.

const assert = require('node:assert/strict');
const { existsSync, rmSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const { useRig } = require('../support/rig');

process.env.EXECUTIONS_MODE = 'queue';
const rig = useRig();
const folder = join(process.env.N8N_USER_FOLDER, '.n8n', 'llm-fallback-chain');

test('in queue mode, a budget and a status say that they may cover one worker', async () => {
	const warningsOf = async (settings) => (await rig.ask(settings)).warnings.join();
	assert.equal(await warningsOf(), '');
	assert.ok(existsSync(join(folder, 'store.sqlite')));
	assert.match(await warningsOf({ options: { dailyBudgetUsd: 9 } }), /cover one worker/);
	assert.match(await warningsOf({ operation: 'status' }), /cover one worker/);
});

test('test and reset name the embedded store only while it cannot be used', async () => {
	const testItems = async () => (await rig.run({ operation: 'test', rows: ['openai'] })).success;
	rmSync(folder, { recursive: true, force: true });
	writeFileSync(folder, 'In the way');
	const [, { provider, valid, message }] = await testItems();
	assert.deepEqual([provider, valid], ['embedded', false]);
	assert.match(message, /store\.sqlite/);
	const { error } = await rig.run({ operation: 'reset' });
	assert.match(error.message, /^The embedded store is unavailable/);

	rmSync(folder);
	assert.equal((await testItems()).length, 1);
});
