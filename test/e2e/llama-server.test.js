// A server that we did not write: llama.cpp's, on each of its three routes, from real n8n.

const assert = require('node:assert/strict');
const { randomUUID } = require('node:crypto');
const { describe, test } = require('node:test');
const { createChain } = require('../..');
const { startN8n } = require('../../scripts/n8n');
const { publishSample } = require('../../scripts/n8n/sample');
const { startLlamaServer } = require('../../scripts/services/llamaServer');
const { useStage } = require('./support/stage');

const GREETING = { grammar: 'root ::= "Hello there."' };

/** A model of random weights ends only where a grammar or a stop text ends it. */
const ROUTES = {
	Messages: { provider: 'anthropic', ending: { stop_sequences: [...'aeiou'] }, answer: /^[a-z]+$/ },
	'Chat Completions': { provider: 'openai', ending: GREETING, answer: /^Hello there\.$/ },
	Responses: { provider: 'openai', api: 'responses', ending: GREETING, answer: /^Hello there\.$/ },
};
const HISTORY = ['Hi.', 'Yes?', 'Greet me.'].map((content, index) => ({
	role: index % 2 ? 'assistant' : 'user',
	content,
}));

const stage = useStage(async () => {
	const [n8n, llama] = await Promise.all([startN8n(), startLlamaServer({ contextTokens: 1024 })]);
	return { n8n, llama };
});

for (const [route, { provider, api, ending, answer }] of Object.entries(ROUTES)) {
	for (const stream of [true, false]) {
		describe(`${route}, with stream ${stream}`, () => {
			async function ask(request, options, apiKey = stage.llama.apiKey) {
				const { n8n, llama } = stage;
				const type = provider === 'openai' ? 'llmChainOpenAiApi' : 'llmChainAnthropicApi';
				const key = await n8n.createCredential(type, { apiKey, baseUrl: llama.url });
				const sample = await publishSample(n8n, { key }, ({ webhook, chain }) => {
					const model = { __rl: true, mode: 'id', value: 'tiny' };
					webhook.path = randomUUID();
					Object.assign(chain, { store: 'memory', slackAlerts: false, options: {} });
					chain.providers.values = [{ provider, model, options: { api, stream, ...options } }];
				});
				await sample.ask(request);
				return sample.lastItem();
			}
			const causes = ({ attempts }) => attempts.map(({ fail_reason }) => fail_reason);

			test('answers a conversation, with its tokens', async () => {
				const item = await ask({ messages: HISTORY }, { extraBody: JSON.stringify(ending) });
				assert.deepEqual([causes(item), item.warnings], [[undefined], []]);
				assert.match(item.output, answer);
				assert.ok(item.usage.input_tokens > 0 && item.usage.output_tokens > 0);
			});

			test('a cut answer, a long prompt and a wrong key are each read right', async () => {
				const items = [
					await ask({ prompt: 'Hi.' }, { maxTokens: 8 }),
					await ask({ prompt: 'word '.repeat(2000) }),
					await ask({ prompt: 'Hi.' }, {}, 'a-wrong-key-0000'),
				];
				assert.deepEqual(items.map(causes), [['truncated'], ['context_too_long'], ['auth_failed']]);
			});
		});
	}
}

test("the credential's Test does not take the public list of models for proof of a key", async () => {
	const { n8n, llama } = stage;
	const credential = await n8n.createCredential('llmChainOpenAiApi', {});
	const verdictOn = async (apiKey) => {
		const credentials = { ...credential, data: { apiKey, baseUrl: llama.url } };
		return (await n8n.rest('POST', '/credentials/test', { credentials })).status;
	};
	assert.deepEqual(
		[await verdictOn(llama.apiKey), await verdictOn('a-wrong-key-0000')],
		['OK', 'Error'],
	);
});

test("the library's next call does not meet the connection that it closes after a stream", async () => {
	const { url: baseUrl, apiKey } = stage.llama;
	const row = { provider: 'openai', model: 'tiny', baseUrl, apiKey, extraBody: GREETING };
	const chain = createChain({ version: 2, providers: [row] });
	for (let count = 0; count < 10; count++) {
		assert.equal((await chain.run({ prompt: 'Hi.' })).attempts.length, 1);
	}
});
