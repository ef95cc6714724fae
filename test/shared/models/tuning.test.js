// One reasoning effort, and a request's sampling settings, as each vendor takes them.

const assert = require('node:assert/strict');
const { randomUUID } = require('node:crypto');
const { test } = require('node:test');
const { createChain } = require('../../..');
const { serverAt } = require('../../../dist/nodes/shared/protocols/openai/servers');
const { PROTOCOL_ROWS, callRow, objection } = require('../../support/calls');
const { inTurn, story, useRig } = require('../../support/rig');

const rig = useRig();
const EFFORTS = ['none', 'low', 'medium', 'high'];
const TOOLS = [{ type: 'function', function: { name: 'look' } }];
const SAMPLING = {
	top_p: 0.9,
	seed: 7,
	frequency_penalty: 0.5,
	presence_penalty: -1,
	verbosity: 'low',
};
const FOREIGN_LOOP = [
	{ role: 'user', content: 'The light?' },
	{ role: 'assistant', tool_calls: [{ id: 'a', function: { name: 'look', arguments: '{}' } }] },
	{ role: 'tool', tool_call_id: 'a', content: 'Red.' },
];

/** A name of its own keeps a row from remembering another test's refusals. */
const rowOf = (provider, model, more) => ({ provider, model, name: randomUUID(), ...more });
const ask = (row, body, options) =>
	rig.request({ ...(!body.messages && { prompt: 'Why?' }), ...body }, { rows: [row], options });
const sentTo = ({ provider }) => rig.practice[provider].calls.at(-1).body;
const outcomes = ({ attempts }) => attempts.map((one) => one.fail_reason ?? 'ok');

async function sentAtOnce(row, body, options) {
	const item = await ask(row, body, options);
	assert.deepEqual(outcomes(item), ['ok'], `${JSON.stringify(body)}: ${item.attempts[0]?.message}`);
	return sentTo(row);
}

/** Every field in which some vendor is told how much to think. */
function thinkingIn(body) {
	const { thinking, output_config, reasoning, reasoning_effort, generationConfig } = body;
	const said = [
		thinking?.budget_tokens ?? thinking?.type,
		output_config?.effort ?? reasoning?.effort ?? reasoning_effort,
		...Object.values(generationConfig?.thinkingConfig ?? {}),
	];
	return said.filter((one) => one !== undefined).join(' ');
}

// prettier-ignore
const MODELS = [
	['anthropic', 'claude-haiku-4-5',       ['', '1024', '4096', '4096']],
	['anthropic', 'claude-sonnet-4-6',      ['', 'adaptive low', 'adaptive medium', 'adaptive high']],
	['anthropic', 'claude-haiku-5-5',       ['disabled', 'low', 'medium', 'high']],
	['anthropic', 'claude-opus-5-6',        ['low', 'low', 'medium', 'high']],
	['gemini',    'gemini-2.0-flash',       ['', '', '', '']],
	['gemini',    'gemini-2.5-flash',       ['0', '1024', '8192', '24576']],
	['gemini',    'gemini-2.5-pro',         ['128', '1024', '8192', '24576']],
	['gemini',    'gemini-3-flash-preview', ['MINIMAL', 'LOW', 'MEDIUM', 'HIGH']],
	['gemini',    'gemini-4-neon',          ['LOW', 'LOW', 'MEDIUM', 'HIGH']],
	...['chat', 'responses'].flatMap((api) => [
		['openai', 'gpt-4.1',       ['', '', '', ''], api],
		['openai', 'o4-mini',       ['low', 'low', 'medium', 'high'], api],
		['openai', 'gpt-5.1',       EFFORTS, api],
		['openai', 'gpt-6.2-astra', ['low', 'low', 'medium', 'high'], api],
	]),
];

for (const [provider, model, expected, api = 'chat'] of MODELS) {
	test(`${model} (${api}) is asked for each effort in its own way, and no effort makes it fail`, async () => {
		const row = rowOf(provider, model, { api });
		for (const [at, reasoning_effort] of EFFORTS.entries()) {
			assert.equal(thinkingIn(await sentAtOnce(row, { reasoning_effort })), expected[at]);
			for (const more of [
				SAMPLING,
				{ temperature: 0.2, top_p: 0.5 },
				{ tools: TOOLS, tool_choice: 'required' },
				{ tools: TOOLS, messages: FOREIGN_LOOP },
				// Chat Completions may need a resend for the limit's name.
				...(provider === 'openai' && api === 'chat' ? [] : [{ max_tokens: 300 }]),
			]) {
				await sentAtOnce(row, { reasoning_effort, ...more });
			}
		}
	});
}

test("a request's effort beats the row's, that beats the chain's, and Extra Body beats all", async () => {
	const chain = { reasoningEffort: 'low' };
	const own = rowOf('openai', 'any', { reasoningEffort: 'medium' });
	const extraBody = { thinking: { type: 'enabled', budget_tokens: 2000 } };
	const fixed = rowOf('anthropic', 'claude-sonnet-4-6', { extraBody });
	const effortOf = async (...args) => thinkingIn(await sentAtOnce(...args, chain));

	assert.equal(await effortOf(rowOf('openai', 'any'), {}), 'low');
	assert.equal(await effortOf(own, {}), 'medium');
	assert.equal(await effortOf(own, { reasoning_effort: ' High' }), 'high');
	assert.equal(await effortOf(own, { reasoning: { effort: 'xhigh' } }), 'high');
	assert.equal(await effortOf(fixed, { reasoning_effort: 'high' }), '2000');
});

