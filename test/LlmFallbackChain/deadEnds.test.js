// An item must not vanish by an output that leads nowhere.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { waitFor } = require('../../scripts/system/wait');
const { useRig } = require('../support/rig');

const rig = useRig();

/** The prompt "bad" gets no answer. Only Success is wired, unless `host` says otherwise. */
function batch(prompts, host, settings) {
	rig.practice.anthropic.play(({ body }) => {
		const [{ text }] = body.messages[0].content;
		return { bad: 'too-long', slow: 'hang' }[text] ?? 'ok';
	});
	const items = prompts.map((prompt) => ({ json: { prompt } }));
	return rig.run({
		prompt: '={{ $json.prompt }}',
		rows: ['anthropic'],
		host: { items, wired: ['success'], mode: 'trigger', ...host },
		...settings,
	});
}

const paired = (items) => items.map((item) => item.pairedItem.item);
const disabled = { name: 'Off', disabled: true };

for (const [when, host] of Object.entries({
	'in production': {},
	'in a manual run': { mode: 'manual' },
	'in production with nothing connected': { wired: [] },
	'as the last node of a sub-workflow': { wired: [], mode: 'integrated' },
	'if it ends at a disabled node': {
		others: [disabled],
		links: { Chain: [['Sink'], [], ['Off']] },
	},
})) {
	test(`an item bound for a loose Degraded fails the node ${when}, and no more is called`, async () => {
		const { error, status } = await batch(['a', 'bad', 'b'], host);
		assert.deepEqual([status, error.context.itemIndex, rig.callCount], ['error', 1, 2]);
		assert.match(error.message, /^Item 2 got no answer.*Degraded output leads nowhere/);
		assert.match(error.message, /\nanthropic: .+\nConnect the Degraded output .* No Operation/);
	});
}

for (const [when, host] of Object.entries({
	'in a manual run with nothing connected': { wired: [], mode: 'manual' },
	'through a disabled node': {
		others: [disabled],
		links: { Chain: [[], [], ['Off']], Off: [['Sink']] },
	},
})) {
	test(`an item leaves by Degraded ${when}`, async () => {
		assert.deepEqual((await batch(['a', 'bad', 'b'], host)).outputs.map(paired), [[0, 2], [], [1]]);
	});
}

test('a loose Stale fails the node too', async () => {
	await rig.run();
	rig.playAll('too-long');
	const { error } = await rig.run({ host: { wired: ['success', 'degraded'] } });
	assert.match(error.message, /Connect the Stale output/);
});

test('a 400 bound for a loose Degraded fails the node before any item is paid for', async () => {
	const { error } = await batch(['a', 'b', '']);
	assert.match(error.message, /^Item 3 could not be sent.*\n"Prompt" is empty/);
	assert.equal(rig.callCount, 0);
});

test('calls that run beside the failed item are ended, and no other is begun', async () => {
	const { error } = await batch(['slow', 'bad', 'a', 'b'], {}, { options: { concurrency: 2 } });
	assert.match(error.message, /^Item 2 /);
	await waitFor('the calls to end', () =>
		rig.practice.anthropic.calls.every((call) => call.closed),
	);
	assert.ok(rig.callCount <= 2);
});

test('under "continue using error output" it takes that output, and nothing is run again', async () => {
	const node = { onError: 'continueErrorOutput', retryOnFail: true };
	const { outputs, errors, hints } = await batch(['bad', 'a'], {
		node,
		wired: ['success', 'errors'],
	});
	assert.deepEqual([outputs.map(paired), rig.callCount, hints], [[[1], [], [], [0]], 2, []]);
	assert.match(errors[0].error, /^Item 1 got no answer/);
});

test('under "continue" it goes on as an error with its columns, and never as an answer', async () => {
	const node = { onError: 'continueRegularOutput' };
	const { success } = await batch(['a', 'bad'], { node }, { outputMode: 'merge' });
	assert.deepEqual(Object.keys(success[1]), ['prompt', 'error']);
	assert.equal(success[0].llm.status, 'success');
});

test('Retry On Fail asks again', async () => {
	rig.practice.anthropic.play('too-long', 'ok');
	const node = { retryOnFail: true, waitBetweenTries: 1 };
	const { success } = await rig.run({ rows: ['anthropic'], host: { node, wired: ['success'] } });
	assert.deepEqual([success.length, rig.callCount], [1, 2]);
});
