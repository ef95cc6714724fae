// Monthly spend, and the caps in force, on every store.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { capsIn, unsavedCaps } = require('../../../dist/nodes/shared/engine/budgets/capsInForce');
const { run, uniqueName } = require('../../support/database');
const { newPath, openPostgres, openSqlite, record, storePairs } = require('./support');
const { MemoryStore } = require('../../../dist/nodes/shared/stores/memory');

const QUERY = { spend: { scope: 'ann', periods: ['day', 'month'] } };
const charging = (usd, cacheScope = 'ann') => record({ costs: [['a', usd]], cacheScope });
const totals = (usd) => ({ chainUsd: usd, scopeUsd: usd, rowUsd: { a: usd } });

for (const [name, open] of [
	['memory', () => new MemoryStore()],
	['embedded', (t) => openSqlite(t, newPath())],
]) {
	test(`${name}: a month holds all of its days, and no other`, async (t) => {
		t.mock.timers.enable({ apis: ['Date'] });
		const store = open(t);
		for (const [time, usd] of [
			['2028-01-31T23:59Z', 1],
			['2028-02-01T00:00Z', 2],
			['2028-02-29T23:59Z', 4],
		]) {
			t.mock.timers.setTime(Date.parse(time));
			await store.append(charging(usd));
		}
		assert.deepEqual((await store.read('chain', QUERY)).spend, {
			day: totals(4),
			month: totals(6),
		});
	});
}

test('postgres: a month holds all of its days, and no other', async (t) => {
	const schema = uniqueName();
	const store = openPostgres(t, schema);
	await store.append(charging(1));
	// A dollar on each of the 40 days before.
	await run(`INSERT INTO ${schema}.llm_spend
		SELECT chain, day - back, kind, name, slot, usd FROM ${schema}.llm_spend, generate_series(1, 40) AS back`);
	const { now, spend } = await store.read('chain', QUERY);
	assert.deepEqual(spend, { day: totals(1), month: totals(new Date(now).getUTCDate()) });
});

for (const [name, open] of storePairs) {
	test(`${name}: a reader without settings finds the caps, until they are removed`, async (t) => {
		const [writer, reader] = await open(t);
		const logWith = async (budgets, scope) => {
			const request = { policy: { chainName: 'chain', ...budgets }, rows: [] };
			const cells = unsavedCaps(request, await writer.read('chain'), 'node');
			await writer.append({ ...charging(1, scope), cells });
			return cells.length;
		};
		const budgets = {
			monthlyBudgetUsd: 100,
			scopeDailyBudgetUsd: 5,
			callerDailyBudgetsUsd: [['bob', 7]],
		};
		assert.deepEqual([await logWith(budgets, 'ann'), await logWith(budgets, 'bob')], [1, 0]);
		assert.deepEqual(await capsIn(reader, 'chain', ['ann', '']), [
			{ of: 'chain', name: 'chain', period: 'month', capUsd: 100, spentUsd: 2 },
			{ of: 'scope', name: 'ann', period: 'day', capUsd: 5, spentUsd: 1 },
			{ of: 'scope', name: 'bob', period: 'day', capUsd: 7, spentUsd: 1 },
		]);
		await logWith({}, 'ann');
		assert.deepEqual(await capsIn(reader, 'chain', ['ann']), []);
	});
}

test('postgres: the log marks an estimate, and holds what was counted for an unpriced call', async (t) => {
	const schema = uniqueName();
	const store = openPostgres(t, schema);
	const unpriced = charging(null);
	Object.assign(unpriced.attempts[0].usage, { estimated: true, assumed_cost_usd: 2 });
	await store.append(unpriced);
	assert.deepEqual(
		await run(`SELECT cost_usd, estimated, assumed_cost_usd FROM ${schema}.llm_attempts`),
		[{ cost_usd: null, estimated: true, assumed_cost_usd: 2 }],
	);
	assert.deepEqual((await store.read('chain', QUERY)).spend.day, totals(2));
});
