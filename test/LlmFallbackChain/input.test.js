const assert = require('node:assert/strict');
const { test } = require('node:test');
const { story, useRig } = require('../support/rig');

const rig = useRig();
const sent = () => rig.practice.anthropic.calls.at(-1).body;
const nested = (levels) => (levels === 0 ? {} : { not: nested(levels - 1) });

const BAD_REQUESTS = [
	[undefined, /"prompt" is missing/],
	[{ prompt: '  ' }, /"prompt" is missing/],
	[{ prompt: 42 }, /"prompt" must be text/],
	['What is this?', /"request" is not valid JSON/],
	[['hello'], /"request" must be a JSON object/],
	[{ '{"prompt": "a': 'b"}' }, /Content-Type: application\/json/],
	[{ prompt: 'a', messages: [{ role: 'user', content: 'b' }] }, /"prompt" or "messages", not both/],
	[{ messages: { role: 'user' } }, /"messages" must be a list/],
	[{ messages: [{ role: 'robot', content: 'a' }] }, /"messages\[0\].role" must be one of/],
	[{ messages: [{ role: 'user' }] }, /"messages\[0\].content" is missing/],
	[{ messages: [{ role: 'assistant', content: 'a' }] }, /"messages" must end with/],
	[{ prompt: 'a', system: {} }, /"system" must be text/],
	[{ prompt: 'a', preferred_provider: 'llama' }, /"preferred_provider" must be one of "anthropic"/],
	[
		{ prompt: 'a', validation: { min_chars: 'many' } },
		/"validation.min_chars" must be a whole number/,
	],
	[{ prompt: 'a', validation: { min_chars: '1,000' } }, /"validation.min_chars"/],
	[{ prompt: 'a', validation: { require_json: 'perhaps' } }, /"validation.require_json"/],
	[
		{ prompt: 'a', validation: { required_keywords: 'Tea', forbidden_keywords: ['tea'] } },
		/"Tea" is in both/,
	],
	[{ prompt: 'a', validation: { min_chars: 9, max_chars: 3 } }, /min_chars.*max_chars/],
	[{ prompt: 'a', validation: { json_schema: { type: 'thing' } } }, /"validation.json_schema"/],
	[{ prompt: 'a', validation: { json_schema: { $ref: '#' } } }, /\$ref leads back/],
	[{ prompt: 'a', validation: { json_schema: nested(64) } }, /limit of 64 levels/],
	[{ prompt: 'a', validation: { json_schema: { title: 'x'.repeat(262_144) } } }, /limit of 256 KB/],
	[{ prompt: 'é'.repeat(4 * 1024 * 1024 + 1) }, /limit of 8 MB/],
];

for (const [body, message] of BAD_REQUESTS) {
	test(`a bad request is a 400 that says ${message}, and nothing is called`, async () => {
		const { degraded } = await rig.run({
			inputMode: 'request',
			slackAlerts: true,
			host: { items: [{ json: { body } }] },
		});
		const [{ status, status_code, output, alerts }] = degraded;
		assert.deepEqual([status, status_code, alerts, rig.callCount], ['invalid', 400, [], 0]);
		assert.match(output, message);
	});
}

test('a loosely typed request is the same request as a clean one', async () => {
	const clean = await rig.request({
		prompt: 'Hi',
		validation: { min_chars: 50, require_json: false },
	});
	for (const body of [
		{
			prompt: 'Hi',
			system: null,
			preferred_provider: '',
			validation: { min_chars: ' 50', require_json: 'False' },
		},
		{ prompt: 'Hi', validation: '{"minChars": 50, "max_chars": null}', other: 1 },
		{
			messages: [{ role: 'User', content: [{ type: 'text', text: 'Hi' }] }],
			validation: { min_chars: 50 },
		},
		'```json\n{"prompt": "Hi", "validation": {"min_chars": 50}}\n```',
		'\uFEFF{"prompt": "Hi",\r\n "validation": {"min_chars": 50}}\r\n',
	]) {
		assert.equal((await rig.request(body)).prompt_hash, clean.prompt_hash);
	}
});

