// Caps over real sockets and real stores: two workers, and a provider that keeps its own bill.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { createChain } = require('../../..');
const { capsIn } = require('../../../dist/nodes/shared/engine/budgets/capsInForce');
const { PRICES, billOf } = require('../../../scripts/practice/anthropic/cache');
const { connection, uniqueName } = require('../../support/database');
const { times, useRig } = require('../../support/rig');
const { seeded } = require('../engine/world');
const { newPath, openPostgres, openSqlite } = require('../stores/support');

const rig = useRig();
const CAP_USD = 0.5;
/** 10,000 tokens, or $0.03. */
const TEXT = 'word '.repeat(8000);

const STORES = {
	embedded: (t, path = newPath()) => [{ sqlite: path }, openSqlite(t, path)],
	postgres: (t, schema = uniqueName()) => [
		{ postgres: connection, postgresSchema: schema },
		openPostgres(t, schema),
	],
};

for (const [name, open] of Object.entries(STORES)) {
	test(`on the ${name} store, a burst with stops, cuts and a 429 stays within the cap`, async (t) => {
		const [storeOptions, store] = open(t);
		await store.read('default');
		const { anthropic } = rig.practice;
		const { apiKey, baseUrl } = anthropic;
		const prices = { inputPrice: PRICES.input, outputPrice: PRICES.output };
		const providers = [{ provider: 'anthropic', model: rig.model, apiKey, baseUrl, ...prices }];
		const options = { monthlyBudgetUsd: CAP_USD, promptCaching: 'off', failureThreshold: 50 };
		const workers = [0, 1].map(() => createChain({ providers, ...options, ...storeOptions }));
		t.after(() => Promise.all(workers.map((worker) => worker.close())));

		const random = seeded(7);
		anthropic.play({ fault: '429', headers: { 'retry-after': '1' } }, () => ({
			fault: random() < 0.2 ? 'drop' : 'ok',
			text: 'Here is a short answer for you.',
			countsTokens: true,
			writingMs: 100,
		}));
		await times(40, async (n) => {
			const stream = workers[n % 2].stream({ prompt: `${n}. ${TEXT}` });
			for await (const piece of stream) if (piece && n % 5 === 0) break;
			await stream.result.catch(() => {});
		});

		const billUsd = billOf(anthropic.calls);
		assert.ok(billUsd > 0.9 * CAP_USD && billUsd < 1.01 * CAP_USD, `$${billUsd} was billed`);
		const [{ spentUsd, ...cap }] = await capsIn(store, 'default', []);
		assert.deepEqual(cap, { of: 'chain', name: 'default', period: 'month', capUsd: CAP_USD });
		assert.ok(Math.abs(spentUsd / billUsd - 1) < 0.01, `$${spentUsd} was counted of $${billUsd}`);
		const stats = await store.stats('default', { lengthMs: 3_600_000 });
		const loggedUsd = stats.calls.reduce((sum, { costUsd }) => sum + costUsd, 0);
		assert.equal(loggedUsd.toFixed(8), spentUsd.toFixed(8));
		assert.equal(
			stats.requests.reduce((sum, { count }) => sum + count, 0),
			40,
		);
	});
}

test('requests whose scope comes out empty share one caller budget, and spend nobody else’s', async () => {
	const { apiKey, baseUrl } = rig.practice.openai;
	// Each call writes 20 tokens, and so costs a dollar.
	const row = {
		provider: 'openai',
		model: rig.model,
		apiKey,
		baseUrl,
		inputPrice: 0,
		outputPrice: 50_000,
	};
	const chain = createChain({ providers: [row], scopeDailyBudgetUsd: 2 });
	const codes = [];
	for (const cacheScope of ['', 'tenant-undefined', undefined, 'ada']) {
		codes.push((await chain.run({ prompt: 'Hi' }, { cacheScope })).status_code);
	}
	assert.deepEqual(codes, [200, 200, 429, 200]);
});
