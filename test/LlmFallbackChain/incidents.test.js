const assert = require('node:assert/strict');
const { describe, test } = require('node:test');
const { waitFor } = require('../../scripts/system/wait');
const { bothStores } = require('../support/database');
const { inTurn, times, useRig } = require('../support/rig');
const { movableClock } = require('../support/movableClock');

const rig = useRig();
const messages = () => rig.practice.slack.messages;
const events = (...items) => items.flat().flatMap(({ alerts }) => alerts.map(({ event }) => event));
/** Circuits are beside the point here, and an open one would delay a recovery. */
const NO_CIRCUITS = { failureThreshold: 1000 };

const askOn =
	(on) =>
	({ options, ...settings } = {}) =>
		rig.ask(
			on({
				slackAlerts: true,

				options: { ...NO_CIRCUITS, ...options },
				...settings,
			}),
		);

/** Runs each request under the fault of that name, and gives each one's events. */
async function eventsUnder(ask, faults, settings) {
	const items = await inTurn(faults.length, (index) => {
		rig.playAll(faults[index]);
		return ask({ prompt: `Question ${index}.`, ...settings });
	});
	return items.map((item) => events(item).join());
}

for (const [store, on] of bothStores()) {
	describe(`incidents on ${store}`, () => {
		const ask = askOn(on);

		test('an outage is one alert, and its end one reply with its length and toll', async () => {
			await ask();
			rig.playAll('500');
			const hit = [...(await times(12, () => ask({ prompt: 'New.' }))), await ask()];
			rig.playAll();
			assert.deepEqual(events(hit, await times(5, () => ask())), ['degraded', 'recovered']);

			const [begun, recovered, ...others] = messages();
			assert.match(begun.text, /is down.*\n• anthropic: the provider is failing/);
			assert.match(recovered.text, /has recovered after \d+ s: anthropic answered/);
			assert.match(recovered.text, /hit 13 requests: 12 got no answer, and 1 a stale answer/);
			assert.deepEqual(
				[begun.thread_ts, recovered.thread_ts, recovered.reply_broadcast, others],
				[undefined, begun.ts, true, []],
			);
		});

		test('reminders reply to the first alert', async () => {
			rig.playAll('500');
			const options = { alertWindowSeconds: 0.2 };
			await waitFor('two reminders', () => ask({ options }).then(() => messages().length === 3));
			const [begun, ...reminders] = messages();
			for (const { text, thread_ts, reply_broadcast } of reminders) {
				assert.match(text, /is still down after \d+ s\.\nSo far it has hit \d+ requests/);
				assert.deepEqual([thread_ts, reply_broadcast], [begun.ts, false]);
			}
		});

		test('a dead key behind a working backup is reported once, and so is its mending', async () => {
			const keys = { anthropic: { apiKey: 'a-wrong-key' } };
			const served = await inTurn(4, () => ask({ keys }));
			assert.deepEqual(events(served, await inTurn(2, () => ask())), ['needs_action', 'recovered']);
			const [begun, mended] = messages();
			assert.match(begun.text, /needs action\.\n• anthropic: the key was refused.*\n.*by openai/);
			assert.equal(mended.thread_ts, begun.ts);
		});

		test("a healthy node's answer ends neither the outage nor the dead key of its neighbour", async () => {
			const nodeOn =
				(id, ...rows) =>
				() =>
					ask({ rows, host: { node: { id } }, prompt: id });
			const healthy = nodeOn('healthy', { provider: 'gemini', name: 'main' });
			const dead = nodeOn('dead', 'anthropic');
			const limping = nodeOn('limping', { provider: 'openai2', name: 'main' }, 'openai');
			rig.practice.anthropic.play('500');
			rig.practice.openai2.play('401');
			const rounds = await inTurn(3, async () =>
				events(await dead(), await limping(), await healthy()),
			);
			assert.deepEqual(rounds, [['degraded', 'needs_action'], [], []]);

			rig.playAll();
			assert.deepEqual(events(await dead(), await limping()), ['recovered', 'recovered']);
		});

		test('copies of a node share an outage, and a node with new rows ends its own', async () => {
			const askAs = (id, row) => ask({ rows: [row], host: { node: { id } } });
			rig.practice.anthropic.play('500');
			const hit = [await askAs('one', 'anthropic'), await askAs('copy', 'anthropic')];
			assert.deepEqual(events(hit, await askAs('copy', 'openai')), ['degraded', 'recovered']);
		});

		for (const [whose, options, row, spent] of [
			[
				'chain',
				{ dailyBudgetUsd: 10 },
				{},
				/chain "[^"]+" has spent the daily budget, \$10\.00 of \$10\.00/,
			],
			['row', {}, { dailyBudgetUsd: 10 }, /the row openai has spent.*it is skipped/],
			['caller', { scopeDailyBudgetUsd: 10, cacheScope: '@acme' }, {}, /the caller "＠acme"/],
		]) {
			test(`the budget of a ${whose} alerts at 80% and at the cap, and is no outage`, async () => {
				const { output_tokens } = (await ask({ rows: ['openai'] })).usage;
				const prices = { inputPrice: 0, outputPrice: 1_000_000 / output_tokens };
				const rows = [{ provider: 'openai', ...prices, ...row }];
				const items = await inTurn(12, (n) => ask({ rows, options, prompt: `Question ${n}.` }));
				assert.deepEqual(
					items.flatMap((item, index) => events(item).map((event) => `${index + 1} ${event}`)),
					['8 budget', '10 budget'],
				);
				assert.equal(items.at(-1).status_code, 429);
				assert.match(messages()[0].text, /has spent 80% of the daily budget, \$8\.00 of \$10\.00/);
				assert.match(messages()[1].text, spent);
			});
		}
	});
}