test("a caller's system text follows the owner's", async () => {
	const messages = [
		{ role: 'system', content: 'Third.' },
		{ role: 'user', content: 'Hi' },
	];
	await rig.request({ system: 'Second.', messages }, { options: { systemPrompt: 'First.' } });
	assert.equal(sent().system, 'First.\n\nSecond.\n\nThird.');
});

test("a caller adds to the owner's rules and cannot lift them", async () => {
	const validation = {
		min_chars: 1,
		require_json: false,
		refusal_keywords: [],
		required_keywords: ['tea'],
	};
	const replies = [
		"I can't assist with that request.",
		'"tea"',
		'Some tea, but no JSON.',
		'"Only coffee here."',
	];
	rig.practice.anthropic.play({ text: replies[0] });
	rig.practice.openai.play(
		...[...replies.slice(1), '"Here is your tea."'].map((text) => ({ text })),
	);
	const item = await rig.request(
		{ prompt: 'Hi', validation },
		{
			rows: ['anthropic', 'openai'],
			validation: { minChars: 10, requireJson: true },
			options: { repairAttempts: 3 },
		},
	);
	assert.deepEqual(
		item.attempts.map((attempt) => attempt.fail_reason),
		['refusal', 'too_short', 'invalid_json', 'keyword_mismatch', undefined],
	);
});

test('a caller chooses no model, budget or scope, and hears of a misspelt rule', async () => {
	const clean = await rig.request({ prompt: 'Hi' });
	const item = await rig.request({
		prompt: 'Hi',
		model: 'costly',
		max_tokens: 100_000,
		cacheScope: 'other',
		validation: { min_char: 5000 },
	});
	assert.deepEqual(
		[sent().model, sent().max_tokens, item.prompt_hash],
		[rig.model, 8192, clean.prompt_hash],
	);
	assert.equal(item.warnings[0], '"validation.min_char" is not a known rule and was ignored.');
});

const POLICY = {
	provider_order: ['gemini', 'anthropic'],
	models: { anthropic: 'claude-x', openai: 'gpt-x', gemini: 'gemini-x' },
	timeout_ms: 200,
	retry_backoff_ms: [],
	circuit_breaker: { failure_threshold: 1, cooldown_seconds: 900 },
	cache_window_hours: 24,
	min_output_chars: 500,
	refusal_keywords: ['as an AI'],
	degraded_message: '请稍后重试。',
	slack_channel: '#from-policy',
};

test("a policy beats the node's options, and a row's options beat the policy", async () => {
	rig.practice.gemini.play('hang');
	rig.practice.anthropic.play({ delayMs: 300 });
	const settings = {
		rows: [{ provider: 'anthropic', timeoutSeconds: 60 }, 'openai', 'gemini'],
		slackAlerts: true,
		options: {
			policyJson: JSON.stringify(POLICY, null, 2),
			repairAttempts: 0,
			degradedMessage: 'Own',
		},
	};
	const item = await rig.ask(settings);
	assert.deepEqual(story(item), ['gemini timeout', 'anthropic too_short']);
	assert.deepEqual([item.output, sent().model], ['请稍后重试。', 'claude-x']);
	assert.equal(rig.practice.slack.messages[0].channel, '#from-policy');
	assert.equal((await rig.ask(settings)).skipped[0].provider, 'gemini');
});

const manyRows = Array.from({ length: 21 }, (_, index) => ({
	provider: 'openai',
	model: `m${index}`,
}));

