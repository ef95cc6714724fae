// What a chain with little traffic learns of its rows' speed, on a fake clock.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { forgetSpeed } = require('../../../dist/nodes/shared/engine/rows/rowMemory');
const { story } = require('../../support/rig');
const { FOREVER, Traffic, shareOf } = require('./traffic');

const MINUTE = 60_000;
const GAP = 15 * MINUTE;
const HANGS = { plan: { firstMs: FOREVER } };
const THINKS = { plan: { firstMs: 28_000 } };
const WRITES = { plan: { words: 60, wordMs: 40 } };
const CRAWLS = { plan: { words: 60, wordMs: 700 } };

/** A chain whose primary plays each request's `plan`. Its requests come one by one, `gapMs` apart. */
class QuietChain extends Traffic {
	constructor(backup = () => {}) {
		super({ primary: ({ request }) => request.plan, backup });
	}

	async sendQuietly(count, request, gapMs = GAP) {
		const requests = [];
		while (requests.length < count) {
			this.clock.time = Math.max(this.clock.time, (this.requests.at(-1)?.at ?? 0) + gapMs);
			requests.push(await this.answer(request));
		}
		return requests;
	}

	/** How long each of these requests waited for the primary, in whole seconds. */
	async waits(...traffic) {
		const requests = await this.sendQuietly(...traffic);
		return requests.map(({ calls: [{ at, to }] }) => Math.round((to - at) / 1000));
	}
}

async function afterAnswers(count, request, backup) {
	const chain = new QuietChain(backup);
	await chain.sendQuietly(count, request);
	return chain;
}

test('the limit narrows as the first answers add up', async () => {
	const waits = [];
	for (const count of [0, 2, 4, 12, 60]) {
		waits.push(...(await (await afterAnswers(count)).waits(1, HANGS)));
	}
	assert.deepEqual(waits, [60, 27, 18, 12, 10]);
});

test('a row that hangs gets 3 s from each probe, and is back with its first answer', async () => {
	const chain = await afterAnswers(12);
	assert.deepEqual(await chain.waits(8, HANGS), [12, 4, 3, 4, 3, 3, 3, 4]);
	assert.equal(shareOf(await chain.sendQuietly(5), 'primary'), 1);
	assert.equal((await chain.circuit('primary')).state, 'closed');
});

test('a row that has only ever hung gets its whole timeout ever more seldom, down to one probe in 16', async () => {
	const waits = await new QuietChain().waits(64, HANGS);
	assert.deepEqual([...new Set(waits)], [60, 3]);
	assert.deepEqual(
		waits.flatMap((wait, index) => (wait === 60 ? index + 1 : [])),
		[1, 2, 4, 8, 16, 32, 48, 64],
	);
});

test('a model that thinks gets to answer after it has only ever hung', async () => {
	const chain = new QuietChain();
	await chain.sendQuietly(5, HANGS);
	assert.equal(shareOf((await chain.sendQuietly(12, THINKS)).slice(2), 'primary'), 1);
});

test('a slow model that hangs does not get its whole timeout from every probe', async () => {
	const chain = await afterAnswers(12, { plan: { firstMs: 45_000 } });
	assert.deepEqual(await chain.waits(6, HANGS), [60, 60, 30, 60, 30, 30]);
});

test('an error that is slow to come counts as a hang', async () => {
	const plan = { firstMs: 40_000, fails: 'server_error' };
	assert.deepEqual(await new QuietChain().waits(6, { plan }), [40, 40, 3, 40, 3, 3]);
});

test('a restart forgets neither the samples nor the hang', async () => {
	const chain = await afterAnswers(12);
	const waits = [];
	while (waits.length < 3) {
		chain.restart();
		waits.push(...(await chain.waits(1, HANGS)));
	}
	assert.deepEqual(waits, [12, 4, 3]);
});

test('workers that take turns learn from each other', async () => {
	const chain = new QuietChain();
	const workers = [0, 1, 2].map(() => (chain.restart(), chain.memories));
	for (let count = 0; count < 12; count++) {
		await chain.sendQuietly(1, { memories: workers[count % 3] });
	}
	assert.deepEqual(await chain.waits(1, { ...HANGS, memories: workers[0] }), [12]);
});

test('a new chain starts from what another knows of the same model, unless that was reset', async () => {
	const chain = await afterAnswers(12);
	assert.deepEqual(await chain.waits(3, { ...HANGS, chainName: 'new' }), [12, 4, 3]);
	await forgetSpeed(chain.store, 'chain', 'primary');
	assert.deepEqual(await chain.waits(1, { ...HANGS, chainName: 'newer' }), [60]);
});

