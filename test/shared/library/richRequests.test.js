// Tools, tool turns and images in the JSON request.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { createChain } = require('../../..');
const { useRig } = require('../../support/rig');

const rig = useRig();
const sentTo = (provider) => rig.practice[provider].calls.at(-1).body;

function run(request, { provider = 'anthropic' } = {}) {
	const { apiKey, baseUrl } = rig.practice[provider];
	const providers = [{ provider, model: rig.model, apiKey, baseUrl }];
	return createChain({ providers, retryBackoffMs: [] }).run(request);
}

const PNG = Buffer.from('89504e470d0a1a0a0000000d49484452fbff', 'hex');
const user = (content) => ({ role: 'user', content });
const image = (url) => ({ type: 'image_url', image_url: { url } });
const tool = (name) => ({ type: 'function', function: { name } });
const call = (id, args = '{}') => ({ id, function: { name: 'tide', arguments: args } });
const calling = (...calls) => ({ role: 'assistant', content: null, tool_calls: calls });
const result = (id, content = 'High.') => ({ role: 'tool', tool_call_id: id, content });

test('parallel calls and their results reach the provider in pairs', async () => {
	const messages = [
		user('Tides?'),
		calling(call('a', '{"port":"Leith"}'), { id: 'b', name: 'tide', arguments: { port: 'Oban' } }),
		result('b', { metres: 4 }),
		result('a', [{ type: 'text', text: 'Low.' }]),
		calling(call('a')),
		result('a'),
	];
	assert.equal((await run({ messages, tools: [tool('tide')] })).status, 'success');

	const { tools, messages: sent } = sentTo('anthropic');
	assert.deepEqual(tools[0].input_schema, { type: 'object', properties: {} });
	const [, calls, results, again] = sent.map(({ content }) => content);
	const outputOf = ({ id }) => results.find((one) => one.tool_use_id === id).content;
	assert.deepEqual(
		calls.map((one) => [one.input.port, outputOf(one)]),
		[
			['Leith', 'Low.'],
			['Oban', '{"metres":4}'],
		],
	);
	assert.notEqual(again[0].id, calls[0].id);
});

test('a data URL goes as a file, and an address is passed on unfetched', async () => {
	const address = `${rig.practice.openai.baseUrl}/cat.png`;
	const content = [
		{ type: 'text', text: 'Compare.' },
		image(`data:image/PNG;base64,${PNG.toString('base64url')}\n`),
		{ type: 'image_url', image_url: address },
	];
	await run({ messages: [user(content)] });
	assert.deepEqual(
		sentTo('anthropic').messages[0].content.map((block) => block.source ?? block.text),
		[
			'Compare.',
			{ type: 'base64', media_type: 'image/png', data: PNG.toString('base64') },
			{ type: 'url', url: address },
		],
	);
	assert.equal(rig.callCount, 1);
});

const hi = user('Hi');
const MANY_VALUES = Array(250_000).fill(1);
const wideCall = (id) => call(id, `{${Array.from({ length: 60_000 }, (_, n) => `"k${n}":1`)}}`);
const BAD_REQUESTS = [
	[{ tools: {} }, /"tools" must be a list/],
	[{ tools: [{ type: 'web_search' }] }, /"tools\[0\].type" is "web_search"/],
	[{ tools: [tool('two words')] }, /"tools\[0\].function.name" may hold only/],
	[{ tools: [tool('a'), tool('a')] }, /two tools called "a"/],
	[{ tools: Array(1001).fill(tool('a')) }, /limit of 1000 tools/],
	[{ tools: [{ name: 'a', description: 'x'.repeat(2 ** 23) }] }, /limit of 8 MB/],
	[{ tool_choice: 'required' }, /"tools" is empty/],
	[{ tools: [tool('a')], tool_choice: tool('b') }, /"tool_choice" names "b"/],
	[{ messages: [hi, calling(call('a')), hi] }, /"messages\[1\].tool_calls" has the call "a"/],
	[{ messages: [hi, calling(call('a'), call('b')), result('a')] }, /has the call "b"/],
	[{ messages: [hi, calling(call('a'), call('a'))] }, /the id "a" twice/],
	[{ messages: [hi, result('a')] }, /"messages\[1\].tool_call_id" is "a"/],
	[{ messages: [hi, calling(call('a', '{oops'))] }, /arguments" must be a JSON object/],
	[
		{ messages: [hi, calling(call('a')), result('a', [image('x')])] },
		/content\[0\]" must be an http/,
	],
	[{ messages: [user([image('file:///cat.png')])] }, /must be an http or https address/],
	[{ messages: [user([image('data:image/bmp;base64,AAAA')])] }, /is of type "image\/bmp"/],
	[{ messages: [user([image('data:image/png;base64,')])] }, /holds no data/],
	[{ messages: [user([{ type: 'hologram' }])] }, /content\[0\].type" must be one of/],
	[{ messages: Array(20_001).fill(hi) }, /limit of 20000 turns/],
	[{ messages: [user(Array(20_000).fill('a'))] }, /limit of 20000 turns/],
	[
		{ messages: [hi, calling(call('a')), result('a', MANY_VALUES)] },
		/"messages" .* 250,000 values/,
	],
	[
		{ messages: [hi, calling(call('a', `{"a":[${MANY_VALUES}]}`))] },
		/arguments" .* 250,000 values/,
	],
	[{ messages: [hi, calling(...['a', 'b', 'c'].map(wideCall))] }, /100,000 different keys/],
	[{ tools: [{ name: 'a', parameters: { enum: MANY_VALUES } }] }, /"tools" .* 250,000 values/],
	[{ messages: `[${'{},'.repeat(1e6)}{}]` }, /"messages" .* 1,000,000 objects/],
];

test('a mistake is a 400 that names its field, and nothing is called', async () => {
	for (const [request, message] of BAD_REQUESTS) {
		const { status_code, output } = await run({ messages: [hi], ...request });
		assert.match(output, message);
		assert.equal(status_code, 400);
	}
	assert.equal(rig.callCount, 0);
});

test('keys in another letter case are read as meant', async () => {
	const rest = { System: 'Be brief.', VALIDATION: { Min_Chars: 2 }, Tools: [tool('tide')] };
	const clean = { system: 'Be brief.', validation: { min_chars: 2 }, tools: [tool('tide')] };
	const typed = await run({ Prompt: 'Hi', ...rest });
	const sent = sentTo('anthropic');
	assert.equal(typed.prompt_hash, (await run({ prompt: 'Hi', ...clean })).prompt_hash);
	assert.deepEqual(sent, sentTo('anthropic'));
});
