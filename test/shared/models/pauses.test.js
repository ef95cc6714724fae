// Turns that a vendor ends before their answer.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { USAGE } = require('../../../scripts/practice/answers');
const { story, useRig } = require('../../support/rig');

const rig = useRig();
const paused = (text) => ({ text, finish: 'pause' });
const WITH_ROUNDS = { retryBackoffMs: '1, 1' };

for (const stream of [true, false]) {
	test(`a paused turn is sent back until it ends, ${stream ? 'streamed' : 'whole'}`, async () => {
		rig.practice.anthropic.play(paused('Looking. '), paused('Still. '), { text: 'Found.' });

		const item = await rig.ask({ rows: [{ provider: 'anthropic', stream }] });

		assert.deepEqual([item.output, story(item)], ['Looking. Still. Found.', ['anthropic ok']]);
		assert.equal(item.usage.output_tokens, 3 * USAGE.outputTokens);
		const [, sentBack] = rig.practice.anthropic.calls.at(-1).body.messages;
		assert.deepEqual(
			sentBack.content.map((block) => block.text ?? block.input.query),
			['Looking. ', 'practice', 'Still. ', 'practice'],
		);
	});
}

test('an error after a pause is read as one, and what came before is counted', async () => {
	rig.practice.anthropic.play(paused('Looking.'), '529');
	const item = await rig.ask({ rows: ['anthropic'] });
	assert.deepEqual(story(item), ['anthropic server_error']);
	assert.equal(item.usage.output_tokens, USAGE.outputTokens);
});

test('a turn that pauses without end is given up, and not begun again', async () => {
	rig.practice.anthropic.play(paused('Looking.'));
	const item = await rig.ask({ rows: ['anthropic'], options: WITH_ROUNDS });
	assert.deepEqual(story(item), ['anthropic bad_response']);
	assert.equal(rig.callCount, 6);
});

test('an ending that would only repeat itself is not retried', async () => {
	const incomplete_details = { reason: 'reasoning_deadline_exceeded' };
	rig.practice.openai.play({
		status: 200,
		body: { status: 'incomplete', incomplete_details, output: [] },
	});
	rig.practice.gemini.play({
		status: 200,
		body: { candidates: [{ finishReason: 'TOO_MANY_TOOL_CALLS' }] },
	});
	const rows = [{ provider: 'openai', api: 'responses' }, 'gemini'];
	const item = await rig.ask({ rows, options: WITH_ROUNDS });
	assert.deepEqual(story(item), ['openai bad_response', 'gemini bad_response']);
});
