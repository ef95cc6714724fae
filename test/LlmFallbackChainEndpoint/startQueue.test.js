const assert = require('node:assert/strict');
const { test } = require('node:test');
const { setImmediate: nextPass } = require('node:timers/promises');
const {
	startAllWaiting,
	turnToStart,
} = require('../../dist/nodes/LlmFallbackChainEndpoint/startQueue');

test('of a burst, the first and those past the limit start at once, and the rest before n8n stops', async () => {
	const started = [];
	for (let index = 0; index < 258; index++) turnToStart().then(() => started.push(index));

	await nextPass();
	assert.deepEqual(started, [0, 256, 257]);

	await startAllWaiting();
	assert.equal(started.length, 258);
});
