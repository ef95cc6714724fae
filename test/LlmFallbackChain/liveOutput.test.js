const assert = require('node:assert/strict');
const { beforeEach, test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { useRig } = require('../support/rig');
const { WorkflowExecute } = require('n8n-core');

const rig = useRig();
const TOOL = 'n8n-nodes-llm-fallback-chain.llmFallbackChainTool';
const STORY = 'The ferry left at dawn, and the gulls followed it out past the last buoy. '
	.repeat(3)
	.concat('Nobody on board had slept, and nobody said so.');

let chunks, receive;

// What n8n sets up for a trigger whose response mode is "streaming".
beforeEach((t) => {
	chunks = [];
	receive = (chunk) => chunks.push(chunk);
	const run = WorkflowExecute.prototype.processRunExecutionData;
	t.mock.method(WorkflowExecute.prototype, 'processRunExecutionData', function (workflow) {
		this.additionalData.streamingEnabled = true;
		this.additionalData.hooks.addHandler('sendChunk', (chunk) => receive(chunk));
		return run.call(this, workflow);
	});
});

const run = ({ node, items, ...settings } = {}) =>
	rig.run({ host: { items, node: { typeVersion: 2, ...node } }, ...settings });
const frame = () => chunks.map(({ type }) => type).join(' ');
const shown = () => chunks.map(({ type, content }) => (type === 'item' ? content : '')).join('');

test('the answer is sent between a begin and an end', async () => {
	rig.practice.anthropic.play({ text: STORY });
	const { success } = await run();
	assert.match(frame(), /^begin (item )+end$/);
	assert.deepEqual([shown(), success[0].output], [STORY, STORY]);
});

test('when a row dies in mid-sentence the next goes on, in the same bubble', async () => {
	const at = STORY.indexOf('slept');
	rig.practice.anthropic.play({
		fault: 'cut',
		chunks: [STORY.slice(0, at), 'slept'],
		afterChunks: 1,
	});
	rig.practice.openai.play({ rest: ' slept, and nobody said so.' });
	const { success } = await run();
	assert.match(frame(), /^begin (item )+end$/);
	assert.deepEqual([shown(), success[0].output], [STORY, STORY]);
	assert.match(success[0].warnings.join(), /two models/);
});

test('when no row can go on, the visitor sees an error that names no cause', async () => {
	rig.playAll('401');
	rig.practice.anthropic.play({ fault: 'cut', chunks: [STORY, ' More.'], afterChunks: 1 });
	const { degraded } = await run();
	assert.match(frame(), /^begin (item )+error$/);
	assert.equal(chunks.at(-1).content, 'The answer broke off before its end. Please try again.');
	assert.deepEqual([shown(), degraded[0].output], [`${STORY}\n\n`, STORY]);
});

test('if Degraded leads nowhere, the error still stands apart and does not repeat the text', async () => {
	rig.playAll('401');
	rig.practice.anthropic.play({ fault: 'cut', chunks: [STORY, ' More.'], afterChunks: 1 });
	const { error } = await rig.run({ host: { wired: ['success'] } });
	assert.equal(shown(), `${STORY}\n\n`);
	assert.match(error.description, /^The answer broke off/);
});

test('a code block that broke off is closed before the error', async () => {
	const text = `${STORY}\n\`\`\`js\nconst buoy =`;
	rig.playAll('401');
	rig.practice.anthropic.play({ fault: 'cut', chunks: [text, ' 7;'], afterChunks: 1 });
	await run();
	assert.equal(shown(), `${text}\n\`\`\`\n\n`);
});

test('a slow receiver gets all of it, in order, before the node ends', async () => {
	rig.practice.anthropic.play({ text: STORY });
	receive = (chunk) => sleep(30).then(() => chunks.push(chunk));
	await run();
	assert.deepEqual([shown(), chunks.at(-1).type], [STORY, 'end']);
});

test('a receiver that has gone does not fail the node', async () => {
	receive = () => Promise.reject(new Error('The socket is closed.'));
	assert.equal((await run()).success.length, 1);
});

test('cached, stale, degraded and invalid answers are sent too', async () => {
	await run();
	rig.playAll('too-long');
	for (const [status, settings] of [
		['success', { options: { freshCacheSeconds: 600 } }],
		['stale', {}],
		['degraded', { prompt: 'Another.' }],
		['invalid', { prompt: '={{ $json.chatInput }}' }],
	]) {
		chunks = [];
		const [{ json }] = (await run(settings)).outputs.flat();
		assert.deepEqual([json.status, shown()], [status, json.output]);
		assert.match(frame(), /^begin (item )+end$/);
	}
});

const body = { prompt: 'Hi', validation: { require_json: true } };

for (const [when, settings] of Object.entries({
	'when it is switched off': { options: { streamOutput: false } },
	'by a tool': { node: { type: TOOL } },
	'when the owner requires JSON': { validation: { requiredKeys: 'a' } },
	'when the caller requires JSON': { inputMode: 'request', items: [{ json: { body } }] },
	'for several items': { items: [{ json: {} }, { json: {} }] },
})) {
	test(`nothing is sent ${when}`, async () => {
		rig.practice.anthropic.play({ text: '{"a": 1}' });
		const { success } = await run(settings);
		assert.deepEqual([success[0].output, chunks], ['{"a": 1}', []]);
	});
}
