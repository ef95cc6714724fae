// A message names an option by its label in n8n, and by its key as well in the library.

const assert = require('node:assert/strict');
const { globSync, readFileSync } = require('node:fs');
const { join } = require('node:path');
const { test } = require('node:test');
const { createChain } = require('../../../dist/nodes/shared/library');
const { CHAIN_OPTIONS } = require('../../../dist/nodes/shared/options/chain');
const { ROW_OPTIONS } = require('../../../dist/nodes/shared/options/row');
const { useRig } = require('../../support/rig');

const rig = useRig();

test('the node gives the label alone, and the library adds the key', async () => {
	const { apiKey, baseUrl } = rig.practice.openai;
	const providers = [{ provider: 'openai', model: 'm', apiKey, baseUrl }];
	const options = { simulateFailure: ['openai'], scopeDailyBudgetUsd: 1 };
	const said = ({ attempts, warnings }) => [attempts[0].message, ...warnings].join('\n');

	const inNode = said(await rig.ask({ rows: ['openai'], options }));
	const inLibrary = said(await createChain({ providers, ...options }).run({ prompt: 'Hello?' }));

	assert.match(inNode, /named in Simulate Failure and/);
	assert.match(inNode, /The Daily Budget per Caller did not apply.* no Cache Scope\./);
	assert.match(inLibrary, /named in Simulate Failure \(simulateFailure\) and/);
	assert.match(inLibrary, /per Caller \(scopeDailyBudgetUsd\) did.* Cache Scope \(cacheScope\)\./);
});

test('no message in the source writes a key in brackets itself', () => {
	const keys = [...Object.keys({ ...CHAIN_OPTIONS, ...ROW_OPTIONS }), 'openAiKeys'].join('|');
	const keyInBrackets = new RegExp(
		`\\w+ [\\w"-]+(?<!if|while|async) \\((${keys})[:,)](?! ?=>).*`,
		'g',
	);
	const found = globSync(join(__dirname, '../../../nodes/**/*.ts')).flatMap(
		(file) => readFileSync(file, 'utf8').match(keyInBrackets) ?? [],
	);
	assert.deepEqual(found, []);
});
