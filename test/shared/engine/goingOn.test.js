// Going on after a cut, through the library and over real sockets.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { createChain } = require('../../..');
const { story, useRig } = require('../../support/rig');

const rig = useRig();
const START = `Tides at the north berth:\n\n| Day | Height |\n|---|---|\n${'| Monday | 1250 |\n'.repeat(20)}| Sunday | 12`;
const DIES = { fault: 'cut', chunks: [START, 'never sent'], afterChunks: 1 };

async function watch(names, request) {
	const providers = names.map((provider) => {
		const { apiKey, baseUrl } = rig.practice[provider];
		return { provider, model: rig.model, apiKey, baseUrl };
	});
	const stream = createChain({ providers, retryBackoffMs: [] }).stream({
		prompt: 'Tides?',
		...request,
	});
	let seen = '';
	let error;
	try {
		for await (const piece of stream) seen += piece;
	} catch (thrown) {
		error = thrown;
	}
	const result = await stream.result;
	assert.equal(Boolean(error), result.degraded);
	return { seen, error, result };
}

for (const [first, second] of [
	['anthropic', 'openai'],
	['openai', 'gemini'],
	['gemini', 'anthropic'],
]) {
	test(`${second} goes on in the middle of a number where ${first} dies or meets its limit`, async () => {
		for (const cut of [DIES, { text: START, finish: 'length' }]) {
			rig.practice[first].play(cut);
			rig.practice[second].play({ rest: '50 |' });
			const { seen, result } = await watch([first, second]);
			assert.deepEqual([seen, result.output, result.status], [`${START}50 |`, seen, 'success']);
		}
	});
}

test("the next row gets only what is left of the caller's token limit", async () => {
	rig.practice.openai.play(DIES);
	await watch(['openai', 'anthropic'], { max_tokens: 200 });
	// About 110 tokens were shown, and the row has to copy a few of them.
	const limit = rig.practice.anthropic.calls[0].body.max_tokens;
	assert.ok(limit > 90 && limit < 130, `it got ${limit}`);
});

test('when no row can go on, the loop gives the half answer and then throws', async () => {
	rig.practice.anthropic.play(DIES);
	rig.practice.openai.play({ text: '50 |' });
	const { seen, error, result } = await watch(['anthropic', 'openai']);
	assert.match(String(error), /^BrokenOffError: The answer broke off.* does not join up/);
	assert.deepEqual(story(result), ['anthropic network_error', 'openai bad_response']);
	assert.deepEqual([seen, result.output, result.status], [START, START, 'degraded']);
});
