// An expression in a credential gives each item its own.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { startPractice } = require('../../scripts/practice');
const { useRig } = require('../support/rig');

const rig = useRig();
const itemsOf = (values) => values.map((value) => ({ json: { value } }));
const OWN = '={{ $json.value }}';

test('each item goes out under its own key', async () => {
	const { apiKey } = rig.practice.anthropic;
	const { success, degraded } = await rig.run({
		prompt: OWN,
		rows: ['anthropic'],
		keys: { anthropic: { apiKey: OWN } },
		options: { concurrency: 3, cacheWindowHours: 0 },
		host: { items: itemsOf([apiKey, 'practice-wrong-key-0000', apiKey]) },
	});
	assert.deepEqual([success.length, degraded[0].attempts[0].fail_reason], [2, 'auth_failed']);
});

test('each item goes to its own base URL and its own Slack', async (t) => {
	const other = await startPractice();
	t.after(() => other.close());
	const both = [rig.practice, other];
	for (const { anthropic } of both) anthropic.play('500');
	const items = both.map(({ anthropic, slack }, index) => ({
		json: { url: anthropic.baseUrl, slack: slack.baseUrl, chain: `${rig.chain}-${index}` },
	}));
	await rig.run({
		rows: ['anthropic'],
		slackAlerts: true,
		keys: { anthropic: { baseUrl: '={{ $json.url }}' }, slack: { baseUrl: '={{ $json.slack }}' } },
		options: { chainName: '={{ $json.chain }}' },
		host: { items },
	});
	for (const { anthropic, slack } of both) {
		assert.deepEqual([anthropic.calls.length, slack.messages.length], [1, 1]);
	}
});

test('each item uses its own Postgres credential', async () => {
	const { success } = await rig.run({
		store: 'postgres',
		keys: { postgres: { ...JSON.parse(process.env.TEST_POSTGRES), database: OWN } },
		host: { items: itemsOf(['no_such_one', 'no_such_two']) },
	});
	assert.deepEqual(
		success.map(({ warnings }) => /no_such_\w+/.exec(warnings.join())[0]),
		['no_such_one', 'no_such_two'],
	);
});

test('a batch loads a credential without expressions once, after one look at it', async () => {
	for (const [count, expected] of [
		[1, [false]],
		[30, [false, true]],
	]) {
		const reads = [];
		const host = {
			items: itemsOf(Array(count).fill('')),
			onDecrypt: (_type, { isRaw }) => reads.push(isRaw),
		};
		const { success } = await rig.run({ host, options: { concurrency: 4 } });
		assert.deepEqual([success.length, reads.sort()], [count, expected]);
	}
});
