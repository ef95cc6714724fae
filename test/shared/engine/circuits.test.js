// Circuits, on a fake clock.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { story } = require('../../support/rig');
const { Traffic, shareOf } = require('./traffic');

const healthy = () => {};
const FAILS = { fails: 'server_error' };
const callsTo = ({ calls }, name) => calls.filter(({ row }) => row === name);
const stateOf = async (traffic, row) => (await traffic.circuit(row))?.state ?? 'closed';

test('a high share of failures opens a circuit, and one lucky probe does not close it', async () => {
	const primary = ({ request }) => request.isBad && FAILS;
	const traffic = new Traffic({ primary, backup: healthy });
	for (let count = 0; count < 12; count++) await traffic.answer({ isBad: count % 2 === 1 });
	assert.equal((await traffic.circuit('primary')).openedBy, 'failure_rate');

	traffic.clock.time += 5000;
	const states = [];
	while (states.length < 3) {
		assert.deepEqual(story((await traffic.answer()).result), ['primary ok']);
		states.push(await stateOf(traffic, 'primary'));
	}
	assert.deepEqual(states, ['open', 'open', 'closed']);
});

test('one failure in twenty opens nothing', async () => {
	let calls = 0;
	const traffic = new Traffic({ primary: () => ++calls % 20 === 0 && FAILS, backup: healthy });
	assert.equal(shareOf(await traffic.send(400, 1000), 'primary'), 0.95);
});

test('the first probe comes within seconds, and the waits grow to the cooldown', async () => {
	const options = { cooldownSeconds: 60 };
	const traffic = new Traffic({ primary: () => FAILS, backup: healthy }, { options });
	await traffic.send(900, 1000);
	const starts = callsTo(traffic, 'primary').map(({ at }) => at);
	const waits = starts.slice(1).map((at, index) => at - starts[index]);
	assert.ok(waits[4] <= 4000, `${waits[4]} ms`);
	assert.ok(waits.at(-1) >= 60_000 && Math.max(...waits) < 63_000, waits.join());
});

test('traffic is back within seconds of a 10 s outage', async () => {
	const traffic = new Traffic({ primary: ({ at }) => at < 10_000 && FAILS, backup: healthy });
	assert.equal(shareOf((await traffic.send(60, 1000)).slice(15), 'primary'), 1);
});

test('a row whose answers are empty is passed over, and then costs one call a request', async () => {
	const traffic = new Traffic({ primary: () => ({ text: '' }), backup: healthy });
	const requests = await traffic.send(300, 1000);
	assert.equal(shareOf(requests, 'backup'), 1);
	assert.ok(traffic.calls.length < 1.15 * requests.length, `${traffic.calls.length} calls`);
});

test('empty answers count as soon as the backup writes, however long it takes to finish', async () => {
	const traffic = new Traffic({
		primary: () => ({ text: '' }),
		backup: () => ({ writingMs: 50_000 }),
	});
	await traffic.send(20, 1000);
	assert.ok(callsTo(traffic, 'primary').length < 12, `${callsTo(traffic, 'primary').length} calls`);
});

test('probes that write a whole useless answer are spaced out', async () => {
	const traffic = new Traffic({ primary: () => ({ text: '', writingMs: 5000 }), backup: healthy });
	await traffic.send(120, 1000);
	const probes = callsTo(traffic, 'primary').filter(({ at }) => at > 15_000);
	const waits = probes.slice(1).map(({ at }, index) => at - probes[index].at);
	assert.ok(waits.length > 1 && Math.min(...waits) >= 20_000, waits.join());
});

test('a rule that no row can meet opens nothing', async () => {
	const validation = { requiredKeywords: 'unicorn' };
	const traffic = new Traffic({ primary: healthy, backup: healthy }, { validation });
	const requests = await traffic.send(40, 1000);
	assert.ok(requests.every(({ result }) => result.degraded && result.skipped.length === 0));
});

