const assert = require('node:assert/strict');
const { test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { waitFor } = require('../../scripts/system/wait');
const { useRig } = require('../support/rig');

const rig = useRig();
const TOOL = 'n8n-nodes-llm-fallback-chain.llmFallbackChainTool';

function batch(prompts, { node, wired, ...settings } = {}) {
	const items = prompts.map((prompt) => ({ json: { prompt } }));
	return rig.run({ prompt: '={{ $json.prompt }}', host: { items, node, wired }, ...settings });
}

const paired = (items) => items.map((item) => item.pairedItem.item);
const promptOf = (call) => call.body.messages[0].content[0].text;

test('items run side by side up to the concurrency, and keep their order', async () => {
	const { calls } = rig.practice.anthropic;
	rig.practice.anthropic.play(async (call) => {
		await waitFor('three calls at once', () => calls.length >= 3);
		return { text: promptOf(call), delayMs: promptOf(call) === 'a' ? 100 : 0 };
	});
	const { outputs, success } = await batch([...'abcdefg'], { options: { concurrency: 3 } });
	assert.equal(success.map((item) => item.output).join(''), 'abcdefg');
	assert.deepEqual(paired(outputs[0]), [0, 1, 2, 3, 4, 5, 6]);
	assert.equal(rig.practice.maxInFlight, 3);
});

test('each item leaves by its own output, paired with its input', async () => {
	rig.playAll('too-long');
	rig.practice.anthropic.play('ok', 'too-long');
	const { outputs } = await batch(['same', 'other', 'same']);
	assert.deepEqual(outputs.map(paired), [[0], [2], [1]]);
});

test('one 429 does not degrade the rest of a batch', async () => {
	rig.practice.anthropic.play('ok', { fault: '429', retryAfterSeconds: 1 }, 'ok');
	const options = { concurrency: 4, retryBackoffMs: '1000, 3000' };
	const { success } = await batch([...'abcdefghijkl'], { rows: ['anthropic'], options });
	assert.deepEqual([success.length, rig.callCount], [12, 13]);
});

test('settings may differ from item to item', async () => {
	const options = { preferredProvider: '={{ $json.prompt }}' };
	const { success } = await batch(['gemini', 'openai'], { options });
	assert.deepEqual(
		success.map((item) => item.final_provider),
		['gemini', 'openai'],
	);
});

for (const [rule, label, value] of [
	['requiredKeywords', 'Required Keywords', 'practice'],
	['jsonSchema', 'JSON Schema', '{"type": "object"}'],
	['maxChars', 'Maximum Characters', 500],
]) {
	test(`an item for which the expression in ${label} finds nothing is a 400, but not one with a blank or null`, async () => {
		const items = [value, undefined, ' ', null].map((rule) => ({ json: { rule } }));
		const validation = { [rule]: '={{ $json.rule }}' };
		const { outputs, success, degraded } = await rig.run({ validation, host: { items } });
		assert.deepEqual(outputs.map(paired), [[0, 2, 3], [], [1]]);
		assert.deepEqual(
			[rig.callCount, success[2].warnings],
			[success.flatMap(({ attempts }) => attempts).length, []],
		);
		for (const { status_code, output } of degraded) {
			assert.equal(status_code, 400);
			assert.ok(
				output.startsWith(`"${label}" in Validation has an expression that found nothing`),
				output,
			);
		}
	});
}

test('a misspelt field in a rule fails the node before any call', async () => {
	const { error } = await rig.run({ validation: { forbiddenKeywords: '={{ $json.bannd }}' } });
	assert.match(
		error.message,
		/^"Forbidden Keywords" in Validation has an expression that found nothing/,
	);
	assert.equal(rig.callCount, 0);
});

test('an item whose data spoils a setting is a 400, and the others run', async () => {
	const options = { preferredProvider: '={{ $json.prompt }}' };
	const { outputs, degraded } = await batch(['claude', 'gemini'], { options });
	assert.deepEqual(outputs.map(paired), [[1], [], [0]]);
	assert.match(degraded[0].output, /^"Preferred Provider" in Options must be one of/);
});

for (const [place, parameters] of [
	['the system prompt', { options: { systemPrompt: '=Since {{ $json.day.toDateTime() }}' } }],
	['the prompt', { prompt: '=Greet {{ $jmespath($json.person, "name") }}' }],
]) {
	test(`an item whose data breaks an expression in ${place} is a 400, and the others run`, async () => {
		const sound = { json: { day: '2026-01-01', person: { name: 'Ann' } } };
		const items = [{ json: { day: 'soon', person: 'Ann' } }, sound];
		const { success, degraded } = await rig.run({ ...parameters, host: { items } });
		assert.deepEqual([success.length, degraded[0].status_code], [1, 400]);
	});
}

test("an expression that fails for every item is the owner's mistake", async () => {
	const items = [{ json: {} }, { json: {} }];
	const { error } = await rig.run({ prompt: "={{ $('No such node').item }}", host: { items } });
	assert.match(error.message, /Referenced node/);
});

test('under "continue using error output", bad settings send the items by that output', async () => {
	const node = { onError: 'continueErrorOutput' };
	const { outputs, errors } = await batch(['a', 'b'], { node, options: { policyJson: '{' } });
	assert.deepEqual(outputs.map(paired), [[], [], [], [0, 1]]);
	assert.match(errors[0].error, /"Policy JSON"/);
});

test('under "continue", settings that are bad for every item send none by Success', async () => {
	const node = { onError: 'continueRegularOutput' };
	const { outputs } = await batch(['a', 'b'], { node, options: { policyJson: '{' } });
	assert.deepEqual(outputs.map(paired), [[], [], [0, 1]]);
});

test('stopping a batch ends its waits, and no further call is made', async () => {
	rig.playAll('500');
	const options = { concurrency: 2, retryBackoffMs: '1500', failureThreshold: 99 };
	const running = batch([...'abcdef'], { rows: ['anthropic'], options });
	await waitFor(
		'two calls',
		() => rig.practice.anthropic.calls.filter((call) => call.closed).length >= 2,
	);
	running.cancel();
	await running;
	await sleep(2000);
	assert.equal(rig.callCount, 2);
});

test('hints point out a row with no credential and an output that leads nowhere', async () => {
	rig.playAll('too-long');
	const hintsWith = async (settings) =>
		(await batch(['a'], settings)).hints.map(({ message }) => message);
	const [missing, loose] = await hintsWith({ wired: [], keys: { gemini: null } });
	assert.match(missing, /credential.*Gemini|Gemini.*credential/);
	assert.match(loose, /Degraded/);
	assert.deepEqual(await hintsWith({ wired: ['degraded'] }), []);
});

test("as an agent's tool, every outcome leaves by the first output, marked", async () => {
	rig.playAll('too-long');
	rig.practice.anthropic.play('ok', 'too-long');
	const node = { type: TOOL };
	const { outputs, success } = await batch(['same', 'same', 'other'], { node, wired: [] });
	assert.equal(outputs.length, 1);
	assert.deepEqual(
		success.map((item) => item.notice.split(/[: ]/)[0]),
		['This', 'STALE', 'FAILED'],
	);
});

test("as an agent's tool, an empty prompt is marked INVALID", async () => {
	const { success } = await batch([' '], { node: { type: TOOL } });
	assert.match(success[0].notice, /^INVALID:/);
	assert.match(success[0].output, /is empty/);
	assert.equal(rig.callCount, 0);
});

test('an agent gets the notice and the answer, and nothing else', async () => {
	rig.playAll('too-long');
	rig.practice.anthropic.play({ text: 'Paris.' }, 'too-long');
	const node = { type: TOOL };
	const { success } = await batch(['a', 'b'], { node, options: { degradedMessage: 'Sorry.' } });
	assert.deepEqual(success, [
		{ notice: 'This is an answer.', output: 'Paris.' },
		{
			notice: 'FAILED: no model could answer. The output is an apology, not an answer.',
			output: 'Sorry.',
		},
	]);
});
