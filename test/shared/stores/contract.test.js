// What every store must do, seen by two workers that share it.

const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { circuitCell } = require('../../../dist/nodes/shared/engine/breaker/circuitCell');
const { NEW_CIRCUIT } = require('../../../dist/nodes/shared/engine/breaker/circuit');
const { ALL_CHAINS, cellOf, unchanged } = require('../../../dist/nodes/shared/engine/cells');
const windows = require('../../../dist/nodes/shared/alerts/windows');
const { record, storePairs } = require('./support');

const HOUR = { lengthMs: 3_600_000 };
const times = (count, work) => Promise.all(Array.from({ length: count }, (_, n) => work(n)));
const circuit = (failures) => ({
	key: 'key',
	provider: 'a',
	model: 'model',
	circuit: { ...NEW_CIRCUIT, failures },
});

for (const [kind, open] of storePairs) {
	describe(kind, () => {
		for (const [cell, first, second] of [
			[cellOf('chain', 'new-kind', 'é'), { row: 'Zweite 🙂 \0 \ud83d', at: 1.5 }, [0]],
			[circuitCell('chain', 'key'), circuit(1), circuit(2)],
		]) {
			test(`the cell "${cell.key}" is created, left alone, changed and deleted`, async (t) => {
				const [one, other] = await open(t);
				const created = await one.update(cell, () => first);
				assert.deepEqual([created.before, created.after], [undefined, first]);
				assert.deepEqual((await other.read('chain')).cells, new Map([[cell.key, first]]));
				assert.deepEqual((await other.append(record())).cells.get(cell.key), first);
				assert.equal((await other.read('another')).cells.size, 0);

				const kept = await other.update(cell, unchanged);
				assert.equal(kept.after, kept.before);
				assert.deepEqual((await other.update(cell, () => second)).before, first);
				assert.deepEqual((await one.update(cell, () => undefined)).before, second);
				assert.equal((await other.read('chain')).cells.size, 0);
			});
		}

		test('600 updates at once each see another value', async (t) => {
			const stores = await open(t);
			const cell = cellOf('chain', 'count');
			const changes = await times(600, (n) => stores[n % 2].update(cell, (sum = 0) => sum + 1));
			assert.equal(new Set(changes.map(({ after }) => after)).size, 600);
		});

		test('cells are written with a request, also those that all chains share', async (t) => {
			const [one, other] = await open(t);
			const [own, shared] = [cellOf('chain', 'speed', 'a'), cellOf(ALL_CHAINS, 'speed', 'a')];
			const put = (value) =>
				one.append({ ...record(), cells: [own, shared].map((cell) => ({ cell, value })) });
			await times(3, put);
			assert.equal((await put(9)).cells.get(own.key), 9);
			assert.equal((await other.update(shared, unchanged)).after, 9);
			assert.deepEqual(await other.chains(), ['chain']);
		});

		test('one claim wins a window, and those that lose are counted', async (t) => {
			const [one, other] = await open(t);
			const claim = (store) => windows.claimWindow(store, 'chain', 'alert', 60_000);
			const claims = await times(20, (n) => claim(n % 2 ? one : other));
			assert.equal(claims.filter(({ won }) => won).length, 1);
			assert.equal((await one.read('chain')).cells.size, 0);

			const [window] = (await other.read(' windows of chain')).cells.values();
			assert.equal(window.heldBack, 19);
			await windows.endWindows(one, 'chain');
			assert.equal((await claim(other)).won, true);
		});

		test('an answer is found by its prompt, age and source', async (t) => {
			const [one, other] = await open(t);
			const keep = (text, source, cacheForMs = 60_000) =>
				one.append({ ...record({ text, cacheWindowMs: 60_000 }), source, cacheForMs });
			const find = async (sources, query) => {
				const answer = { promptHash: 'hash', maxAgeMs: 60_000, exact: false, sources, ...query };
				return (await other.read('chain', { answer })).answer?.output;
			};
			await keep('Old 🙂', 'big');
			await sleep(5);
			await keep('New', 'small');
			await keep('Of a tenant', 'big\ntenant');
			await keep('Not to be kept', 'big', 0);
			await sleep(5);

			assert.equal(await find(['big']), 'New');
			assert.equal(await find(['big'], { exact: true }), 'Old 🙂');
			assert.equal(await find(['small\ntenant']), 'Of a tenant');
			assert.equal(await find(['big\nanother tenant']), undefined);
			assert.equal(await find(['big'], { promptHash: 'other' }), undefined);
			assert.equal(await find(['big'], { maxAgeMs: 1 }), undefined);
		});

		test("the day's spend is counted by chain, row and caller", async (t) => {
			const stores = await open(t);
			const costs = [
				['a', 0.25],
				['a', 0.25],
				['__proto__', 1],
				['unpriced', null],
			];
			await times(40, (n) =>
				stores[n % 2].append(record({ costs, cacheScope: n < 10 ? 'ann' : '' })),
			);
			const spendOf = async (chain, scope) =>
				(await stores[0].read(chain, { spend: { scope, periods: ['day'] } })).spend.day;
			assert.deepEqual(await spendOf('chain', 'ann'), {
				chainUsd: 60,
				scopeUsd: 15,
				rowUsd: { a: 20, ['__proto__']: 40 },
			});
			assert.equal((await spendOf('chain', 'bob')).scopeUsd, 0);
			assert.deepEqual(await spendOf('other', 'ann'), { chainUsd: 0, scopeUsd: 0, rowUsd: {} });
		});

		test('the log says where a request ran and why it failed over, for any period', async (t) => {
			const [one, other] = await open(t);
			const workflow = { workflowId: 'w1', workflowName: 'Invoices 🙂' };
			const costs = [
				['a', 1],
				['b', 2],
			];
			const failedOver = { ...record({ costs }), origin: { ...workflow, executionId: '7' } };
			const stopped = record({ chainName: 'second' });
			Object.assign(stopped.result, { status: 'stopped', latency_ms: 9000 });
			await one.append(record());
			await one.append(failedOver);
			await one.append(stopped);

			const stats = await other.stats('chain', HOUR);
			const [{ at, ...trouble }, ...more] = stats.recentTroubles;
			const { request_id: requestId } = failedOver.result;
			const where = { chain: 'chain', workflowId: 'w1', executionId: '7', requestId, scope: '' };
			const what = { outcome: 'failed_over', provider: 'b', cause: 'empty' };
			const failures = [{ provider: 'a', reason: 'empty' }];
			assert.deepEqual([trouble, more], [{ ...where, ...what, failures }, []]);
			assert.deepEqual(
				stats.recentFailures.map((failure) => [failure.requestId, failure.provider]),
				[[requestId, 'a']],
			);
			assert.deepEqual([stats.callers[0].requests, stats.callers[0].costUsd], [2, 3]);

			const all = await other.stats(undefined, HOUR);
			const count = ({ requests }) => requests.reduce((sum, line) => sum + line.count, 0);
			assert.deepEqual([count(all), all.latencyMs], [3, { p50: 5, p95: 5 }]);
			assert.equal(count(await other.stats(undefined, { ...HOUR, endsAt: at - 60_000 })), 0);
			assert.equal(count(await other.stats(undefined, { ...HOUR, endsAt: at + 60_000 })), 3);
		});

		test('a request gets the execution that began after it was logged', async (t) => {
			const [one, other] = await open(t);
			const costs = [
				['a', 1],
				['b', 2],
			];
			const records = [record({ costs }), record({ costs })];
			for (const failedOver of records) await one.append(failedOver);
			await other.setExecution(records[0].result.request_id, '12');

			const { recentTroubles } = await one.stats('chain', HOUR);
			const executionOf = ({ result }) =>
				recentTroubles.find(({ requestId }) => requestId === result.request_id).executionId;
			assert.deepEqual(records.map(executionOf), ['12', null]);
		});
	});
}
