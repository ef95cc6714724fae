// What the embedded store deletes, and what a wrong clock cannot make it delete.

const assert = require('node:assert/strict');
const { statSync } = require('node:fs');
const { test } = require('node:test');
const { systemClock } = require('../../../../dist/nodes/shared/base/clock');
const { waitFor } = require('../../../../scripts/system/wait');
const { inTurn } = require('../../../support/rig');
const { openSqlite, record } = require('../support');
const { useFile } = require('./support');

const DAY_MS = 86_400_000;
const file = useFile();

test("retention deletes a node's own requests, also of a chain that has gone quiet", async () => {
	await file.askOnce('Kept', { rows: ['anthropic'], retentionDays: 0 });
	await file.askOnce('Deleted');
	await file.askOnce('Deleted', { chainName: 'quiet' });
	file.query(`UPDATE requests SET at = at - ${63 * DAY_MS}`);
	file.query(`UPDATE cells SET changed_at = changed_at - ${100 * DAY_MS}`);

	await file.askOnce('New');
	await waitFor('the sweep', () => file.count('requests') === 2);
	assert.deepEqual(file.query(`SELECT figures ->> 'provider' AS row FROM requests`), [
		{ row: 'anthropic' },
		{ row: 'openai' },
	]);
});

test('by default, all of last month is still there on the last day of this one', async (t) => {
	const now = t.mock.method(Date, 'now', () => Date.parse('2030-07-01T00:00:00Z'));
	await file.askOnce('On the first of July');
	now.mock.mockImplementation(() => Date.parse('2030-08-31T23:59:00Z'));
	await file.askOnce('On the last of August');
	assert.equal(file.count('requests'), 2);
});

test('past its size it drops the oldest requests and answers, and says up to when', async (t) => {
	const mostBytes = 500_000;
	const store = openSqlite(t, file.path, mostBytes);
	// A changed setting starts a sweep, as otherwise the passing of a minute does.
	const append = (n) => {
		const request = record({ text: 'x'.repeat(2000), cacheWindowMs: DAY_MS + Math.floor(n / 50) });
		request.result.prompt_hash = `hash ${n}`;
		return store.append({ ...request, source: '', cacheForMs: DAY_MS });
	};
	await inTurn(3001, append);

	const afterRestart = openSqlite(t, file.path);
	const isKept = async (n) => {
		const answer = { promptHash: `hash ${n}`, maxAgeMs: DAY_MS, sources: [''] };
		return (await afterRestart.read('chain', { answer })).answer !== undefined;
	};
	assert.deepEqual([await isKept(2900), await isKept(2990)], [false, true]);
	const { droppedUpTo } = await store.stats('chain', { lengthMs: DAY_MS });
	assert.ok(droppedUpTo > 0 && droppedUpTo <= file.value('SELECT min(at) FROM requests'));
	assert.ok(file.count('requests') > 300);
	assert.ok(statSync(file.path).size < 1.2 * mostBytes);
});

for (const store of ['embedded', 'memory']) {
	test(`on the ${store} store, a clock that jumps ahead and back spoils no budget`, async (t) => {
		const [realWall, realSteady] = [Date.now, systemClock.now];
		const noon = DAY_MS / 2 - (realWall() % DAY_MS);
		let [aheadMs, passedMs] = [0, 0];
		t.mock.method(Date, 'now', () => realWall() + noon + passedMs + aheadMs);
		t.mock.method(systemClock, 'now', () => realSteady() + passedMs);
		const chain = file.open(t, {
			dailyBudgetUsd: 1,
			...(store === 'memory' && { sqlite: undefined }),
		});
		const askAt = async (ahead, laterMs = 120_000) => {
			[aheadMs, passedMs] = [ahead, passedMs + laterMs];
			const { status_code, alerts } = await chain.run({ prompt: `At ${passedMs}` });
			return [status_code, alerts.length];
		};

		assert.deepEqual(await askAt(0), [200, 1]);
		await askAt(400 * DAY_MS);
		assert.equal((await askAt(0))[0], 429);
		assert.deepEqual(await askAt(0, DAY_MS), [200, 1]);
		assert.equal((await askAt(0))[0], 429);
		if (store === 'embedded') assert.equal(file.count('requests'), 5);
	});
}
