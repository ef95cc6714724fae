const assert = require('node:assert/strict');
const { test } = require('node:test');
const { completeAdapter } = require('../../dist/nodes/LmChatFallbackChain/langChain');

/** As the SDK's adapter, which makes a new log handler when tools are bound. */
const newAdapter = () => ({
	callbacks: [{ estimateTokensFromStringList: () => assert.fail('The tokenizer ran.') }],
	_generate() {},
	_streamResponseChunks() {},
	bindTools: newAdapter,
});

test("n8n's log estimates a prompt's tokens without its tokenizer", async () => {
	const model = completeAdapter(newAdapter());

	for (const { callbacks } of [model, model.bindTools([])]) {
		assert.equal(await callbacks.at(-1).estimateTokensFromStringList(['Tide', ' tables.']), 3);
	}
});
