// What a server leaves in the text when it does not parse its model's chat template.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const markup = require('../../../dist/nodes/shared/models/text/markup');
const { read } = require('../../support/replies');

const reading = (content, options) =>
	read('openai', { choices: [{ message: { content }, finish_reason: 'stop' }] }, options);
const answerIn = (content) => reading(content).reply?.text;

test("every model's reasoning is removed, and reasoning that never ends leaves no answer", () => {
	for (const [opening, closing] of markup.REASONING_BLOCKS) {
		assert.equal(answerIn(`\n${opening}Hm.${closing}\n\nYes`), 'Yes', opening);
		assert.equal(answerIn(`Hm, let me see.\n${closing}\nYes`), 'Yes', opening);
		assert.equal(answerIn(`${opening}Hm, and on and on`), '', opening);
	}
});

test('a <reasoning> block is kept if the prompt asks for it', () => {
	const text = '<reasoning>It rains.</reasoning>\n<answer>Stay in.</answer>';
	assert.equal(reading(text, { asked: 'Explain inside <reasoning> tags.' }).reply.text, text);
	assert.equal(answerIn(text), '<answer>Stay in.</answer>');
});

test("every model's start and end tokens are removed", () => {
	for (const token of markup.START_TOKENS) assert.equal(answerIn(`${token}\nYes`), 'Yes', token);
	for (const token of markup.END_TOKENS) assert.equal(answerIn(`Yes.${token}\n`), 'Yes.', token);
});

test('any tag or token is kept where the answer speaks of it', () => {
	const { REASONING_BLOCKS, END_TOKENS, TOOL_CALL_TOKENS, BOX_TOKENS } = markup;
	for (const tag of [REASONING_BLOCKS, END_TOKENS, TOOL_CALL_TOKENS, BOX_TOKENS].flat(2)) {
		for (const text of [
			`Strip the \`${tag}\``,
			`Use:\n\`\`\`py\ntext.split("${tag}")\n\`\`\``,
			`The model writes ${tag} and then stops.`,
			`Look for "${tag}".`,
			`Das Modell schreibt ${tag}, bevor es antwortet.`,
			`模型输出${tag}之后停止。`,
			JSON.stringify({ tag }),
			`Done: ${JSON.stringify({ n: 1, stop: `a${tag}b`, list: [`c${tag}`] })}`,
		]) {
			assert.equal(answerIn(text), text);
		}
	}
});

for (const [content, answer = content] of [
	['<think>a</think><thinking>b</thinking>Yes', 'Yes'],
	['<THINK>Hm</THINK>Yes', 'Yes'],
	['<think>They mean `</think>`.</think>Yes', 'Yes'],
	['<think>Hm</think>End it with </think>', 'End it with </think>'],
	[
		'<|channel|>analysis<|message|>Hm<|end|><|start|>assistant<|channel|>final<|message|>Yes',
		'Yes',
	],
	['analysisThey greet me.assistantfinalHello', 'Hello'],
	['I will say "Bonjour"</think>Bonjour', 'Bonjour'],
	['Perhaps {"n": 100}\n</think>```json\n{"n": 3}\n```', '```json\n{"n": 3}\n```'],
	['Yes.<|im_end|>\n<|im_start|>user\nAnd then?', 'Yes.'],
	['{"n": 3}<|eot_id|>', '{"n": 3}'],
	['The sum is <|begin_of_box|>42<|end_of_box|>.', 'The sum is 42.'],
	['Models wrap it in <think> and </think> like so.'],
	['analysis: all is well'],
	['<s>12 euros</s>'],
	['<review><reasoning lang="en">Short.</reasoning></review>'],
	['Maybe {"a": "b"}</think>{"a": "c"}', '{"a": "c"}'],
	['A turn is <|im_start|>user Hi<|im_end|>'],
	['<thead><tr><th>Name</th></tr></thead>'],
]) {
	test(`${JSON.stringify(content)} ${answer === content ? 'is all answer' : 'loses its markup'}`, () => {
		assert.equal(answerIn(content), answer);
	});
}

const uncounted = (content) =>
	read('openai', {
		choices: [{ message: { content }, finish_reason: 'stop' }],
		usage: { completion_tokens: 0 },
	});

for (const [content, reason] of [
	['[Gateway Error] The backend returned 502 Bad Gateway', 'server_error'],
	['[Error] The call ended with HTTP 429.', 'rate_limited'],
	['Upstream error: connection closed', 'server_error'],
	['Error: line 502 has no closing bracket.', undefined],
	['A proxy error: it usually means that the backend is down.', undefined],
]) {
	test(`"${content}", with no tokens counted, is ${reason ?? 'an answer'}`, () => {
		assert.equal(uncounted(content).failure?.reason, reason);
	});
}

const WITH_TOOLS = { toolsOffered: true, asked: JSON.stringify({ tools: [{ name: 'find' }] }) };

for (const content of [
	'One moment.\n<tool_call>\n<function=find>\n<parameter=id>1</parameter>\n</function>\n</tool_call>',
	'<tool_call>find\n<arg_key>id</arg_key><arg_value>1</arg_value></tool_call>',
	'<function=find>{"id": 1}</function>',
	'<|python_tag|>{"name": "find", "parameters": {"id": 1}}<|eom_id|>',
	'[TOOL_CALLS]find[ARGS]{"id": 1}',
	'<|tool_call_start|>[find(id=1)]<|tool_call_end|>',
	'<think>I need the tool.</think><TOOLCALL>[{"name": "find"}]</TOOLCALL>',
	'<function_calls>\n<invoke name="find"></invoke>\n</function_calls>',
	'{"name": "find", "parameters": {"id": 1}}',
	'[{"name": "find", "arguments": {"id": 1}}]',
	'```json\n{"name": "find", "arguments": {"id": 1}}\n```',
	'{"type": "function", "function": {"name": "find", "arguments": "{}"}}',
]) {
	test(`${JSON.stringify(content)} is a tool call that nobody will run, and no fault of the row`, () => {
		const { reason, countsAs } = reading(content, WITH_TOOLS).failure ?? {};
		assert.deepEqual([reason, countsAs], ['bad_response', 'success']);
	});
}

test('text that only resembles a tool call is an answer', () => {
	const call = '<tool_call>{"name": "find"}</tool_call>';
	for (const [content, options] of [
		[`It looks like this:\n${call}\nYour server must parse it.`, WITH_TOOLS],
		[JSON.stringify({ sample: call }), WITH_TOOLS],
		['{"name": "Ada", "arguments": ["for", "against"]}', WITH_TOOLS],
		['Call it so:\n```json\n{"name": "find", "arguments": {}}\n```', WITH_TOOLS],
		['[]', WITH_TOOLS],
		['{"name": "find", "arguments": {"id": 1}}', { asked: WITH_TOOLS.asked }],
		[call, { asked: 'Write one sample between <tool_call> tags.' }],
	]) {
		assert.equal(reading(content, options).reply?.text, content);
	}
});
