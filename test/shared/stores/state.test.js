const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const { uniqueName } = require('../../support/database');
const { record, storePairs } = require('./support');

for (const [kind, open] of storePairs) {
	describe(kind, () => {
		test('state is created, left alone, changed and deleted', async (t) => {
			const [one, other] = await open(t);
			const state = { row: 'Zweite 🙂 \0 \ud83d', at: 1.5 };
			const created = await one.updateState('chain', 'incident', () => state);
			assert.deepEqual([created.before, created.after], [undefined, state]);
			assert.deepEqual((await other.readChain('chain')).incident, state);
			assert.deepEqual((await other.append(record())).incident, state);
			assert.equal((await other.readChain(uniqueName())).incident, undefined);

			const kept = await other.updateState('chain', 'incident', (same) => same);
			assert.equal(kept.after, kept.before);
			await other.updateState('chain', 'incident', () => undefined);
			assert.equal((await one.readChain('chain')).incident, undefined);
		});

		test('600 updates at once from two workers each see another value', async (t) => {
			const stores = await open(t);
			const changes = await Promise.all(
				Array.from({ length: 600 }, (_, n) =>
					stores[n % 2].updateState('chain', 'count', (count = 0) => count + 1),
				),
			);
			assert.equal(new Set(changes.map(({ after }) => after)).size, 600);
		});

		test("the day's spend is counted by chain, row and caller", async (t) => {
			const stores = await open(t);
			const costs = [
				['a', 0.25],
				['a', 0.25],
				['__proto__', 1],
				['unpriced', null],
			];
			await Promise.all(
				Array.from({ length: 40 }, (_, n) =>
					stores[n % 2].append(record({ costs, cacheScope: n < 10 ? 'ann' : '' })),
				),
			);
			assert.deepEqual(await stores[0].readSpend('chain', 'ann'), {
				chainUsd: 60,
				scopeUsd: 15,
				rowUsd: { a: 20, ['__proto__']: 40 },
			});
			assert.equal((await stores[1].readSpend('chain', 'bob')).scopeUsd, 0);
			const nothing = { chainUsd: 0, scopeUsd: 0, rowUsd: {} };
			assert.deepEqual(await stores[1].readSpend('other', 'ann'), nothing);
		});
	});
}
