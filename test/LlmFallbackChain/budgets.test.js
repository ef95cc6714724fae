// What the owner sees of estimates, missing prices and monthly caps.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { inTurn, useRig } = require('../support/rig');

const rig = useRig();
const alertsOf = (items) => items.flatMap(({ alerts }) => alerts);

test('a call that reports nothing is estimated if the model had begun, and marked', async () => {
	const rows = [{ provider: 'openai', inputPrice: 1000, outputPrice: 1000 }];
	const usageAfter = async (step) => {
		rig.practice.openai.play(step);
		return (await rig.ask({ rows, prompt: 'word'.repeat(1000) })).usage;
	};
	const chunks = ['abcd'.repeat(100), 'never sent'];
	assert.deepEqual(await usageAfter({ fault: 'drop', chunks, afterChunks: 1 }), {
		input_tokens: 1000,
		output_tokens: 100,
		cost_usd: 1.1,
		unpriced_calls: 0,
		estimated: true,
	});
	assert.equal((await usageAfter('ok')).estimated, undefined);
	const silent = { status: 200, body: { choices: [{ message: { content: 'Yes.' } }] } };
	assert.equal((await usageAfter(silent)).cost_usd, 1.001);
	for (const fault of ['500', 'html']) assert.equal((await usageAfter(fault)).cost_usd, 0);
});

test('under a cap, a row without a price asks for one, once', async () => {
	const askThrice = (options, prices) =>
		inTurn(3, () => rig.ask({ rows: [{ provider: 'openai', ...prices }], options }));
	assert.deepEqual(alertsOf(await askThrice({})), []);
	const options = { dailyBudgetUsd: 5 };
	assert.deepEqual(alertsOf(await askThrice(options, { inputPrice: 0, outputPrice: 0 })), []);

	const [alert, ...others] = alertsOf(await askThrice(options));
	assert.deepEqual([alert.event, others], ['needs_action', []]);
	assert.match(alert.text, /row openai .* \$5 per million input tokens and \$25 .* both to 0/);
});

test('a monthly cap alerts at 80%, and once when it turns calls away', async () => {
	const { output_tokens } = (await rig.ask({ rows: ['openai'] })).usage;
	const rows = [{ provider: 'openai', inputPrice: 0, outputPrice: 1e6 / output_tokens }];
	const options = { monthlyBudgetUsd: 2.5 };
	const items = await inTurn(4, (n) => rig.ask({ rows, options, prompt: `Question ${n}.` }));
	const [nearly, hit, ...others] = alertsOf(items).map(({ text }) => text);
	assert.match(nearly, /80% of the monthly budget, \$2\.00 of \$2\.50/);
	assert.match(hit, /A call was turned away.*first of next month/);
	assert.deepEqual(others, []);
});

test('one huge request that is turned away does not silence the alert of a budget that runs out', async () => {
	const { output_tokens } = (await rig.ask({ rows: ['openai'] })).usage;
	const rows = [{ provider: 'openai', inputPrice: 100, outputPrice: 1e6 / output_tokens }];
	const ask = (prompt) => rig.ask({ rows, options: { monthlyBudgetUsd: 2.4 }, prompt });
	const items = [await ask('word'.repeat(50_000)), ...(await inTurn(4, (n) => ask(`Item ${n}.`)))];
	const alerts = alertsOf(items).filter(({ text }) => text.includes('A call was turned away'));
	const shares = alerts.map(({ text }) => Number(/(\d+)%/.exec(text)[1]));
	assert.deepEqual([shares[0], shares[1] >= 80, shares.length], [0, true, 2]);
});

test('with Log Text off, an alert names a caller by its hash, as the log does', async () => {
	const options = { cacheScope: 'session-secret', scopeDailyBudgetUsd: 0, logText: false };
	const { alerts } = await rig.ask({ rows: ['openai'], options });
	const { callers } = await rig.ask({ operation: 'status', options });
	assert.match(callers[0].caller, /^#[0-9a-f]{12}$/);
	assert.ok(alerts[0].text.includes(`the caller "${callers[0].caller}"`), alerts[0].text);
});

test('the report calls a budget spent only if it is the one that turned a call away', async () => {
	const { output_tokens } = (await rig.ask({ rows: ['openai'] })).usage;
	const rows = [{ provider: 'openai', inputPrice: 0, outputPrice: 1e6 / output_tokens }];
	const options = { dailyBudgetUsd: 5.3, monthlyBudgetUsd: 6.2 };
	await inTurn(6, (n) => rig.ask({ rows, options, prompt: `Question ${n}.` }));
	const { budgets } = await rig.ask({ operation: 'status' });
	const states = budgets.map(({ period, spent_usd, is_spent }) => [period, spent_usd, is_spent]);
	assert.deepEqual(states, [
		['day', 5, true],
		['month', 5, false],
	]);
});

test('text that was written before an error event is charged, as it is before a dropped line', async () => {
	const rows = [{ provider: 'anthropic', inputPrice: 0, outputPrice: 1000 }];
	const chunks = ['abcd'.repeat(1000), 'never sent'];
	for (const fault of ['drop', 'stream-error']) {
		rig.practice.anthropic.play({ fault, chunks, afterChunks: 1 });
		const { usage } = await rig.ask({ rows });
		assert.deepEqual([fault, usage.cost_usd, usage.estimated], [fault, 1, true]);
	}
});