test("one caller's burst that crashes every model harms no one else", async () => {
	const plan = ({ request }) => request.isPoison && FAILS;
	const traffic = new Traffic({ primary: plan, backup: plan });
	const poisoned = [];
	traffic.clock.after(5000, () => {
		while (poisoned.length < 30) poisoned.push(traffic.ask({ isPoison: true }));
	});
	const requests = await traffic.send(100, 300);
	const others = requests.filter(({ isPoison }) => !isPoison);
	assert.equal(shareOf(others, 'primary'), 1);
	assert.ok(poisoned.every(({ result, isRequestAtFault }) => result.degraded && isRequestAtFault));
});

test('an outage of every row opens them all, and the first request after it is answered', async () => {
	let isBack = false;
	const traffic = new Traffic({ a: () => FAILS, b: () => FAILS, c: () => !isBack && FAILS });
	await traffic.send(60, 10_000);
	for (const row of 'abc') assert.equal(await stateOf(traffic, row), 'open');

	isBack = true;
	traffic.clock.time += 6000;
	assert.equal((await traffic.answer()).result.final_provider, 'c');
});

/** A quiet chain whose circuits were all opened by prompts that crash every row. */
async function poisoned(scope) {
	const plan = ({ request }) => request.isPoison && { ...FAILS, firstMs: 50 };
	const traffic = new Traffic({ primary: plan, backup: plan });
	const poison = () => traffic.answer({ isPoison: true, scope });
	for (let count = 0; count < 3; count++) await poison();
	assert.equal(await stateOf(traffic, 'backup'), 'open');
	return { traffic, poison };
}

for (const [who, scopes, prompts] of [
	['is not named', [], 1],
	['has a scope of its own', ['mallory', 'ann'], 40],
]) {
	test(`a caller who ${who} is answered right after another's prompts failed every probe`, async () => {
		for (const idleMs of [0, 60_000, 3_600_000]) {
			const { traffic, poison } = await poisoned(scopes[0]);
			traffic.clock.time += idleMs;
			for (let count = 0; count <= prompts; count++) await poison();
			const { result } = await traffic.answer({ scope: scopes[1] });
			assert.equal(result.status, 'success', `after ${idleMs} ms`);
		}
	});
}

test("a caller who comes during another's probe waits a round for it", async () => {
	const { traffic } = await poisoned();
	traffic.clock.time += 3_600_000;
	traffic.settings.rows.pop();
	traffic.ask({ isPoison: true });
	traffic.clock.after(10, () => traffic.ask());
	await traffic.clock.runOut();
	assert.deepEqual(story(traffic.requests.at(-1).result), ['primary ok']);
});

test('in an outage of every row, few requests probe early, and one prompt does so once in 5 s', async () => {
	const traffic = new Traffic({ only: () => ({ ...FAILS, firstMs: 10 }) });
	await traffic.send(40, 60_000);
	const callsOf = async (...load) => (await traffic.send(...load)).flatMap(({ calls }) => calls);
	assert.equal((await callsOf(40, 100, { question: 'the same' })).length, 1);
	traffic.clock.time += 30_000;
	const { length } = await callsOf(600, 100);
	assert.ok(length >= 6 && length <= 18, `${length} calls`);
});

test('a cooldown that was dated by a clock an hour ahead ends when the clock is put right', async () => {
	const traffic = new Traffic({
		primary: ({ request }) => request.isBad && FAILS,
		backup: healthy,
	});
	traffic.clockErrorMs = 3_600_000;
	await traffic.send(3, 1000, { isBad: true });
	traffic.clockErrorMs = 0;
	assert.deepEqual(story((await traffic.answer()).result), ['primary ok']);
});

for (const fails of ['server_error', 'auth_failed']) {
	test(`a probe after ${fails} gets the repair that any call gets, and no other probe joins it`, async () => {
		const only = ({ request, prompt }) =>
			request.isBad ? { fails } : { firstMs: 50_000, text: prompt.messages[1] ? '{}' : 'No JSON.' };
		const traffic = new Traffic({ only }, { validation: { requireJson: true } });
		await traffic.send(3, 60_000, { isBad: true });
		traffic.clock.time += 3_600_000;
		const [probe, other] = await traffic.send(2, 80_000);
		assert.deepEqual(story(probe.result), ['only invalid_json', 'only ok']);
		assert.deepEqual(story(other.result), []);
		assert.equal(await stateOf(traffic, 'only'), 'closed');
	});
}
