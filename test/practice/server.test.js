const assert = require('node:assert/strict');
const { after, before, beforeEach, test } = require('node:test');
const { startPractice } = require('../../scripts/practice');

let practice;
before(async () => (practice = await startPractice()));
beforeEach(() => practice.reset());
after(() => practice.close());

const ask = (key = practice.openai.apiKey) =>
	fetch(`${practice.openai.baseUrl}/chat/completions`, {
		method: 'POST',
		headers: { authorization: `Bearer ${key}` },
		body: JSON.stringify({ model: 'any', messages: [{ role: 'user', content: 'Hello' }] }),
	});

test('steps play in order, the last repeats, and a rejected call takes none', async () => {
	practice.openai.play('500', { fault: '429', retryAfterSeconds: 7 });
	await ask('wrong');
	await ask();
	await ask();
	assert.equal((await ask()).headers.get('retry-after'), '7');
	assert.deepEqual(
		practice.openai.calls.map(({ status }) => status),
		[401, 500, 429, 429],
	);
	assert.equal(practice.maxInFlight, 1);
});

test('calls that overlap are counted', async () => {
	practice.openai.play('trickle');
	const replies = await Promise.all([ask(), ask()]);
	assert.equal(practice.maxInFlight, 2);
	assert.equal(practice.openai.calls[0].closed, false);
	await Promise.all(replies.map((reply) => reply.body.cancel()));
});

test('a provider is broken and healed over HTTP', async () => {
	const play = (fault) => fetch(`${practice.url}/play/openai/${fault}`, { method: 'POST' });
	await play('reset');
	await assert.rejects(ask());
	assert.equal((await play('typo')).status, 400);
	await play('ok');
	assert.match(await (await ask()).text(), /practice answer from openai/);
});

test('the default model is on the second page of a list', async () => {
	const { baseUrl, apiKey } = practice.gemini;
	const list = async (pageToken = '') => {
		const url = `${baseUrl}/v1beta/models?pageSize=100&pageToken=${pageToken}`;
		return (await fetch(url, { headers: { 'x-goog-api-key': apiKey } })).json();
	};
	const { models, nextPageToken } = await list((await list()).nextPageToken);
	assert.ok(models.some(({ name }) => name === 'models/gemini-3.5-flash-lite'));
	assert.equal(nextPageToken, undefined);
});

test('Slack keeps only the messages that it accepted', async () => {
	const { slack } = practice;
	const post = async (token) => {
		const response = await fetch(`${slack.baseUrl}chat.postMessage`, {
			method: 'POST',
			headers: { authorization: `Bearer ${token}` },
			body: new URLSearchParams({ channel: '#alerts', text: 'Down', unfurl_links: 'false' }),
		});
		return (await response.json()).error;
	};
	slack.play('channel_not_found', 'ok');
	assert.equal(await post('wrong'), 'invalid_auth');
	assert.equal(await post(slack.accessToken), 'channel_not_found');
	assert.equal(await post(slack.accessToken), undefined);
	assert.deepEqual(slack.messages, [{ channel: '#alerts', text: 'Down', unfurl_links: false }]);
});

test('Slack gives each message its own ts, names the channel by id, and keeps the thread', async () => {
	const { slack } = practice;
	const post = async (fields) => {
		const body = new URLSearchParams({ token: slack.accessToken, text: 'Down', ...fields });
		return (await fetch(`${slack.baseUrl}chat.postMessage`, { method: 'POST', body })).json();
	};
	const replies = await Promise.all(Array.from({ length: 20 }, () => post({ channel: '#alerts' })));
	assert.equal(new Set(replies.map(({ ts }) => ts)).size, 20);
	const [{ channel }] = replies;
	assert.match(channel, /^C[A-Z0-9]{10}$/);

	const reply = await post({ channel, thread_ts: '1700000000.000100' });
	const { ts, thread_ts } = slack.messages.at(-1);
	assert.deepEqual([reply.channel, reply.ts, thread_ts], [channel, ts, '1700000000.000100']);
});
