// In a streaming workflow, the visitor reads only the node that writes the reply.

const assert = require('node:assert/strict');
const { beforeEach, test } = require('node:test');
const { useRig } = require('../support/rig');
const { WorkflowExecute } = require('n8n-core');

const rig = useRig();
let chunks;

// What n8n sets up for a trigger whose response mode is "streaming".
beforeEach((t) => {
	chunks = [];
	const run = WorkflowExecute.prototype.processRunExecutionData;
	t.mock.method(WorkflowExecute.prototype, 'processRunExecutionData', function (workflow) {
		this.additionalData.streamingEnabled = true;
		this.additionalData.hooks.addHandler('sendChunk', (chunk) => chunks.push(chunk));
		return run.call(this, workflow);
	});
});

const shown = () => chunks.map(({ type, content }) => (type === 'item' ? content : '')).join('');

const agent = () => ({
	name: 'Agent',
	type: '@n8n/n8n-nodes-langchain.agent',
	typeVersion: 3.1,
});
const respond = { name: 'Respond', type: 'n8n-nodes-base.respondToWebhook', typeVersion: 1.5 };
const around = (links, ...others) => ({ host: { links, others: [{ name: 'Step' }, ...others] } });
const INNER_STEP = around({ Chain: [['Step']], Step: [['Agent']] }, agent());

for (const [when, isShown, settings] of [
	['an agent replies later', false, INNER_STEP],
	['an agent has replied', false, around({ Agent: [['Chain']] }, agent())],
	['an agent replies on a branch beside', false, around({ Step: [['Chain', 'Agent']] }, agent())],
	['Respond to Webhook replies', false, around({ Chain: [['Respond']] }, respond)],
	['it runs in a sub-workflow', false, { host: { mode: 'integrated' } }],
	['the owner has set Stream Output', true, { ...INNER_STEP, options: { streamOutput: true } }],
	[
		'the agent is on the other side of an If',
		true,
		around({ Step: [['Chain'], ['Agent']] }, agent()),
	],
	['the agent is disabled', true, around({ Chain: [['Agent']] }, { ...agent(), disabled: true })],
	['only Degraded leads to an agent', true, around({ Chain: [[], [], ['Agent']] }, agent())],
]) {
	test(`the text is ${isShown ? 'shown' : 'not shown'} when ${when}`, async () => {
		rig.practice.anthropic.play({ text: 'A rude visitor.' });
		const { success } = await rig.run(settings);
		assert.deepEqual([success.length, shown()], [1, isShown ? 'A rude visitor.' : '']);
	});
}

test('no apology is shown when Degraded leads to a node that replies', async () => {
	rig.playAll('too-long');
	const { degraded } = await rig.run(around({ Chain: [[], [], ['Respond']] }, respond));
	assert.deepEqual([degraded.length, chunks], [1, []]);
});

test('a visitor gets one apology, by the error, when Degraded leads nowhere', async () => {
	rig.playAll('too-long');
	const options = { degradedMessage: 'Back soon.' };
	const { error } = await rig.run({ options, host: { wired: [], mode: 'webhook' } });
	assert.deepEqual([chunks.map(({ type }) => type), error.description], [['error'], 'Back soon.']);
});
