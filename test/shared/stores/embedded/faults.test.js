// Whatever is wrong with the file, the request is answered and its item names the cause.

const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { dirname, join } = require('node:path');
const { DatabaseSync } = require('node:sqlite');
const { test } = require('node:test');
const { MIGRATIONS } = require('../../../../dist/nodes/shared/stores/sqlite/schema');
const { waitFor } = require('../../../../scripts/system/wait');
const { inTurn } = require('../../../support/rig');
const { useFile } = require('./support');

const file = useFile();
const { rig } = file;

function assertAnswered({ status_code, warnings }, cause) {
	assert.equal(status_code, 200);
	assert.match(warnings.join(), cause);
}

function lock(t) {
	const locker = new DatabaseSync(file.path);
	t.after(() => locker.close());
	locker.exec('BEGIN EXCLUSIVE');
	return () => locker.exec('COMMIT');
}

const setAside = () =>
	fs
		.readdirSync(dirname(file.path))
		.filter((name) => /ruined.*Z$/.test(name))
		.map((name) => join(dirname(file.path), name));

test('on a full disk memory serves, the budget holds, and the file stays whole', async (t) => {
	const job = { options: { dailyBudgetUsd: 60 }, count: 61, shell: 'ulimit -f 400' };
	const results = await file.startWorker(t, job).ended;
	assert.deepEqual(results[0].warnings, []);
	assertAnswered(results[59], /disk is full.*not logged yet/);
	assert.equal(results[60].status_code, 429);
	assert.equal(file.value('PRAGMA integrity_check'), 'ok');
});

test('a read-only folder', async (t) => {
	fs.mkdirSync(dirname(file.path), { mode: 0o555 });
	const [result] = await file.startWorker(t, { count: 1, isUnprivileged: true }).ended;
	assertAnswered(result, /store\.sqlite cannot be used, as it or its folder is read-only/);
});

test('a locked file still gives its answers, and gets all that it missed once it is free', async (t) => {
	const { output } = await file.askOnce('Known');
	const unlock = lock(t);
	const chain = file.open(t);
	assertAnswered(
		await chain.run({ prompt: 'New' }),
		/another program has locked it.*not logged yet/,
	);
	rig.playAll('500');
	const [first, second] = await inTurn(2, () => chain.run({ prompt: 'Known' }));
	assert.deepEqual([first.output, first.alerts.length, second.alerts.length], [output, 1, 0]);

	unlock();
	await waitFor('the log', () => file.count('requests') === 4);
	await waitFor('the incident', () => file.count(`cells WHERE key = 'incident'`));
	assert.deepEqual((await chain.run({ prompt: 'Known' })).warnings, []);
});

test('a lock that begins between two requests loses neither, and later items name it', async (t) => {
	const chain = file.open(t);
	await chain.run({ prompt: 'One' });
	const unlock = lock(t);
	let count = 1;
	await waitFor('the warning', async () => {
		const { warnings } = await chain.run({ prompt: `Question ${count++}` });
		return /another program has locked it/.test(warnings.join());
	});
	unlock();
	await waitFor('the log', () => file.count('requests') === count);
});

test('a short lock is waited for, while the process goes on', async (t) => {
	const chain = file.open(t, { dailyBudgetUsd: 100 });
	await chain.run({ prompt: 'One' });
	rig.practice.openai.play(() => (setTimeout(lock(t), 50), 'ok'));
	assert.deepEqual((await chain.run({ prompt: 'Two' })).warnings, []);
});

test('what a lock held back is written at a normal exit', async (t) => {
	await file.askOnce('One');
	const unlock = lock(t);
	const { child, results, ended } = file.startWorker(t, { count: 2, exitsOnInput: true });
	await waitFor('the answers', () => results.length === 2);
	assert.equal(file.count('requests'), 1);
	child.stdin.end('\n');
	// Another process may be writing just then.
	setTimeout(unlock, 50);
	await ended;
	assert.equal(file.count('requests'), 3);
});

