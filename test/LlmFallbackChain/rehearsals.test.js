const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { createChain } = require('../../dist/nodes/shared/library');
const { Rehearser } = require('../../dist/nodes/shared/rehearsals/rehearse');
const { bothStores } = require('../support/database');
const { movableClock } = require('../support/movableClock');
const { useReceiver } = require('../support/receiver');
const { story, times, useRig } = require('../support/rig');

const HOUR = 3600;

const rig = useRig();
const receiver = useReceiver();
const callCounts = () =>
	['anthropic', 'openai', 'gemini'].map((name) => rig.practice[name].calls.length);
const alerts = () => receiver.posts.map(({ body }) => body);

/** Gives `ask`, which also waits for the rehearsals that it began. */
function rehearsing(t, on = (settings) => settings) {
	const starts = t.mock.method(Rehearser.prototype, 'start').mock;
	return async ({ options, ...settings } = {}) => {
		const own = { rehearseEveryHours: 1, alertWebhookUrl: receiver.url, ...options };
		const item = await rig.ask(on({ ...settings, options: own }));
		await Promise.all(starts.calls.map((call) => call.this.finished()));
		return item;
	};
}

for (const [store, on] of bothStores()) {
	describe(`rehearsals on ${store}`, () => {
		test('of many requests one is rehearsed, and it is no request in the statistics', async (t) => {
			const ask = rehearsing(t, on);
			const items = await times(10, () => ask());
			assert.deepEqual(callCounts(), [10, 1, 1]);
			assert.deepEqual([...new Set(items.flatMap(story))], ['anthropic ok']);
			assert.match(JSON.stringify(rig.practice.gemini.calls[0].body), /A question\./);
			assert.equal((await ask({ operation: 'status' })).requests, 10);
			assert.deepEqual(alerts(), []);
		});

		test('its answer is never served, and the real one stays in the cache', async (t) => {
			const ask = rehearsing(t, on);
			rig.playAll({ text: 'Rehearsed.' });
			rig.practice.anthropic.play({ text: 'Real.' });
			await ask();
			rig.playAll('500');
			const { status, output } = await ask();
			assert.deepEqual([status, output], ['stale', 'Real.']);
		});

		test("the report still has every row's budget after it", async (t) => {
			const ask = rehearsing(t, on);
			const rows = ['anthropic', 'openai'].map((provider) => ({ provider, dailyBudgetUsd: 5 }));
			await ask({ rows });
			const { budgets } = await ask({ operation: 'status' });
			assert.deepEqual(budgets.map(({ name }) => name).sort(), ['anthropic', 'openai']);
		});

		test('it is charged, and a spent budget stops the next', async (t) => {
			const ask = rehearsing(t, on);
			const dear = { inputPrice: 1e6, outputPrice: 1e6 };
			const free = { inputPrice: 0, outputPrice: 0 };
			const rows = [
				{ provider: 'anthropic', ...free },
				{ provider: 'openai', ...dear },
			];
			await ask({ rows });
			const options = { dailyBudgetUsd: 1, rehearseEveryHours: 1e-9, preferredProvider: 'openai' };
			const { skipped } = await ask({ rows, options });
			assert.deepEqual([skipped[0].reason, callCounts()], ['over_budget', [2, 1, 0]]);
			assert.deepEqual(
				alerts().filter(({ event }) => event === 'needs_action'),
				[],
			);
		});
	});
}

test('nothing is rehearsed unless it is asked for, nor after a drill or an outage', async (t) => {
	const ask = rehearsing(t);
	await ask({ options: { rehearseEveryHours: undefined } });
	await ask({ options: { rehearseEveryHours: 0 } });
	await ask({ options: { simulateFailure: 'gemini' } });
	assert.deepEqual(callCounts(), [3, 0, 0]);
	rig.playAll('refusal');
	await ask({ options: { onRefusal: 'stop' } });
	assert.deepEqual(callCounts(), [4, 0, 0]);
});

test('each period has one round, without the rows that answered in it', async (t) => {
	const [ask, wait] = [rehearsing(t), movableClock(t)];
	await ask();
	wait(0.5 * HOUR);
	await ask({ options: { preferredProvider: 'openai' } });
	assert.deepEqual(callCounts(), [1, 2, 1]);
	wait(0.6 * HOUR);
	await ask();
	assert.deepEqual(callCounts(), [2, 2, 2]);
});