test('the library takes an effort for the chain, a row and a request', async () => {
	const { apiKey, baseUrl, calls } = rig.practice.openai;
	const row = { provider: 'openai', model: 'any', apiKey, baseUrl };
	for (const [own, request] of [
		[],
		[{ reasoningEffort: 'medium' }],
		[{}, { reasoning_effort: 'high' }],
	]) {
		const chain = createChain({ providers: [{ ...row, ...own }], reasoningEffort: 'low' });
		await chain.run({ prompt: 'Why?', ...request });
		await chain.close();
	}
	assert.deepEqual(
		calls.map(({ body }) => body.reasoning_effort),
		['low', 'medium', 'high'],
	);
});

test('sampling settings go to each protocol that has them', async () => {
	const [chat, responses, claude, gemini] = [
		await sentAtOnce(rowOf('openai', 'any'), SAMPLING),
		await sentAtOnce(rowOf('openai', 'any', { api: 'responses' }), SAMPLING),
		await sentAtOnce(rowOf('anthropic', 'claude-haiku-4-5'), SAMPLING),
		await sentAtOnce(rowOf('gemini', 'gemini-2.5-flash'), { ...SAMPLING, seed: 2 ** 40 + 7 }),
	];
	assert.deepEqual({ ...chat, ...SAMPLING }, chat);
	assert.deepEqual([responses.top_p, responses.text.verbosity, claude.top_p], [0.9, 'low', 0.9]);
	assert.deepEqual(gemini.generationConfig, { topP: 0.9, seed: 7 });
});

test('values that ask for nothing are not sent, and impossible ones are a 400', async () => {
	const row = rowOf('openai', 'any');
	const neutral = {
		top_p: 1,
		seed: -1,
		frequency_penalty: 0,
		reasoning_effort: 'default',
		reasoning: 'Mine.',
	};
	assert.deepEqual(await sentAtOnce(row, neutral), await sentAtOnce(row, {}));

	const impossible = {
		top_p: 2,
		seed: 0.5,
		presence_penalty: 3,
		verbosity: 1,
		reasoning_effort: 'lots',
	};
	for (const [key, value] of Object.entries(impossible)) {
		assert.match((await ask(row, { [key]: value })).output, new RegExp(`^"${key}" must be`));
	}
});

test("a known server's own names are used without a resend", async () => {
	const params = { reasoningEffort: 'none', seed: 7, verbosity: 'low' };
	const bodyAt = async (host) => {
		const quirks = serverAt(new URL(`https://${host}`));
		return (await callRow(rig, { provider: 'openai', quirks }, { params })).body;
	};
	const [mistral, deepSeek] = [await bodyAt('api.mistral.ai'), await bodyAt('api.deepseek.com')];
	assert.deepEqual(
		[mistral.random_seed, mistral.seed, mistral.verbosity],
		[7, undefined, undefined],
	);
	assert.equal(thinkingIn(deepSeek), 'disabled');
});

const REFUSALS = {
	top_p: 'Unsupported parameter: top_p',
	seed: 'body.seed: Extra inputs are not permitted',
	presence_penalty: 'Argument not supported on this model: presencePenalty',
	verbosity: "property 'verbosity' is unsupported",
	reasoning_effort: '"llama3.2" does not support thinking',
};

for (const [key, words] of Object.entries(REFUSALS)) {
	test(`a server that refuses ${key} gets one resend, and later requests go without it`, async () => {
		const row = rowOf('openai', 'any');
		const body = { ...SAMPLING, reasoning_effort: 'low' };
		rig.practice.openai.play((call) => (key in call.body ? objection(words) : 'ok'));

		assert.deepEqual(outcomes(await ask(row, body)), ['bad_request', 'ok']);
		const sent = await sentAtOnce(row, body);
		assert.deepEqual(
			Object.keys(body).filter((one) => !(one in sent)),
			[key],
		);
	});
}

test('a server that names no cause gets one resend without any of them', async () => {
	const row = rowOf('openai', 'any');
	rig.practice.openai.play(({ body }) => ('seed' in body ? objection('Bad request.') : 'ok'));
	const item = await ask(row, { ...SAMPLING, reasoning_effort: 'low' });
	assert.deepEqual(outcomes(item), ['bad_request', 'ok']);
	assert.equal((await sentAtOnce(row, { top_p: 0.5 })).top_p, 0.5);
});