test('an exit waits for a lasting lock once, and not for each thing that is left to write', async (t) => {
	await file.askOnce('One');
	lock(t);
	const script = `
		const [module, path] = process.argv.slice(1);
		const { store } = require(module).embeddedStorage(path).open('request');
		const write = (_, n) => store.update({ chain: 'chain', key: 'cell ' + n }, () => n);
		Promise.all(Array.from({ length: 200 }, write)).then(() => console.log('exits'));`;
	const module = require.resolve('../../../../dist/nodes/shared/stores/embedded');
	const options = { timeout: 20_000, killSignal: 'SIGKILL', encoding: 'utf8', stdio: 'pipe' };
	const printed = execFileSync(process.execPath, ['-e', script, module, file.path], options);
	assert.equal(printed, 'exits\n');
});

for (const [damage, ruin] of [
	['is no database', () => Buffer.from('Something else entirely. '.repeat(100))],
	['was cut short', (bytes) => bytes.subarray(0, 5000)],
	['has ruined pages', (bytes) => bytes.fill(0xff, 8192)],
]) {
	test(`a file that ${damage} is set aside as it is, and a new one begins`, async (t) => {
		await file.askOnce('One');
		const ruined = ruin(fs.readFileSync(file.path));
		fs.writeFileSync(file.path, ruined);

		const chain = file.open(t);
		assertAnswered(
			await chain.run({ prompt: 'Two' }),
			/damaged, and has been set aside as .*ruined/,
		);
		assert.deepEqual((await chain.run({ prompt: 'Three' })).warnings, []);
		assert.deepEqual(
			setAside().map((path) => fs.readFileSync(path)),
			[ruined],
		);
		await chain.close();
		assert.equal(file.count('requests'), 2);
	});
}

test('when one process sets the file aside, the others follow it to the new one', async (t) => {
	const other = file.open(t);
	await other.run({ prompt: 'One' });
	file.query(`INSERT INTO cells VALUES ('${rig.chain}', 'incident', '{"cut', 0)`);
	assertAnswered((await file.startWorker(t, { count: 1 }).ended)[0], /set aside/);

	assert.deepEqual((await other.run({ prompt: 'Two' })).warnings, []);
	await other.close();
	assert.deepEqual([file.count('requests'), setAside().length], [2, 1]);
	assert.equal(file.query('SELECT id FROM requests', setAside()[0]).length, 1);
});

test("another program's database is left untouched", async (t) => {
	fs.mkdirSync(dirname(file.path));
	file.query('CREATE TABLE theirs (name)');
	const before = fs.readFileSync(file.path);
	t.mock.method(process, 'emitWarning', () => {});
	assertAnswered(await file.askOnce('One'), /another program's database/);
	assert.deepEqual(fs.readFileSync(file.path), before);
});

test('without node:sqlite, memory serves', async (t) => {
	t.mock.method(process, 'getBuiltinModule', () => undefined);
	const chain = file.open(t);
	assertAnswered(await chain.run({ prompt: 'One' }), /needs Node 22\.13 or later/);
	rig.playAll('500');
	assert.equal((await chain.run({ prompt: 'One' })).status, 'stale');
});

test('a later migration runs once on an older file, which an earlier release can still use', async () => {
	await file.askOnce('One');
	MIGRATIONS.push('ALTER TABLE requests ADD COLUMN later TEXT');
	const upgraded = await inTurn(2, () => file.askOnce('Two')).finally(() => MIGRATIONS.pop());
	const earlier = await file.askOnce('Three');
	assert.deepEqual(
		[...upgraded, earlier].flatMap(({ warnings }) => warnings),
		[],
	);
	assert.equal(file.count('requests WHERE later IS NULL'), 4);
	assert.equal(file.value('SELECT revision FROM about'), MIGRATIONS.length + 1);
});

test('a file of a later version is left untouched, even by a process that has it open', async (t) => {
	t.mock.method(process, 'emitWarning', () => {});
	const running = file.open(t);
	await running.run({ prompt: 'One' });
	file.query('PRAGMA user_version = 99');
	assertAnswered(await running.run({ prompt: 'Two' }), /version 99, newer.*Upgrade the package/);
	assertAnswered(await file.askOnce('Three'), /version 99/);
	await running.close();
	assert.equal(file.count('requests'), 1);
});
