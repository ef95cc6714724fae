const assert = require('node:assert/strict');
const { test } = require('node:test');
const { chatModel } = require('../../dist/nodes/LmChatFallbackChain/chatModel');
const { ANSWER, Traffic } = require('../shared/engine/traffic');

test('a listener gets a written answer and a cached one, each once', async () => {
	const traffic = new Traffic({ only: () => {} }, { options: { freshCacheSeconds: 60 } });
	const model = chatModel({
		settings: traffic.settings,
		ask: ({ onText }) => traffic.answer({ question: 'Hello.', onText }),
		fail: (error) => error,
	});
	const history = [{ role: 'user', content: [{ type: 'text', text: 'Hello.' }] }];
	for (const isCached of [false, true]) {
		let seen = '';
		for await (const { delta = '' } of model.stream(history, { hasListener: true })) seen += delta;
		assert.deepEqual([seen, traffic.requests.at(-1).result.cached], [ANSWER, isCached]);
	}
});
