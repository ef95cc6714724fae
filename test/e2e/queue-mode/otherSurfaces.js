// The chat model and the endpoint, in queue mode and on Postgres.

const assert = require('node:assert/strict');
const { randomUUID } = require('node:crypto');
const { test } = require('node:test');
const { query } = require('../../../scripts/services/postgres');
const { openEndpoint, HELLO } = require('../endpoint/client');
const { testEveryClient } = require('../endpoint/everyClient');
const { publishAgent, streaming } = require('../support/agent');

function testOtherSurfaces(stage) {
	const loggedRows = (chain) =>
		query(stage.postgres, 'SELECT final_provider, scope FROM llm_requests WHERE chain = $1', [
			chain,
		]);

	test("the chat model's text streams from a worker, across a failover, and is logged", async () => {
		const chainName = randomUUID();
		const agent = await publishAgent(stage, (draft) => {
			Object.assign(draft.model.parameters, { store: 'postgres', options: { chainName } });
			draft.unplug(draft.memory);
			streaming(draft);
		});
		const chunks = ['The fox ', 'jumps over ', 'the lazy ', 'cat.'];
		stage.practice.anthropic.play({ chunks, fault: 'drop', afterChunks: 3, writingMs: 400 });
		stage.practice.openai.play({ rest: ' dog.' });

		const { shown, pieces } = await agent.say('Tell me.');

		assert.deepEqual([pieces[0], shown], ['The fox', 'The fox jumps over the lazy dog.']);
		assert.deepEqual(await loggedRows(chainName), [{ final_provider: 'openai', scope: '' }]);
	});

	test('the endpoint streams from the main process, and a worker gets its item', async () => {
		const endpoint = await openEndpoint(stage, ({ parameters }) => (parameters.store = 'postgres'));
		stage.practice.anthropic.play('500');
		stage.practice.openai.play({ text: 'Hello there.' });

		const stream = endpoint.client.chat.completions.stream(HELLO);

		assert.equal(await stream.finalContent(), 'Hello there.');
		const [[item]] = await endpoint.outputs();
		assert.deepEqual([item.output, item.caller], ['Hello there.', 'ann']);
		assert.deepEqual(await loggedRows(endpoint.chainName), [
			{ final_provider: 'openai', scope: 'ann' },
		]);
	});

	testEveryClient(stage, ({ parameters }) => (parameters.store = 'postgres'));
}

module.exports = { testOtherSurfaces };
