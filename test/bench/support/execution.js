// An execution of the node on n8n-core's engine, as a contender.

const assert = require('node:assert/strict');
const { PROVIDER_CREDENTIALS } = require('../../../dist/nodes/shared/n8n/credentials');
const { runNode } = require('../../support/host');
const { MODEL } = require('./provider');
const { answerTo, newQuestion } = require('./texts');
const { providersOf } = require('../../support/rows');

/**
 * `accounts` maps each row's provider to its account, in order. `reply` is what the answering one
 * was told to send, and `failures` are the reasons for which the rows before it must fail.
 */
function execution({
	accounts,
	reply,
	failures = [],
	itemCount = 1,
	promptChars,
	postgres,
	parameters,
}) {
	const keys = Object.entries(accounts).map(([name, key]) => [
		PROVIDER_CREDENTIALS[name].type,
		key,
	]);
	const node = {
		credentials: { ...Object.fromEntries(keys), ...(postgres && { postgres }) },
		parameters: {
			inputMode: 'request',
			providers: providersOf(Object.keys(accounts), MODEL),
			...(postgres && { store: 'postgres' }),
			...parameters,
		},
	};

	return {
		prepare: () => Array.from({ length: itemCount }, () => newQuestion(promptChars)),
		run: (questions) =>
			runNode({ ...node, items: questions.map(({ prompt }) => ({ json: { body: { prompt } } })) }),
		check({ success, error }, questions) {
			assert.ifError(error);
			assert.equal(success.length, questions.length, 'Not every item left by Success.');
			for (const [index, { output, attempts, warnings }] of success.entries()) {
				assert.equal(output, answerTo(questions[index].ticket, reply));
				assert.deepEqual(
					attempts.map(({ fail_reason }) => fail_reason),
					[...failures, undefined],
				);
				assert.deepEqual(warnings, []);
			}
		},
	};
}

/** Runs and checks it without a clock. */
async function runOnce({ prepare, run, check }) {
	const prepared = prepare();
	check(await run(prepared), prepared);
}

module.exports = { execution, runOnce };
