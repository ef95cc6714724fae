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