test('the caller does not wait for it, and its calls come one at a time', async (t) => {
	const ask = rehearsing(t);
	let release;
	const held = new Promise((resolve) => (release = resolve));
	rig.practice.openai.play(() => held);
	const item = await rig.ask({ options: { rehearseEveryHours: 1 } });
	while (rig.practice.openai.calls.length === 0) await sleep(5);
	await sleep(100);
	assert.deepEqual([item.status, callCounts()], ['success', [1, 1, 0]]);
	release('ok');
	await ask();
	assert.deepEqual(callCounts(), [2, 1, 1]);
});

test('a failure needs action, shows in the report, and recovers when it is mended', async (t) => {
	const [ask, wait] = [rehearsing(t), movableClock(t)];
	rig.practice.gemini.play('too-long', 'ok');
	const item = await ask({ slackAlerts: true });
	assert.deepEqual([item.alerts, item.warnings], [[], []]);
	const [{ event, text }, ...others] = alerts();
	assert.deepEqual(
		[event, others, rig.practice.slack.messages[0].text],
		['needs_action', [], text],
	);
	assert.match(text, /gemini \(.*\) needs action\.\n.*context_too_long.*\nIt failed a rehearsal/);
	const status = JSON.stringify(await ask({ operation: 'status' }));
	assert.match(status, /rehearsal":\{[^}]*"failed"[^}]*context_too_long/);

	wait(1.1 * HOUR);
	await ask();
	assert.deepEqual(
		alerts().map(({ event }) => event),
		['needs_action', 'recovered'],
	);
});

test("a backup is held to the node's rules, and one without a key fails", async (t) => {
	rig.playAll({ text: 'Prose.' });
	rig.practice.anthropic.play({ text: '{"a":1}' });
	await rehearsing(t)({ validation: { requireJson: true }, keys: { gemini: null } });
	assert.deepEqual(
		alerts().map(({ text }) => /invalid_json|not_configured/.exec(text)[0]),
		['invalid_json', 'not_configured'],
	);
});

const libraryRows = () =>
	['anthropic', 'openai'].map((provider) => {
		const { apiKey, baseUrl } = rig.practice[provider];
		return { provider, model: rig.model, apiKey, baseUrl };
	});

test('workers that share only Postgres rehearse once between them', async () => {
	const options = {
		providers: libraryRows(),
		postgres: JSON.parse(process.env.TEST_POSTGRES),
		postgresSchema: `rehearsals_${rig.chain.slice(0, 8)}`,
		rehearseEveryHours: 24,
	};
	const workers = [1, 2, 3].map(() => createChain(options));
	const setUp = createChain({ ...options, rehearseEveryHours: 0 });
	await setUp.run({ prompt: 'The tables are made.' });
	await times(9, (index) => workers[index % 3].run({ prompt: 'A question.' }));
	await Promise.all([setUp, ...workers].map((chain) => chain.close()));
	assert.deepEqual(callCounts(), [10, 1, 0]);
});

test('the library streams nothing of it, and finishes it before it closes', async () => {
	rig.practice.anthropic.play({ text: 'Real.' });
	const chain = createChain({ providers: libraryRows(), rehearseEveryHours: 24 });
	const tools = [{ type: 'function', function: { name: 'look_up' } }];
	let text = '';
	for await (const piece of chain.stream({ prompt: 'A question.', tools })) text += piece;
	await chain.close();
	assert.deepEqual([text, callCounts()], ['Real.', [1, 1, 0]]);
	assert.equal(rig.practice.openai.calls[0].body.tools[0].function.name, 'look_up');
});

// Last, since no rehearsal begins on this store after it.
test('a rehearsal that is in flight when n8n is told to stop is ended and charged', async (t) => {
	const ask = rehearsing(t);
	rig.practice.openai.play('hang');
	const rows = ['anthropic', { provider: 'openai', inputPrice: 1e6, dailyBudgetUsd: 100 }];
	await rig.ask({ rows, options: { rehearseEveryHours: 1 } });
	while (rig.practice.openai.calls.length === 0) await sleep(5);

	process.emit('SIGTERM');
	await ask({ operation: 'status' });
	const { budgets } = await ask({ operation: 'status' });
	assert.ok(budgets[0].spent_usd > 0, JSON.stringify(budgets));
});