test('a new chain whose prompts all need thought loses one of them to the backup', async () => {
	const chain = await afterAnswers(12);
	const requests = [];
	while (requests.length < 10) {
		requests.push(...(await chain.sendQuietly(1, { ...THINKS, chainName: 'new' })));
		await chain.sendQuietly(1);
	}
	assert.equal(shareOf(requests, 'primary'), 0.9);
});

for (const oneIn of [3, 40]) {
	test(`a model that begins to think about one prompt in ${oneIn} is cut once`, async () => {
		const chain = await afterAnswers(30);
		const hard = [];
		while (hard.length < 5) {
			hard.push(...(await chain.sendQuietly(1, THINKS)));
			await chain.sendQuietly(oneIn - 1);
		}
		assert.equal(shareOf(hard, 'primary'), 0.8);
	});
}

test('a row that hangs now and then is waited for in vain only once', async () => {
	const chain = await afterAnswers(60);
	const waits = [];
	while (waits.length < 6) {
		waits.push(...(await chain.waits(1, HANGS)));
		await chain.sendQuietly(5);
	}
	assert.deepEqual(waits, [10, 60, 3, 3, 3, 3]);
});

test('a model whose parameters were changed may think', async () => {
	const chain = await afterAnswers(30);
	const requests = await chain.sendQuietly(5, { ...THINKS, tuning: ['high effort'] });
	assert.equal(shareOf(requests, 'primary'), 1);
});

test('a local model that was only ever tried warm may load after an idle time', async () => {
	const chain = new QuietChain();
	await chain.sendQuietly(30, {}, 5000);
	assert.equal(shareOf(await chain.sendQuietly(5, THINKS), 'primary'), 1);
});

test('a row that has become slower for good is taken back', async () => {
	const chain = await afterAnswers(30);
	assert.equal(shareOf((await chain.sendQuietly(30, THINKS)).slice(20), 'primary'), 1);
});

test('a row that writes far slower than usual is cut within seconds, and says so', async () => {
	const chain = await afterAnswers(8, WRITES);
	const [{ result, tookMs }] = await chain.sendQuietly(1, CRAWLS);
	assert.deepEqual(story(result), ['primary timeout', 'backup ok']);
	assert.match(result.attempts[0].message, /wrote far slower/);
	assert.ok(tookMs < 6000, `${tookMs} ms`);
});

for (const [what, plan] of [
	['a long answer at the usual pace', { words: 5000, wordMs: 40 }],
	['a pace a few times slower', { words: 200, wordMs: 160 }],
	['one pause', { ...WRITES.plan, words: 5, pauseMs: 9000 }],
]) {
	test(`${what} is not slow`, async () => {
		const chain = await afterAnswers(8, WRITES);
		assert.equal(shareOf(await chain.sendQuietly(1, { plan }), 'primary'), 1);
	});
}

test('a crawl costs no answer when the backup fails', async () => {
	const chain = await afterAnswers(8, WRITES, () => ({ fails: 'server_error' }));
	const [{ result }] = await chain.sendQuietly(1, CRAWLS);
	assert.deepEqual(story(result), ['primary timeout', 'backup server_error', 'primary ok']);
});

test('a row that keeps crawling has a new pace in the end', async () => {
	const chain = await afterAnswers(30, WRITES);
	const requests = await chain.sendQuietly(50, CRAWLS);
	assert.equal(shareOf(requests.slice(0, 40), 'primary'), 0);
	assert.equal(shareOf(requests.slice(40), 'primary'), 1);
});

test('a healthy request is one read and one append, and a busy chain saves once a second', async (t) => {
	const chain = await afterAnswers(30);
	const { store } = chain;
	const [read, update, append] = ['read', 'update', 'append'].map((method) =>
		t.mock.fn(store[method].bind(store)),
	);
	chain.store = { read, update, append };
	await chain.send(100, 100);
	const counts = [read, update, append].map(({ mock }) => mock.callCount());
	assert.deepEqual(counts, [100, 0, 100]);
	const saves = append.mock.calls.filter((call) => call.arguments[0].cells.length > 0);
	assert.ok(saves.length >= 9 && saves.length <= 11, `${saves.length} saves`);
});

for (const [fails, ending, status] of [
	[undefined, 'primary ok', 'success'],
	['auth_failed', 'primary auth_failed', 'degraded'],
]) {
	test(`a refusal that stops the chain spares a row that was cut, and no other: ${ending}`, async () => {
		const plans = { primary: ({ request }) => request.plan, backup: () => ({ fails: 'refusal' }) };
		const chain = new Traffic({ ...plans, last: () => {} }, { options: { onRefusal: 'stop' } });
		await chain.send(30, 1000, { question: 'the same' });
		const { result } = await chain.answer({
			question: 'the same',
			plan: { ...THINKS.plan, fails },
		});
		assert.deepEqual(story(result), ['primary timeout', 'backup refusal', ending]);
		assert.equal(result.status, status);
	});
}
