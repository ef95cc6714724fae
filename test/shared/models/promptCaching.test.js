// Marks for the provider's prompt cache, and what they do to the bill.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { billOf } = require('../../../scripts/practice/anthropic/cache');
const { objection } = require('../../support/calls');
const { inTurn, story, times, useRig } = require('../../support/rig');

const rig = useRig();
const HANDBOOK = 'The shop opens at nine, and returns take a receipt. '.repeat(400);
const TOOLS = [{ type: 'function', function: { name: 'look' } }];
const MARK = { cache_control: { type: 'ephemeral' } };
const COUNTED = { text: 'Noted.', countsTokens: true };

const user = (content) => ({ role: 'user', content });
const assistant = (content) => ({ role: 'assistant', content });
const text = (text, mark) => ({ type: 'text', text, ...mark });
const CHAT = [user('Hello.'), assistant('Hello there.'), user('When do you open?')];

const ask = (body, settings) => rig.request(body, { rows: ['anthropic'], ...settings });
const marksIn = ({ body }) =>
	JSON.stringify(body).match(/cache_control|cache_breakpoint/g)?.length ?? 0;
const marksSent = (provider = 'anthropic') => rig.practice[provider].calls.map(marksIn);

/** The bill for `work`, as a share of its bill with Prompt Caching off. */
async function shareOfBill(work) {
	const bills = [];
	for (const promptCaching of ['off', 'auto']) {
		rig.practice.reset();
		rig.practice.anthropic.play(COUNTED);
		await work({ promptCaching });
		assert.ok(rig.practice.anthropic.calls.every(({ status }) => status === 200));
		bills.push(billOf(rig.practice.anthropic.calls));
	}
	return bills[1] / bills[0];
}

test('a single question is never marked, nor a short chat, nor anything with the option off', async () => {
	const forced = { tools: TOOLS, tool_choice: { type: 'function', function: { name: 'look' } } };
	await ask({ system: HANDBOOK, prompt: HANDBOOK });
	await ask({ system: HANDBOOK, prompt: 'Extract the hours.', ...forced });
	await ask({ messages: CHAT, tools: TOOLS });
	await ask({ system: HANDBOOK, messages: CHAT }, { options: { promptCaching: 'off' } });
	assert.deepEqual(marksSent(), [0, 0, 0, 0]);
});

const step = (round, count) => {
	const ids = Array.from({ length: count }, (_, at) => `call_${round}_${at}`);
	const tool_calls = ids.map((id) => ({ id, function: { name: 'look', arguments: '{}' } }));
	const results = ids.map((id) => ({
		role: 'tool',
		tool_call_id: id,
		content: HANDBOOK.slice(0, 999),
	}));
	return [{ role: 'assistant', tool_calls }, ...results];
};
const upTo = (count, turns) => Array.from({ length: count }, (_, at) => turns(at)).flat();
const exchange = (at) => [user(`Question ${at}.`), assistant(`Answer ${at}.`)];

const REQUESTS = {
	'a growing chat': (n) => ({
		messages: [user(HANDBOOK), assistant('Read.'), ...upTo(n, exchange), user(`Question ${n}.`)],
	}),
	"a chat in a memory's window": (n) => ({
		system: HANDBOOK,
		messages: [...exchange(n), user('And?')],
	}),
	'questions after the same examples': (n) => ({
		messages: [user(HANDBOOK), assistant('Read.'), user(`Question ${n}.`)],
	}),
	'a tool loop whose steps are longer than the lookback': (n) => ({
		tools: TOOLS,
		messages: [user(HANDBOOK.repeat(10)), ...upTo(n, (round) => step(round, 12))],
	}),
	'long tools without a system text': (n) => ({
		tools: [{ type: 'function', function: { name: 'look', description: HANDBOOK } }],
		prompt: `Question ${n}.`,
	}),
};

for (const [name, requestAt] of Object.entries(REQUESTS)) {
	test(`${name}: ten requests cost a third or less`, async () => {
		const share = await shareOfBill((options) => inTurn(10, (n) => ask(requestAt(n), { options })));
		assert.ok(share < 1 / 3, `${share}`);
	});
}

const runBatch = (count, options) =>
	rig.run({
		rows: ['anthropic'],
		prompt: '={{ "Question " + $json.n }}',
		options: { systemPrompt: HANDBOOK, ...options },
		host: { items: Array.from({ length: count }, (_, n) => ({ json: { n } })) },
	});

test('a batch of items has its system text marked from the first one on', async () => {
	assert.ok((await shareOfBill((options) => runBatch(10, options))) < 0.25);
	assert.deepEqual(marksSent(), Array(10).fill(1));
});

test('items that share no system text, or all run at once, are not marked', async () => {
	await runBatch(4, { systemPrompt: `={{ $json.n }} ${HANDBOOK}` });
	await runBatch(2, { concurrency: 2 });
	assert.deepEqual(marksSent(), Array(6).fill(0));
});

test('questions that keep coming under one system text are a batch from the third on', async () => {
	await inTurn(4, (n) => ask({ system: HANDBOOK, prompt: `Question ${n}.` }));
	assert.deepEqual(marksSent(), [0, 0, 1, 1]);
});

