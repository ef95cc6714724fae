const assert = require('node:assert/strict');
const { test } = require('node:test');
const { story, useRig } = require('../support/rig');

const rig = useRig();

const PROSE = 'The parcel left the depot early, and nobody signed for it. '.repeat(600);
const CHINESE = '包裹一早就离开了仓库，没有人签收。'.repeat(600);

async function storyOf(prompt, usage) {
	const message = { role: 'assistant', content: 'It was not signed for.' };
	const choices = [{ index: 0, message, finish_reason: 'stop' }];
	rig.practice.openai3.play({
		status: 200,
		body: { choices, usage: { completion_tokens: 6, ...usage } },
	});
	return story(await rig.ask({ prompt, rows: ['openai3', 'anthropic'] }));
}

for (const [what, prompt, read] of [
	['half a window', PROSE, 2050],
	['a whole window', PROSE, 4096],
	['a window of a round size', PROSE, 3000],
	['a window of Chinese', CHINESE, 2048],
]) {
	test(`a server that read ${what} of a longer prompt has not answered`, async () => {
		assert.deepEqual(await storyOf(prompt, { prompt_tokens: read }), [
			'openai3 context_too_long',
			'anthropic ok',
		]);
	});
}

for (const [what, prompt, usage] of [
	['counts nothing', PROSE, { prompt_tokens: 0 }],
	['counts only the new question', PROSE, { prompt_tokens: 9 }],
	['counts only a long new part', PROSE, { prompt_tokens: 1733 }],
	[
		'counts its cache apart',
		PROSE,
		{ prompt_tokens: 2048, prompt_tokens_details: { cached_tokens: 6000 } },
	],
	['has a dense tokenizer', PROSE, { prompt_tokens: 6000 }],
	['packs Chinese densely', CHINESE, { prompt_tokens: 4096 }],
	[
		'packs white space and rules',
		`a${' '.repeat(90_000)}${'-'.repeat(90_000)}b`,
		{ prompt_tokens: 2048 },
	],
	['packs one repeated character', '哈'.repeat(16_000), { prompt_tokens: 2048 }],
]) {
	test(`a server that ${what} has answered`, async () => {
		assert.deepEqual(await storyOf(prompt, usage), ['openai3 ok']);
	});
}
