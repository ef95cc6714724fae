// OpenAI's own client reads the practice streams, so they are not only what our reader expects.

const assert = require('node:assert/strict');
const { after, before, beforeEach, describe, test } = require('node:test');
const { OpenAI } = require('openai');
const { startPractice } = require('../../scripts/practice');

let practice;
before(async () => (practice = await startPractice()));
beforeEach(() => practice.reset());
after(() => practice.close());

const QUESTION = { role: 'user', content: 'Weather?' };
const TWO_CALLS = { toolCalls: [{ name: 'weather', input: { city: 'Oslo' } }, { name: 'time' }] };
const ARGUMENTS = ['{"city":"Oslo"}', '{}'];
const SLOW = { text: 'Sunny all day.', delayMs: 10, thinkingMs: 10, writingMs: 10, keepAliveMs: 2 };

function clientOf(name, ...steps) {
	practice[name].play(...steps);
	return new OpenAI({
		baseURL: practice[name].baseUrl,
		apiKey: practice[name].apiKey,
		maxRetries: 0,
	});
}

describe('Chat Completions', () => {
	const WITH_USAGE = { stream_options: { include_usage: true } };
	const complete = (step, fields, name = 'openai') =>
		clientOf(name, step)
			.chat.completions.stream({ model: 'any', messages: [QUESTION], ...fields })
			.finalChatCompletion();
	const choiceOf = async (step, fields) => (await complete(step, fields)).choices[0];

	test('text, a cut-off answer, a refusal and an error', async () => {
		assert.equal((await choiceOf(SLOW)).message.content, SLOW.text);
		assert.equal((await choiceOf('truncated')).finish_reason, 'length');
		assert.match((await choiceOf('refusal')).message.refusal, /declines to answer/);
		await assert.rejects(complete('cut'), /missing finish_reason/);
		await assert.rejects(complete('stream-error'), /overloaded/);
	});

	test('usage comes when asked for, or unasked where asking is refused', async () => {
		assert.equal((await complete('ok')).usage, undefined);
		assert.equal((await complete('ok', WITH_USAGE)).usage.total_tokens, 30);
		assert.equal((await complete('ok', WITH_USAGE, 'openai3')).usage.total_tokens, 30);
		assert.equal((await complete('ok', {}, 'openai2')).usage.total_tokens, 30);
		await assert.rejects(complete('ok', WITH_USAGE, 'openai2'), /422/);
	});

	test('tool calls', async () => {
		const { message, finish_reason } = await choiceOf(TWO_CALLS);
		assert.equal(finish_reason, 'tool_calls');
		assert.deepEqual(
			message.tool_calls.map((call) => call.function.arguments),
			ARGUMENTS,
		);
	});
});

describe('Responses', () => {
	const open = (step, input = [QUESTION]) =>
		clientOf('openai', step).responses.stream({ model: 'any', input });

	test('text, a cut-off answer, a refusal and an error', async () => {
		let snapshot;
		const stream = open(SLOW).on(
			'response.output_text.delta',
			(event) => (snapshot = event.snapshot),
		);
		const { output, usage } = await stream.finalResponse();
		assert.deepEqual(
			[snapshot, output[1].content[0].text, usage.total_tokens],
			[SLOW.text, SLOW.text, 30],
		);
		assert.equal((await open('truncated').finalResponse()).status, 'incomplete');
		assert.match((await open('refusal').finalResponse()).output[0].content[0].refusal, /declines/);
		await assert.rejects(open('stream-error').finalResponse(), /overloaded/);
	});

	test('tool calls come in pieces, and go back only with the finished reasoning', async () => {
		const events = [];
		for await (const event of open(TWO_CALLS)) events.push(event);
		assert.deepEqual(
			events.map((event) => event.sequence_number),
			[...events.keys()],
		);
		const ofType = (type) => events.filter((event) => event.type === `response.${type}`);
		const pieces = ofType('function_call_arguments.delta').map(({ delta }) => delta);
		assert.deepEqual([pieces.join(''), pieces.length > 2], [ARGUMENTS.join(''), true]);

		const [reasoning, ...calls] = ofType('output_item.done').map(({ item }) => item);
		const results = calls.map(({ call_id }) => ({
			type: 'function_call_output',
			call_id,
			output: 'sunny',
		}));
		const resume = (item) => open('ok', [QUESTION, item, ...calls, ...results]).finalResponse();
		assert.match((await resume(reasoning)).output[0].content[0].text, /sunny/);
		await assert.rejects(resume(ofType('output_item.added')[0].item), /could not be verified/);
	});
});