const ask = askOn((settings) => settings);

test("a request's own trouble neither begins, hides, joins nor ends an outage", async () => {
	assert.deepEqual(
		await eventsUnder(ask, ['too-long', 'ok', '500', 'too-long', 'empty', '500', 'ok']),
		['degraded', '', 'degraded', '', '', '', 'recovered'],
	);
	assert.match(messages()[0].text, /is up, but could not answer one request/);
	assert.match(messages()[2].text, /hit 2 requests/);
});

test('a request that crashes every row while they answer others is no outage', async () => {
	const settings = { rows: ['openai'] };
	rig.practice.openai.play(() => ask({ ...settings, prompt: 'Sound.' }).then(() => '500'), 'ok');
	await ask(settings);
	assert.deepEqual(events(await ask(settings)), []);
	assert.match(messages()[0].text, /is up, but/);
});

test('neither a cached answer nor a drill ends an outage, and a drill begins none', async () => {
	const options = { freshCacheSeconds: 600 };
	const drill = (simulateFailure) => ask({ prompt: 'Drill.', options: { simulateFailure } });
	await drill('anthropic, openai, gemini');
	assert.deepEqual(events(await ask({ options })), []);
	assert.deepEqual(await eventsUnder(ask, ['500']), ['degraded']);
	rig.playAll();
	assert.deepEqual(events(await ask({ options }), await drill('anthropic')), []);
	assert.deepEqual(events(await ask()), ['recovered']);
});

test('a row that comes back by itself raises nothing, unless its circuit was asked for', async () => {
	const blip = async (options) => {
		rig.practice.anthropic.play('500', 'ok');
		const circuits = { failureThreshold: 1, cooldownSeconds: 0 };
		return events(await inTurn(3, () => ask({ options: { ...circuits, ...options } })));
	};
	assert.deepEqual(await blip(), []);
	const alertOn = ['circuit_open', 'recovered'];
	assert.deepEqual(await blip({ alertOn }), alertOn);
});

const NO_MODEL = { type: 'error', error: { type: 'not_found_error', message: 'model: claude-2' } };

for (const [lack, fault] of [
	['credit', 'no-credit'],
	['its model', { status: 404, body: NO_MODEL }],
]) {
	test(`a row that has lost ${lack} needs action`, async () => {
		rig.practice.anthropic.play(fault);
		assert.deepEqual(events(await ask()), ['needs_action']);
	});
}

test('"recovered" follows only an alert that was raised, unless it is asked for alone', async () => {
	const outage = (...alertOn) => eventsUnder(ask, ['500', 'ok'], { options: { alertOn } });
	assert.deepEqual(await outage('stale', 'recovered'), ['', '']);
	assert.deepEqual(await outage('recovered'), ['', 'recovered']);
});

test('a chain that keeps failing and answering becomes one incident', async () => {
	const faults = Array.from({ length: 12 }, (_, index) => (index % 2 ? 'ok' : '500'));
	assert.equal((await eventsUnder(ask, faults)).filter(Boolean).length, 5);
	assert.match(messages().at(-1).text, /keeps coming and going/);
});

test('an alert that Slack lost is sent again after 30 s, and starts the thread', async (t) => {
	rig.practice.slack.play('500', 'ok');
	await eventsUnder(ask, ['500', '500']);
	assert.equal(messages().length, 0);
	movableClock(t)(31);
	await eventsUnder(ask, ['500', 'ok']);
	assert.deepEqual(
		messages().map(({ thread_ts }) => thread_ts),
		[undefined, messages()[0].ts],
	);
});

test("a reply to another channel's thread is a message of its own", async () => {
	await eventsUnder(ask, ['500']);
	await eventsUnder(ask, ['ok'], { slackChannel: '#other' });
	assert.deepEqual([messages()[1].channel, messages()[1].thread_ts], ['#other', undefined]);
});
