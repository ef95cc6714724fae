// What status, the report and reset say of costs, callers and chains that they cannot reach.

const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const { cost, percent } = require('../../dist/nodes/LlmFallbackChain/report/format');
const { freePort } = require('../../scripts/system/ports');
const { bothStores, onPostgres, run, uniqueName } = require('../support/database');
const { inTurn, story, useRig } = require('../support/rig');

const rig = useRig();

/** A call reads 10 tokens and writes 20, and so costs 2 cents. */
const priced = (provider) => ({ provider, inputPrice: 0, outputPrice: 1000 });
const rows = ['anthropic', 'openai'].map(priced);

for (const [store, on] of bothStores()) {
	describe(store, () => {
		const ask = (settings) => rig.ask(on({ rows, ...settings }));
		const status = (settings) => ask({ operation: 'status', ...settings });

		test('the known costs are added up, and the unpriced calls are counted', async () => {
			const mixed = { rows: [priced('anthropic'), 'openai'] };
			rig.practice.anthropic.play('ok', '500');
			await inTurn(2, () => ask(mixed));
			const { usage, html } = await ask({ ...mixed, operation: 'report' });
			assert.deepEqual([usage.cost_usd, usage.unpriced_calls], [0.02, 1]);
			assert.match(html, /\$0\.02\+/);
		});

		test('the cost is broken down by caller, and by what went beyond the primary', async () => {
			await ask({ options: { cacheScope: 'ann' } });
			rig.practice.anthropic.play('empty');
			await ask({ options: { cacheScope: '<bob>' } });

			const { callers, beyond_primary, first_token_ms, html } = await ask({ operation: 'report' });
			assert.deepEqual(
				callers.map(({ caller, requests, calls, usage }) => [
					caller,
					requests,
					calls,
					usage.cost_usd,
				]),
				[
					['<bob>', 1, 3, 0.06],
					['ann', 1, 1, 0.02],
				],
			);
			const { failover, repair } = beyond_primary;
			assert.deepEqual([failover.calls, failover.usage.cost_usd, repair.calls], [1, 0.02, 1]);
			assert.equal(typeof first_token_ms.p50, 'number');
			assert.match(html, /On backups.*\$0\.02.*By caller.*&#60;bob&#62;/s);
		});

		test('all chains can be covered at once', async () => {
			const chainName = uniqueName();
			await ask();
			rig.practice.anthropic.play('401');
			await inTurn(3, () => ask({ options: { chainName } }));

			const all = await status({ allChains: true });
			const requestsOf = (name) => all.chains.find(({ chain }) => chain === name).requests;
			assert.deepEqual([all.chain, requestsOf(rig.chain), requestsOf(chainName)], [null, 1, 3]);
			const [circuit, ...more] = all.circuits.filter(({ chain }) => chain === chainName);
			assert.deepEqual(
				[circuit.provider, circuit.opened_by, more],
				['anthropic', 'consecutive', []],
			);
		});

		test('a preferred row that answers is not the primary', async () => {
			await ask({ options: { preferredProvider: 'openai' } });
			assert.equal((await status()).primary_hit_rate, 0);
		});

		test('a circuit that another key opened is shown, until the row answers again', async () => {
			await inTurn(3, () => ask({ keys: { anthropic: { apiKey: 'wrong' } } }));
			const { circuits, warnings } = await status();
			assert.notEqual(circuits[0].state, 'closed');
			assert.match(warnings.join(), /anthropic was opened under another key/);

			await ask();
			const after = await status();
			assert.equal(after.circuits[0].state, 'closed');
			assert.doesNotMatch(after.warnings.join(), /another key/);
		});

		test('status and reset say that the store does not know a chain', async () => {
			await ask();
			const options = { chainName: 'misspelt' };
			const unknown = /holds nothing of the chain "misspelt"\. It holds .*Chain Name/;
			assert.match((await status({ options })).warnings.join(), unknown);

			assert.match((await rig.run(on({ operation: 'reset', options }))).error.message, unknown);
		});

		test('reset ends the wait for a rate limit', async () => {
			rig.practice.anthropic.play({ fault: '429', retryAfterSeconds: 600 }, 'ok');
			await ask();
			assert.equal((await status()).circuits[0].opened_by, 'rate_limit');
			await ask({ operation: 'reset' });
			assert.deepEqual(story(await ask()), ['anthropic ok']);
		});
	});
}

test('with Postgres down, status says that it cannot know, and reset that it did not reach it', async () => {
	const down = { credential: { port: await freePort() } };
	const { warnings, html } = await rig.ask(onPostgres('public', { ...down, operation: 'report' }));
	assert.equal(warnings.length, 1);
	assert.match(warnings[0], /circuits and figures cannot be read until it is back/);
	assert.doesNotMatch(html, /Nothing is wrong|Chain Name/);

	const { error } = await rig.run(onPostgres('public', { ...down, operation: 'reset' }));
	assert.match(error.message, /Nothing in it was reset/);
});

for (const [store, cause] of [
	['memory', /begins again at every restart/],
	['embedded', /when the embedded store's file was made/],
]) {
	test(`a report on the ${store} store claims no time before its log began`, async () => {
		await rig.ask({ store });
		const { covered_from, warnings, html } = await rig.ask({
			store,
			operation: 'report',
			periodHours: 720,
		});
		assert.ok(Date.parse(covered_from) >= Math.floor(performance.timeOrigin));
		assert.match(warnings.join(), /^The figures cover only the time since/);
		assert.match(warnings.join(), cause);
		assert.match(html, /report for the time since/);
		assert.doesNotMatch(html, /720 hours/);
	});
}

test('a report claims no time whose requests were deleted, even once the retention is raised', async () => {
	const schema = uniqueName();
	const ask = (retentionDays) => rig.ask(onPostgres(schema, { options: { retentionDays } }));
	await ask(30);
	await run(`UPDATE ${schema}.llm_requests SET logged_at = now() - interval '60 hours';
		UPDATE ${schema}.llm_chain_migrations SET applied_at = '2020-01-01'`);
	await ask(2);
	await ask(0);

	const status = (periodHours) => rig.ask(onPostgres(schema, { operation: 'status', periodHours }));
	assert.deepEqual((await status(59)).warnings, []);
	const { covered_from, warnings } = await status(72);
	assert.equal(Math.round((Date.now() - Date.parse(covered_from)) / 3_600_000), 60);
	assert.match(warnings.join(), /cover only the time since.*deleted.*Log Retention/);
});

test('only all is 100%, and a tiny cost has no exponent', () => {
	assert.deepEqual([1, 2999 / 3000, 0.5, 1 / 3000, 0].map(percent), [
		'100%',
		'99.9%',
		'50%',
		'<0.1%',
		'0%',
	]);
	assert.deepEqual(
		[5e-7, 0.01234, 1234.5, 0, null].map((cost_usd) => cost({ cost_usd })),
		['$0.0000005', '$0.012', '$1,234.50', '$0.00', 'no price'],
	);
});
