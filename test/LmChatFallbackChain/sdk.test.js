// The SDK comes with n8n and is no dependency of ours, so here it is missing, as on n8n 1.x.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { nodeType } = require('../support/nodeTypes');

test('without the AI node SDK the model loads, and running it says what to do', async () => {
	const context = {
		getNode: () => ({ name: 'Model', type: 'lmChatFallbackChain', parameters: {} }),
	};

	await assert.rejects(nodeType('lmChatFallbackChain').supplyData.call(context, 0), {
		name: 'NodeOperationError',
		message: /Upgrade to n8n 2\.16 or later, or use the LLM Fallback Chain node/,
	});
});
