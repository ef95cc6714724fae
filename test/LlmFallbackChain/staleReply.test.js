const assert = require('node:assert/strict');
const { test } = require('node:test');
const { story, useRig } = require('../support/rig');

const rig = useRig();

for (const stream of [true, false]) {
	test(`a reply that is marked stale is no answer and is not kept (stream: ${stream})`, async () => {
		const { openai3 } = rig.practice;
		const row = { provider: 'openai3', stream };
		const options = { freshCacheSeconds: 60 };
		openai3.play({ text: '12 in stock.', headers: { 'x-llm-chain-status': 'stale' } });

		assert.equal((await rig.ask({ rows: [row], options })).status, 'degraded');
		const item = await rig.ask({ rows: [row, 'anthropic'], options });
		assert.deepEqual(story(item), ['openai3 server_error', 'anthropic ok']);
		assert.match(item.attempts[0].message, /marked as stale/);
	});
}
