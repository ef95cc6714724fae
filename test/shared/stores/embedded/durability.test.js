// What the embedded store keeps, and what it never writes.

const assert = require('node:assert/strict');
const { chmodSync, readdirSync, readFileSync, statSync } = require('node:fs');
const { dirname, join } = require('node:path');
const { test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { createChain } = require('../../../..');
const { waitFor } = require('../../../../scripts/system/wait');
const { inTurn, times } = require('../../../support/rig');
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

test('after a kill at any moment the file is whole, and has every request that was returned', async (t) => {
	const returned = [];
	for (const delayMs of [0, 3, 7, 20, 45]) {
		const { child, results, ended } = file.startWorker(t, { count: 1e6 });
		await waitFor('an answer', () => results.length > 0);
		await sleep(delayMs);
		child.kill('SIGKILL');
		returned.push(...(await ended));

		assert.equal(file.value('PRAGMA integrity_check'), 'ok');
		const logged = file
			.query(`SELECT figures ->> 'requestId' AS id FROM requests`)
			.map(({ id }) => id);
		assert.deepEqual(
			returned.filter(({ request_id }) => !logged.includes(request_id)),
			[],
		);
		assert.equal(file.value('SELECT sum(usd) FROM spend'), logged.length);
	}
	assert.deepEqual(
		returned.flatMap(({ warnings }) => warnings),
		[],
	);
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