const BAD_SETTINGS = [
	[{ prompt: '' }, /"Prompt" is empty/],
	[{ rows: manyRows }, /limit of 20/],
	[{ rows: ['openai', 'openai'] }, /"Name" in the Row Options of row 2 \(OpenAI\) must be set/],
	[{ rows: [{ provider: 'openai', model: ' ' }] }, /"Model" in row 1 \(OpenAI\) is empty/],
	[
		{ rows: [{ provider: 'openai', extraBody: '{oops' }] },
		/"Extra Body" in the Row Options of row 1 \(OpenAI\) is not valid JSON/,
	],
	[{ rows: [{ provider: 'openai', extraBody: '{"stream": true}' }] }, /streaming/],
	[
		{ options: { timeoutSeconds: 'soon' } },
		/"Timeout of Silence \(Seconds\)" in Options must be a number/,
	],
	[{ options: { retryBackoffMs: '1,000' } }, /"Retry Backoff \(Ms\)" in Options is ambiguous/],
	[{ options: { retryBackoffMs: '1s' } }, /"Retry Backoff \(Ms\)" in Options must be a number/],
	[{ options: { simulateFailure: 'claude' } }, /"Simulate Failure" in Options must be one of/],
	[{ options: { preferredProvider: 'claude' } }, /"Preferred Provider" in Options must be one of/],
	[
		{ options: { policyJson: '{"timeout": 5}' } },
		/"timeout" of "Policy JSON" in Options is not a known key/,
	],
	[{ options: { policyJson: '{"models": {"claude": "x"}}' } }, /"models.claude" of "Policy JSON"/],
	[
		{ options: { policyJson: '{"provider_order": ["claude"]}' } },
		/"provider_order" of "Policy JSON"/,
	],
	[{ rows: ['openai'], keys: { openai: null } }, /^"Providers" has no row with a credential/],
	[{ validation: { jsonSchema: '{"type": 7}' } }, /"JSON Schema" in Validation/],
];

for (const [settings, message] of BAD_SETTINGS) {
	test(`bad settings are a node error that says ${message}`, async () => {
		assert.match((await rig.run(settings)).error.message, message);
		assert.equal(rig.callCount, 0);
	});
}

const ROW = { review: 'Late.', note: ' ', none: null, paid: false, count: 0, tags: [{ id: 1 }] };
const askRow = (prompt, systemPrompt) =>
	rig.ask({ prompt, options: { systemPrompt }, host: { items: [{ json: ROW }] } });

for (const [prompt, systemPrompt, message] of [
	['=Classify: {{ $json.reveiw }}', '', /^"Prompt" is empty .* \{\{ \$json.reveiw \}\}/],
	['=A: {{ $json.note }} B: {{ $json.none }} C: {{ $json.x }}', '', /^"Prompt" is empty/],
	['Classify it.', '=The review: {{ $json.reveiw }}', /^"System Prompt" in Options is empty/],
	['=Classify: {{ $json }}', '', /\[object Object\].*JSON.stringify/],
	['={{ $json.review }} {{ $json.tags }}', '', /in place of \{\{ \$json.tags \}\}/],
	['={{ $json }}', '', /JSON.stringify/],
	['Classify it.', '=The row: {{ $json }}', /^"System Prompt".*\[object Object\]/],
	['=Since {{ $json.review.toDateTime() }}', '', /date/i],
]) {
	test(`the prompt ${prompt} with the system prompt "${systemPrompt}" is a 400`, async () => {
		const { status_code, output } = await askRow(prompt, systemPrompt);
		assert.deepEqual([status_code, rig.callCount], [400, 0]);
		assert.match(output, message);
	});
}

for (const [prompt, text] of [
	['={{ $json.paid }}', 'false'],
	['={{ !$json.paid }}', 'true'],
	['=Count: {{ $json.count }}', 'Count: 0'],
	['={{ $json.review }}{{ $json.none }}', 'Late.'],
	['=Why [object Object]? {{ JSON.stringify($json.tags) }}', 'Why [object Object]? [{"id":1}]'],
	['=No expression here.', 'No expression here.'],
]) {
	test(`the prompt ${prompt} is sent`, async () => {
		const { warnings } = await askRow(prompt);
		assert.deepEqual([sent().messages[0].content[0].text, warnings], [text, []]);
	});
}

for (const prompt of [
	'={{ $json.review }} {{ $json.titel }}',
	'={{ $json.titel }}: {{ $json.review }}',
	'={{ $json.review }}{{ $json.titel }}{{ $json.count }}',
	'=Late. {{ $json.titel }}Late. {{ $json.review }}',
	'=A\\\\B\r\n{{ $json.titel }}\r\n"{{ $json.review }}"',
]) {
	test(`one missing field among several is named in a warning: ${JSON.stringify(prompt)}`, async () => {
		const { status, warnings } = await askRow(prompt);
		assert.deepEqual(
			[status, warnings],
			['success', ['"Prompt" was sent without {{ $json.titel }}, which this item does not have.']],
		);
	});
}
