const assert = require('node:assert/strict');
const { test } = require('node:test');
const fc = require('fast-check');
const { cutAtStop } = require('../../../dist/nodes/shared/models/text/stopTexts');
const { VisibleText } = require('../../../dist/nodes/shared/models/text/visibleText');
const { PROTOCOL_ROWS, callRow, objection } = require('../../support/calls');
const { useRig } = require('../../support/rig');

const rig = useRig();
const tools = ['clock', 'map'].map((name) => ({ name, parameters: { type: 'object' } }));
const CHOICES = ['none', 'required', { name: 'map' }];
const ON_THE_WIRE = {
	Messages: [{ type: 'none' }, { type: 'any' }, { type: 'tool', name: 'map' }],
	'Chat Completions': ['none', 'required', { type: 'function', function: { name: 'map' } }],
	Responses: ['none', 'required', { type: 'function', name: 'map' }],
	Gemini: [{ mode: 'NONE' }, { mode: 'ANY' }, { mode: 'ANY', allowedFunctionNames: ['map'] }],
};
const STOP = ['\n\n', 'END', 'a1', 'a2', 'a3', 'a4'];
const STOP_SENT = {
	Messages: STOP.slice(1),
	'Chat Completions': STOP.slice(0, 4),
	Gemini: STOP.slice(0, 5),
};

const choiceIn = (body) => body.tool_choice ?? body.toolConfig?.functionCallingConfig;
const stopIn = (body) => body.stop ?? body.stop_sequences ?? body.generationConfig?.stopSequences;

for (const [protocol, row] of Object.entries(PROTOCOL_ROWS)) {
	test(`${protocol} is told the tool choice, but not without tools`, async () => {
		for (const [index, toolChoice] of CHOICES.entries()) {
			const { body, reply } = await callRow(rig, row, { tools, toolChoice });
			assert.deepEqual(choiceIn(body), ON_THE_WIRE[protocol][index]);
			assert.equal(reply.toolCalls[0]?.name, [undefined, 'clock', 'map'][index]);
		}
		assert.equal(choiceIn((await callRow(rig, row, { toolChoice: 'none' })).body), undefined);
	});

	test(`${protocol} gets the stop texts that it takes, and the answer ends at any of them`, async () => {
		rig.playAll({ chunks: ['One, two ', 'a', '4 three END four'] });
		for (const stream of [false, true]) {
			const call = await callRow(
				rig,
				{ ...row, stream },
				{ params: { stop: STOP } },
				{ isWatched: true },
			);
			assert.deepEqual(stopIn(call.body), STOP_SENT[protocol]);
			assert.equal(call.reply.text, 'One, two');
			assert.ok(call.reply.text.startsWith(call.shown), call.shown);
		}
	});
}

test('a reply that ignores the tool choice is sent for repair', async () => {
	const callsClock = { toolCalls: [{ name: 'clock' }] };
	for (const [toolChoice, step, correction] of [
		['none', callsClock, /call no tool/],
		['required', { text: 'Noon.' }, /calling a tool/],
		[{ name: 'map' }, callsClock, /the tool "map"/],
	]) {
		rig.playAll(step);
		const { failure, tokens } = await callRow(rig, { provider: 'openai' }, { tools, toolChoice });
		assert.deepEqual([failure.reason, tokens.output], ['schema_mismatch', 20]);
		assert.match(failure.correction, correction);
	}
});

test('a model that cannot be forced is asked in words, and still gets other choices', async () => {
	const ask = (toolChoice, omit = []) =>
		callRow(rig, { provider: 'anthropic' }, { tools, toolChoice }, { omit });
	rig.playAll(objection('tool_choice: type "any" is not supported for this model.'), 'ok');
	const { failure } = await ask('required');
	const { body, type } = await ask('required', [failure.unsupported]);
	assert.deepEqual([type, body.tool_choice], ['finish', undefined]);
	assert.match(body.system, /calling a tool/);
	assert.deepEqual((await ask('none')).body.tool_choice, { type: 'none' });
});

test('a model that refuses stop texts is asked without them, and its answer is cut', async () => {
	const ask = (omit = []) =>
		callRow(rig, { provider: 'openai' }, { params: { stop: ['END'] } }, { omit });
	rig.playAll(objection("Unsupported parameter: 'stop'."), { text: 'One END two' });
	const { body, reply } = await ask([(await ask()).failure.unsupported]);
	assert.deepEqual([body.stop, reply.text], [undefined, 'One']);
});

test('however text is split, what is shown is whole characters from before the stop', () => {
	const text = (minLength) =>
		fc.string({ unit: fc.constantFrom('a', 'b', ' ', '😀'), minLength, maxLength: 3 });
	const isSound = (pieces, stop) => {
		const whole = pieces.join('').trim();
		const visible = new VisibleText([], { tools: [], params: { stop } });
		const shown = pieces.map((piece) => visible.push(piece));
		assert.ok(cutAtStop({ text: whole }, stop).text.startsWith(shown.join('')));
		assert.ok(shown.every((piece) => piece.isWellFormed()));
	};
	const stops = fc.array(text(1), { minLength: 1, maxLength: 3 });
	fc.assert(fc.property(fc.array(text(0)), stops, isSound), { seed: 1, numRuns: 3000 });
});

test('text that differs from a stop text in letter case does not stop the stream', () => {
	const visible = new VisibleText([], { tools: [], params: { stop: ['END'] } });
	const shown = ['The end', ' is near. E', 'ND', ' More'].map((piece) => visible.push(piece));
	assert.deepEqual(shown, ['The', ' end is near.', '', '']);
});
