// What the embedded store keeps, and what it never writes.

const assert = require('node:assert/strict');
const { chmodSync, readdirSync, readFileSync, statSync } = require('node:fs');
const { dirname, join } = require('node:path');
const { test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { createChain } = require('../../../..');
const { embeddedStorage } = require('../../../../dist/nodes/shared/stores/embedded');
const { waitFor } = require('../../../../scripts/system/wait');
const { inTurn, times } = require('../../../support/rig');
const { record } = require('../support');
const { useFile } = require('./support');

const file = useFile();
const { rig } = file;
const filesIn = (folder) => readdirSync(folder).map((name) => join(folder, name));
const onDisk = () =>
	filesIn(dirname(file.path))
		.map((path) => readFileSync(path, 'latin1'))
		.join();
const eventsOf = ({ alerts }) => alerts.map(({ event }) => event);

test('a stale answer, an open incident and the spend outlast a restart', async () => {
	const ask = (prompt) => file.askOnce(prompt, { dailyBudgetUsd: 2 });
	const { output, warnings } = await ask('Known');
	assert.deepEqual(warnings, []);
	rig.playAll('500');
	const [stale, again] = await inTurn(2, () => ask('Known'));
	assert.deepEqual([stale.output, eventsOf(stale), eventsOf(again)], [output, ['stale'], []]);
	rig.playAll();
	assert.deepEqual(eventsOf(await ask('New')), ['recovered', 'budget']);
	assert.equal((await ask('Another')).status_code, 429);
});

const KILLS = [
	['a second before', {}, 1000, [0, 7]],
	['under a budget', { dailyBudgetUsd: 1e9 }, 0, [0, 3, 7, 20, 45]],
];
for (const [when, options, graceMs, delaysMs] of KILLS) {
	test(`after a kill the file is whole, and has every request that was returned ${when}`, async (t) => {
		for (const delayMs of delaysMs) {
			const { child, results, ended } = file.startWorker(t, { options, count: 1e6 });
			await waitFor('some answers', () => results.length > 2);
			await sleep(delayMs);
			const earlier = [...results];
			await sleep(graceMs);
			child.kill('SIGKILL');
			await ended;

			assert.equal(file.value('PRAGMA integrity_check'), 'ok');
			const rows = file.query(`SELECT figures ->> 'requestId' AS id FROM requests`);
			const logged = new Set(rows.map(({ id }) => id));
			const due = graceMs > 0 ? earlier : results;
			assert.deepEqual(
				due.filter(({ request_id, warnings }) => !logged.has(request_id) || warnings.length > 0),
				[],
			);
			assert.equal(file.value('SELECT sum(usd) FROM spend'), rows.length);
		}
	});
}

test('a budget and a report count the requests that are about to be written', async (t) => {
	const storage = embeddedStorage(file.path);
	t.after(() => storage.close());
	const logTwo = () =>
		inTurn(2, () => storage.open('request').store.append(record({ costs: [['a', 1]] })));

	await logTwo();
	const { spend } = await storage
		.open('request')
		.store.read('chain', { spend: { periods: ['month'] } });
	assert.equal(spend.month.chainUsd, 2);
	await logTwo();
	const { store } = storage.open('inspection');
	assert.equal((await store.stats('chain', { lengthMs: 60_000 })).requests[0].count, 4);
});

test('a chain that is closed leaves the file closed, although a sweep was due', async () => {
	const chain = createChain(file.options({ cacheWindowHours: 0.00001 }));
	await chain.run({ prompt: 'One' });
	await sleep(100);
	await chain.run({ prompt: 'Two' });
	await chain.close();
	await sleep(100);
	// SQLite removes its side files when the last connection closes.
	assert.deepEqual(filesIn(dirname(file.path)), [file.path]);
	assert.equal(file.count('requests'), 2);
});

test('a request that ends after its chain was closed is logged too', async (t) => {
	const chain = file.open(t);
	await inTurn(2, () => chain.run({ prompt: 'Early' }));
	const late = chain.run({ prompt: 'Late' });
	await chain.close();
	await late;
	assert.equal(file.count('requests'), 3);
});

test('four processes that start at once share one log, one spend and one alert', async (t) => {
	rig.practice.anthropic.play('401');
	const options = { rows: ['anthropic', 'openai'] };
	const results = (await times(4, () => file.startWorker(t, { options, count: 40 }).ended)).flat();
	assert.deepEqual(results.flatMap(eventsOf), ['needs_action']);
	assert.deepEqual([file.count('requests'), file.value('SELECT sum(usd) FROM spend')], [160, 160]);
});

test('no prompt and no key reaches the disk, even from a provider that quotes them', async (t) => {
	const { anthropic, openai } = rig.practice;
	const message = `Cannot do "my private question" with ${anthropic.apiKey}`;
	anthropic.play({ status: 500, body: { error: { message } } });
	openai.play({ text: 'A kept answer' });
	const options = {
		rows: ['anthropic', 'openai'],
		systemPrompt: 'private rules',
		failureThreshold: 1,
	};
	const { attempts } = await file.open(t, options).run({ prompt: 'my private question' });

	assert.match(attempts[0].message, /private question/);
	assert.match(onDisk(), /A kept answer/);
	for (const secret of ['private', anthropic.apiKey, openai.apiKey]) {
		assert.ok(!onDisk().includes(secret), secret);
	}
});

test('an answer is erased once the cache has no use for it, and never written without a cache', async () => {
	rig.practice.openai.play({ text: 'first answer' }, { text: 'second answer' });
	await file.askOnce('One', { cacheWindowHours: 0.0003 });
	await sleep(1100);
	await file.askOnce('Two', { cacheWindowHours: 0 });
	assert.doesNotMatch(onDisk(), /(first|second) answer/);
});

test('only its owner can read it', async (t) => {
	const modeOf = (path) => statSync(path).mode & 0o777;
	await file.askOnce('One');
	assert.deepEqual([modeOf(dirname(file.path)), modeOf(file.path)], [0o700, 0o600]);

	chmodSync(file.path, 0o644);
	await file.open(t).run({ prompt: 'Two' });
	assert.deepEqual(filesIn(dirname(file.path)).map(modeOf), [0o600, 0o600, 0o600]);
});

test('the path must be one, and Postgres cannot be asked for too', () => {
	assert.throws(() => createChain(file.options({ sqlite: true })), /sqlite.*must be the path/);
	assert.throws(
		() => createChain(file.options({ postgres: 'postgres://127.0.0.1' })),
		/together with postgres/,
	);
});
