const assert = require('node:assert/strict');
const { test } = require('node:test');
const { Field } = require('../../dist/nodes/shared/options/field');
const { amounts } = require('../../dist/nodes/shared/options/kinds');
const { waitFor } = require('../../scripts/system/wait');
const { post } = require('../support/endpointClients');
const { useEndpoints } = require('../support/endpointHost');
const { inTurn, useRig } = require('../support/rig');

const rig = useRig();
const open = useEndpoints(rig);
const PATH = 'chat/completions';
/** A practice answer has 20 tokens, and so costs a dollar. */
const rows = [{ provider: 'anthropic', inputPrice: 0, outputPrice: 50_000 }];

test('a named caller has its own amount, and its 429 lasts until the next month', async () => {
	const options = { scopeMonthlyBudgetUsd: 1, callerMonthlyBudgetsUsd: 'ann: 3' };
	const endpoint = open({ rows, options });
	const replies = (name) => inTurn(4, () => post(endpoint, PATH, {}, { key: endpoint.keys[name] }));
	const [ann, bob] = [await replies('ann'), await replies('bob')];
	const statuses = (all) => all.map(({ status }) => status);
	assert.deepEqual(statuses(ann), [200, 200, 200, 429]);
	assert.deepEqual(statuses(bob), [200, 429, 429, 429]);

	const { error } = await ann[3].json();
	assert.equal(error.code, 'insufficient_quota');
	assert.match(error.message, /^Your monthly budget is spent.*first of next month/);
	const now = new Date();
	const nextMonth = Date.UTC(now.getUTCFullYear(), now.getUTCMonth() + 1);
	assert.ok(Math.abs(+now + 1000 * ann[3].headers.get('retry-after') - nextMonth) < 60_000);
});

test('an amount for a name that has no key is reported to the owner', async () => {
	const endpoint = open({ rows, options: { callerDailyBudgetsUsd: 'Ann: 3\nbob: 1' } });
	await post(endpoint, PATH);
	await waitFor('the item', () => endpoint.items.length > 0);
	assert.match(endpoint.items[0].warnings.join(), /have "Ann", but no caller of that name/);
});

test('amounts are read as people type them, and an unclear one is refused', () => {
	const read = (value) => amounts.read(new Field('budgets', value));
	const expected = Object.entries({ 'Acme Inc': 50, bob: 0.5 });
	for (const value of [
		'Acme Inc: 50\r\n\r\n bob : $0.50 ',
		'Acme Inc=50 USD, bob=.5,',
		'{"Acme Inc": "50", "bob": 0.5}',
		Object.fromEntries(expected),
	]) {
		assert.deepEqual(read(value), expected);
	}
	assert.equal(read(' '), undefined);
	assert.throws(() => read('acme: 1,000'), /"budgets.acme" must be a number/);
	assert.throws(() => read('acme 50'), /Write a name and an amount/);
	assert.throws(() => read('acme:'), /has no amount/);
	assert.throws(() => read('acme: 1\nacme: 2'), /"acme" twice/);
});

// The vendors' clients sleep for as long as retry-after says, even for hours.
test('a 503 does not ask for a wait until one row is back, while another may answer', async () => {
	const endpoint = open({ rows: [{ ...rows[0], dailyBudgetUsd: 0 }, 'openai'] });
	rig.practice.openai.play('500');
	const { status, headers } = await post(endpoint, PATH);
	const advice = ['retry-after', 'x-should-retry'].map((name) => headers.get(name));
	assert.deepEqual([status, ...advice], [503, null, null]);
});

test('a client is told not to sit out a wait of more than a minute', async () => {
	const adviceAfter = async (seconds) => {
		rig.playAll({ fault: '429', retryAfterSeconds: seconds });
		const reply = await post(open({ options: { totalTimeoutSeconds: 5 } }), PATH);
		assert.ok(Math.abs(reply.headers.get('retry-after') - seconds) < 10);
		return [reply.status, reply.headers.get('x-should-retry')];
	};
	assert.deepEqual(await adviceAfter(50), [429, null]);
	assert.deepEqual(await adviceAfter(90), [429, 'false']);
});
