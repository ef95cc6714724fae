const assert = require('node:assert/strict');
const { after, before, beforeEach, test } = require('node:test');
const { startPractice } = require('../../scripts/practice');
const { DAYS, badDay } = require('../../scripts/practice/days');
const { PROTOCOLS, ask } = require('./protocols');

let practice;
before(async () => (practice = await startPractice()));
beforeEach(() => practice.reset());
after(() => practice.close());

const INSTANT = { firstTokenMs: 0, writingMs: 0 };
const HEALTHY = { delayMs: 0, writingMs: 0 };

function stepsOf(name, settings, protocol = PROTOCOLS.chat) {
	const day = badDay(name, { ...INSTANT, ...settings });
	const path = `/${protocol.service}/`;
	return Array.from({ length: 1000 }, (_, n) =>
		day({ path, body: protocol.body(n === 0 ? 'Poison' : `Prompt ${n}`) }),
	);
}

test('every day but the healthy one changes some calls, and none outside its bad period', () => {
	for (const name of Object.keys(DAYS)) {
		const distinct = (settings) => [
			...new Set(stepsOf(name, settings).map((step) => JSON.stringify(step))),
		];
		const healthy = [JSON.stringify(HEALTHY)];
		if (name !== 'healthy') assert.notDeepEqual(distinct({}), healthy, name);
		assert.deepEqual(distinct({ fromMs: 1e9 }), healthy, name);
		assert.deepEqual(distinct({ untilMs: 0 }), healthy, name);
	}
});

test('the seed decides which calls hang, and the share how many', () => {
	const steps = stepsOf('some-hang', { share: 0.4 });
	assert.ok(Math.abs(steps.filter(({ fault }) => fault === 'hang').length - 400) < 50);
	assert.deepEqual(stepsOf('some-hang', { share: 0.4 }), steps);
	assert.notDeepEqual(stepsOf('some-hang', { share: 0.4, seed: 2 }), steps);
	assert.notDeepEqual(stepsOf('some-hang', { share: 0.4 }, PROTOCOLS.gemini), steps);
});

test('the same prompts are hard in every protocol', () => {
	for (const protocol of Object.values(PROTOCOLS)) {
		assert.deepEqual(stepsOf('slow-prompts', {}, protocol), stepsOf('slow-prompts'));
	}
});

test('a short outage ends', () => {
	let time = 0;
	const day = badDay('short-outage', { now: () => time, fromMs: 10, outageMs: 5 });
	const faults = [9, 10, 14, 15].map((ms) => {
		time = ms;
		return day({ path: '/openai/', body: { input: 'Hello' } }).fault;
	});
	assert.deepEqual(faults, [undefined, '500', '500', undefined]);
});

test("the rate limit empties and refills, and shows in the vendor's headers", async () => {
	let time = 0;
	const day = () => badDay('rate-limit', { ...INSTANT, limit: 2, now: () => time });
	const NAMES = ['x-ratelimit-remaining-requests', 'x-ratelimit-reset-requests', 'retry-after'];
	async function callAt(ms) {
		time = ms;
		const { status, headers } = await ask(practice, PROTOCOLS.chat);
		return [status, ...NAMES.map((name) => headers.get(name))];
	}
	practice.openai.play(day());
	assert.deepEqual(await callAt(0), [200, '1', '30s', null]);
	assert.deepEqual(await callAt(0), [200, '0', '1m0s', null]);
	assert.deepEqual(await callAt(10_000), [429, '0', '50s', '20']);
	assert.deepEqual(await callAt(30_000), [200, '0', '1m0s', null]);

	practice.anthropic.play(day());
	const { headers } = await ask(practice, PROTOCOLS.messages);
	assert.equal(headers.get('anthropic-ratelimit-requests-remaining'), '1');
	assert.match(headers.get('anthropic-ratelimit-requests-reset'), /^\d{4}-.*Z$/);
});

test('a day is played over HTTP, with its settings in the query', async () => {
	const play = (path) => fetch(`${practice.url}/play/${path}`, { method: 'POST' });
	await play('gemini/poison-prompts?firstTokenMs=0&writingMs=0');
	assert.equal((await ask(practice, PROTOCOLS.gemini, { prompt: 'A poison pill' })).status, 500);
	assert.equal((await ask(practice, PROTOCOLS.gemini)).status, 200);
	assert.match(await (await play('gemini/queue?slow=1')).text(), /"slow" is not one of .*slowMs/);
	assert.match(await (await play('gemini/queue?slowMs=long')).text(), /must be a number/);
	assert.match(await (await play('gemini/typo')).text(), /Days: .*some-hang/);
	assert.equal((await play('slack/queue')).status, 400);
});
