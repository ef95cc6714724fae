// Who may call the endpoint, and what one caller can learn of another.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { AuthenticationError } = require('openai');
const { waitFor } = require('../../../scripts/system/wait');
const SAMPLE = require('../../../workflows/endpoint.json');
const { HELLO, errorOf, openEndpoint } = require('./client');

function testKeys(stage) {
	test("it cannot be published without the callers' keys, or with none that is usable", async () => {
		const { n8n, credentials } = stage;
		const providers = Object.values(credentials);
		await assert.rejects(n8n.publish(SAMPLE, providers), /[Cc]redential/);

		const nameless = await n8n.createCredential('llmChainEndpointApi', { keys: 'just-a-key' });
		const { id } = await n8n.publish(SAMPLE, [nameless, ...providers]);
		// n8n registers a trigger, and so hears our objection, after it has answered.
		await waitFor(
			'the objection',
			async () =>
				JSON.stringify(await n8n.rest('GET', `/workflows/${id}/publication-status`)).includes(
					'Entry 1 is not name:key',
				),
			{ timeoutMs: 30_000 },
		);
	});

	test('a wrong, missing or removed key gets a 401, costs nothing and starts nothing', async () => {
		const { client, clientWith, credential, id, keys, post } = await openEndpoint(stage);
		await credential.update({ keys: `bob:${keys.bob}` });

		for (const caller of [client, clientWith('wrong'), clientWith(`bob:${keys.bob}`)]) {
			assert.ok(
				(await errorOf(caller.chat.completions.create(HELLO))) instanceof AuthenticationError,
			);
			assert.equal((await errorOf(caller.models.list())).status, 401);
		}
		assert.equal((await post('{', { authorization: '' })).status, 401);

		assert.deepEqual(stage.practice.anthropic.calls, []);
		const filter = encodeURIComponent(JSON.stringify({ workflowId: id }));
		assert.deepEqual((await stage.n8n.rest('GET', `/executions?filter=${filter}`)).results, []);
	});

	test('by default no caller gets a stale answer', async () => {
		const { client } = await openEndpoint(stage);
		await client.chat.completions.create(HELLO);
		stage.breakAllProviders();

		assert.equal((await errorOf(client.chat.completions.create(HELLO))).status, 503);
	});

	test("with a window set, a caller gets its own stale answer, and never another's", async () => {
		const { client, clientWith, keys } = await openEndpoint(stage, ({ parameters }) => {
			parameters.options.cacheWindowHours = 24;
		});
		stage.practice.anthropic.play({ text: "Ann's answer." });
		await client.chat.completions.create(HELLO);
		stage.breakAllProviders();

		for (const stream of [false, true]) {
			const response = await client.chat.completions.create({ ...HELLO, stream }).asResponse();
			assert.equal(response.headers.get('x-llm-chain-status'), 'stale');
			assert.match(await response.text(), /Ann's answer\./);
		}
		assert.equal((await errorOf(clientWith(keys.bob).chat.completions.create(HELLO))).status, 503);
	});

	test("a credential's expressions are resolved", async () => {
		const { clientWith, credential } = await openEndpoint(stage);
		await credential.update({ keys: '=ann:{{ "made-" + "by-an-expression" }}' });

		assert.equal((await clientWith('made-by-an-expression').models.list()).data[0].id, 'chain');
	});

	test("the execution's data holds no caller's key", async () => {
		const { client, keys, lastExecution } = await openEndpoint(stage);
		await client.chat.completions.create(HELLO);

		const { id } = await lastExecution();
		const stored = JSON.stringify(await stage.n8n.rest('GET', `/executions/${id}`));
		assert.match(stored, /practice answer/);
		assert.ok(!stored.includes(keys.ann));
	});

	test('a caller over its daily budget gets a 429, and the others go on', async () => {
		const { client, clientWith, keys } = await openEndpoint(stage, ({ parameters }) => {
			parameters.options.scopeDailyBudgetUsd = 1;
			parameters.providers.values[0].options = { inputPrice: 0, outputPrice: 50_000 };
		});
		await client.chat.completions.create(HELLO);

		const another = { ...HELLO, messages: [{ role: 'user', content: 'And now?' }] };
		const { status, code, headers } = await errorOf(client.chat.completions.create(another));
		assert.deepEqual([status, code], [429, 'insufficient_quota']);
		assert.ok(headers.get('retry-after') > 0);
		await clientWith(keys.bob).chat.completions.create(another);
		assert.equal(stage.practice.anthropic.calls.length, 2);
	});
}

module.exports = { testKeys };