test("a caller's marks are kept where they stand, with none added, and leave the prompt hash alone", async () => {
	const hour = { cache_control: { type: 'ephemeral', ttl: '1h' } };
	const bodyWith = (long, short) => ({
		tools: [{ ...TOOLS[0], ...long }],
		messages: [
			{ role: 'system', content: [text(HANDBOOK, long), text('It is Monday.')] },
			user([text('A contract.', short), text('Is it fair?')]),
			step(0, 1)[0],
			{ ...step(0, 1)[1], ...short },
		],
	});
	const options = { systemPrompt: 'Be brief.' };
	const marked = await ask(bodyWith(hour, MARK), { options });

	const [call] = rig.practice.anthropic.calls;
	const { tools, system, messages } = call.body;
	assert.deepEqual([call.status, marksIn(call)], [200, 4]);
	assert.deepEqual(tools[0].cache_control, hour.cache_control);
	assert.deepEqual(system, [text(`Be brief.\n\n${HANDBOOK}`, hour), text('\n\nIt is Monday.')]);
	assert.deepEqual(messages[0].content, [text('A contract.', MARK), text('Is it fair?')]);
	assert.deepEqual(messages[2].content[0].cache_control, MARK.cache_control);
	assert.equal(marked.prompt_hash, (await ask(bodyWith(), { options })).prompt_hash);
});

test('too many marks cost that request one resend, and other requests nothing', async () => {
	const item = await ask({ messages: [user(upTo(5, (at) => text(`Part ${at}.`, MARK)))] });
	await ask({ system: HANDBOOK, messages: CHAT });
	assert.deepEqual(story(item), ['anthropic bad_request', 'anthropic ok']);
	assert.deepEqual(marksSent(), [5, 0, 4]);
});

test("an owner's cache_control in Extra Body stands in place of ours", async () => {
	const row = {
		provider: 'anthropic',
		extraBody: { cache_control: { type: 'ephemeral', ttl: '1h' } },
	};
	assert.deepEqual(story(await ask({ system: HANDBOOK, messages: CHAT }, { rows: [row] })), [
		'anthropic ok',
	]);
	assert.deepEqual(marksSent(), [1]);
});

test("on OpenAI's APIs, only Claude and the newer GPT models get our marks", async () => {
	const markFor = async (model, api = 'chat') => {
		const { calls } = rig.practice.openai;
		calls.length = 0;
		const item = await ask(
			{ system: HANDBOOK, messages: CHAT },
			{ rows: [{ provider: 'openai', model, api }] },
		);
		assert.equal(item.status, 'success');
		return /cache_control|prompt_cache_breakpoint/.exec(JSON.stringify(calls[0].body))?.[0];
	};
	assert.equal(await markFor('anthropic/claude-sonnet-5.6'), 'cache_control');
	assert.equal(await markFor('gpt-6-sol'), 'prompt_cache_breakpoint');
	assert.equal(await markFor('gpt-6-sol', 'responses'), 'prompt_cache_breakpoint');
	assert.equal(await markFor('gpt-4.1'), undefined);
	assert.equal(await markFor('llama3.2'), undefined);
});

for (const provider of ['anthropic', 'openai', 'gemini']) {
	test(`a backup on ${provider} that refuses marks without naming them still answers`, async () => {
		rig.practice[provider].play((call) =>
			marksIn(call) ? objection('Invalid input.', 422) : 'ok',
		);
		const item = await ask({ messages: [user([text(HANDBOOK, MARK)])] }, { rows: [provider] });
		assert.equal(item.status, 'success');
	});
}

const WEIGHTED = { rows: ['anthropic', 'openai'].map((provider) => ({ provider, weight: 1 })) };
const rowFor = async (body) => (await ask(body, WEIGHTED)).final_provider;

test('with weights, chats that open alike are shared out, and each stays on its row through a window', async () => {
	let answers = 0;
	rig.playAll(() => ({ text: `Answer ${answers++}.` }));
	const chats = await times(24, async (chat) => {
		let history = [];
		const rows = await inTurn(5, async (turn) => {
			const messages = [...history, user(turn === 0 ? 'Hello.' : `Chat ${chat}, turn ${turn}.`)];
			const item = await ask({ messages }, WEIGHTED);
			history = [...messages, assistant(item.output)].slice(-4);
			return item.final_provider;
		});
		return [...new Set(rows)].join();
	});
	assert.deepEqual([...new Set(chats)].sort(), ['anthropic', 'openai']);
});

test('with weights, a chat that another process began stays on one row too', async () => {
	const rows = await inTurn(12, (n) =>
		rowFor({ messages: [...upTo(n, exchange), user(`Question ${n}.`)] }),
	);
	assert.equal(new Set(rows).size, 1);
});

test('with weights, one question, many questions, and questions after examples are all shared out', async () => {
	for (const bodyAt of [
		() => ({ prompt: 'The same.' }),
		(n) => ({ prompt: `Question ${n}.` }),
		(n) => ({ messages: [...exchange('one'), user(`Question ${n}.`)] }),
	]) {
		assert.equal(new Set(await inTurn(24, (n) => rowFor(bodyAt(n)))).size, 2);
	}
});

test("Claude's thinking in an earlier tool loop goes back only while all before it is unchanged", async () => {
	const first = { system: HANDBOOK, tools: TOOLS, messages: [user('The light?')] };
	const { tool_calls } = await ask(first);
	const messages = [
		...first.messages,
		{ role: 'assistant', tool_calls },
		{ role: 'tool', tool_call_id: tool_calls[0].id, content: 'Red.' },
		assistant('It is red.'),
		user('And now?'),
	];
	const hasThinking = async (body, options) => {
		assert.deepEqual(story(await ask({ ...first, ...body }, { options })), ['anthropic ok']);
		return JSON.stringify(rig.practice.anthropic.calls.at(-1).body).includes('"signature"');
	};

	assert.equal(await hasThinking({ messages }), true);
	assert.equal(await hasThinking({ messages: messages.with(0, user('Another?')) }), false);
	assert.equal(await hasThinking({ messages, system: `${HANDBOOK} It is noon.` }), false);
	assert.equal(await hasThinking({ messages }, { promptCaching: 'off' }), false);
});
