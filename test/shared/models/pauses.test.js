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