for (const words of [
	"Unsupported value: 'reasoning_effort' does not support 'none' with this model.",
	'`reasoning_effort` must be one of `low`, `medium`, or `high`',
	'Reasoning is mandatory for this endpoint and cannot be disabled.',
]) {
	test(`an unknown model that must think is asked for a low effort: ${words}`, async () => {
		const row = rowOf('openai', 'any');
		rig.practice.openai.play(({ body }) => (thinkingIn(body) === 'none' ? objection(words) : 'ok'));
		assert.deepEqual(outcomes(await ask(row, { reasoning_effort: 'none' })), ['bad_request', 'ok']);
		assert.equal(thinkingIn(await sentAtOnce(row, { reasoning_effort: 'none' })), 'low');
	});
}

test('what clashes with thinking in one request costs later ones nothing', async () => {
	const row = rowOf('openai', 'any');
	const words = 'Thinking mode does not support this tool_choice';
	rig.practice.openai.play(({ body }) => (body.tool_choice ? objection(words) : 'ok'));
	const item = await ask(row, { reasoning_effort: 'high', tools: TOOLS, tool_choice: 'required' });
	assert.deepEqual(outcomes(item), ['bad_request', 'ok']);
	assert.equal(thinkingIn(await sentAtOnce(row, { reasoning_effort: 'high' })), 'high');
});

test('tools beside an effort are answered by a gateway that lacks the Responses API', async () => {
	const words =
		'Function tools with reasoning_effort are not supported. Please use /v1/responses instead.';
	rig.practice.openai.play(({ path, body }) => {
		if (path.endsWith('/responses')) return objection('Unknown request URL.', 404);
		return body.reasoning_effort ? objection(words, 400, { param: 'reasoning_effort' }) : 'ok';
	});
	const item = await ask(rowOf('openai', 'any'), { reasoning_effort: 'high', tools: TOOLS });
	assert.equal(item.status, 'success', story(item).join());
});

for (const [protocol, { provider, api = 'chat' }] of Object.entries(PROTOCOL_ROWS)) {
	test(`${protocol}: thinking that uses up the limit is turned down, and a long answer is not asked twice`, async () => {
		const row = rowOf(provider, 'any', { api });
		const body = { reasoning_effort: 'high', max_tokens: 100 };
		const cutAfter = (text) => (call) =>
			/high/i.test(thinkingIn(call.body)) ? { text, finish: 'length' } : 'ok';

		rig.practice[provider].play(cutAfter(''));
		assert.deepEqual(outcomes(await ask(row, body)).slice(-2), ['truncated', 'ok']);
		rig.practice[provider].play(cutAfter('A long answer. '.repeat(25)));
		assert.deepEqual(outcomes(await ask(row, body)), ['truncated']);
	});

	test(`${protocol} gives one tool call when parallel calls are off`, async () => {
		const row = rowOf(provider, 'any', { api });
		rig.practice[provider].play({ toolCalls: [{ name: 'look' }, { name: 'look' }] });
		const item = await ask(row, { tools: TOOLS, parallel_tool_calls: false });
		assert.equal(item.tool_calls.length, 1);
		assert.equal(/parallel_tool/.test(JSON.stringify(sentTo(row))), provider !== 'gemini');
	});
}

test('requests that differ in a setting share a prompt hash, but never a fresh answer', async () => {
	const row = rowOf('openai', 'any');
	const options = { freshCacheSeconds: 60 };
	const bodies = Object.entries({ ...SAMPLING, reasoning_effort: 'low' }).map(([key, value]) => ({
		[key]: value,
	}));
	const items = await inTurn(bodies.length + 1, (at) => ask(row, bodies[at] ?? {}, options));
	items.push(await ask(row, {}, { ...options, reasoningEffort: 'high' }));

	assert.deepEqual(
		items.filter(({ cached }) => cached),
		[],
	);
	assert.equal(new Set(items.map(({ prompt_hash }) => prompt_hash)).size, 1);
	assert.equal((await ask(row, bodies[0], options)).cached, true);
});

test('a model that already thinks as little as it can is not paid twice for the same cut', async () => {
	const choices = [{ message: { content: '' }, finish_reason: 'length' }];
	const usage = { prompt_tokens: 9, completion_tokens: 2000 };
	for (const [effort, attempts] of [
		['low', ['truncated']],
		['high', ['truncated', 'ok']],
	]) {
		rig.practice.openai.play({ status: 200, body: { choices, usage } }, 'ok');
		const item = await ask(rowOf('openai', 'o3'), { reasoning_effort: effort, max_tokens: 2000 });
		assert.deepEqual(outcomes(item), attempts);
		assert.equal(sentTo({ provider: 'openai' }).reasoning_effort, 'low');
	}
});

test('a budget for thinking fits an output limit that stands in Extra Body', async () => {
	const effort = { reasoning_effort: 'high' };
	const claude = rowOf('anthropic', 'claude-haiku-4-5', { extraBody: '{"max_tokens": 3000}' });
	assert.equal((await sentAtOnce(claude, effort)).thinking.budget_tokens, 1500);

	const extraBody = '{"generationConfig": {"maxOutputTokens": 3000}}';
	const sent = await sentAtOnce(rowOf('gemini', 'gemini-2.5-flash', { extraBody }), effort);
	assert.equal(sent.generationConfig.thinkingConfig.thinkingBudget, 1500);
});
