const assert = require('node:assert/strict');
const { randomUUID } = require('node:crypto');
const { test } = require('node:test');
const { inTurn, story, useRig } = require('../support/rig');

const rig = useRig();
const ask = (headerName, headerValue) =>
	rig.ask({ rows: ['openai', 'gemini'], keys: { openai: { headerName, headerValue } } });

for (const [header, calls] of [
	['X-Trace-Id', 3],
	['X-Job', 4],
]) {
	test(`a dead provider is skipped although ${header} changes with each execution`, async () => {
		rig.practice.openai.play('500');
		await inTurn(20, () => ask(header, randomUUID()));
		assert.equal(rig.practice.openai.calls.length, calls);
	});
}

for (const header of ['X-Gateway-Key', 'X-Gateway']) {
	test(`a corrected value of ${header} works at once`, async () => {
		rig.practice.openai.play(({ headers }) =>
			headers[header.toLowerCase()] === 'right' ? 'ok' : '401',
		);
		for (const wrong of ['wrong', 'wrong again']) {
			const items = await inTurn(4, () => ask(header, wrong));
			assert.deepEqual(
				items.map(({ attempts }) => attempts.length),
				[2, 2, 2, 1],
			);
		}
		assert.deepEqual(story(await ask(header, 'right')), ['openai ok']);
	});
}
