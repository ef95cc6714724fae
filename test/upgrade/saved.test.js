// What users saved or wrote under earlier releases: workflows, credentials and programs.

const assert = require('node:assert/strict');
const { execFile } = require('node:child_process');
const { readdirSync } = require('node:fs');
const { test } = require('node:test');
const { promisify } = require('node:util');
const { NodeHelpers } = require('n8n-workflow');
const { runNode } = require('../support/host');
const nodeTypes = require('../support/nodeTypes');
const { story, useRig } = require('../support/rig');
const { savedNames } = require('./names');
const { readRecord, recordPath } = require('./record');

const rig = useRig();

test('every name that a workflow or a credential may hold still has its field', () => {
	const today = savedNames(nodeTypes);
	for (const [type, names] of Object.entries(readRecord('names.json'))) {
		const lost = names.split(' ').filter((name) => !today[type].includes(name));
		assert.deepEqual(lost, [], type);
	}
});

for (const folder of ['workflows', 'workflows-2']) {
	for (const file of readdirSync(recordPath(folder))) {
		test(`${folder}/${file} opens with all its settings, and no issue`, () => {
			const ours = readRecord(`${folder}/${file}`).nodes.filter(({ type }) =>
				nodeTypes.nodeType(type),
			);
			assert.notEqual(ours.length, 0);
			for (const node of ours) {
				const { description } = nodeTypes.nodeType(node.type, node.typeVersion);
				const { properties } = description;
				const parameters = NodeHelpers.getNodeParameters(
					...[properties, node.parameters, true, false, node, description],
				);
				assert.partialDeepStrictEqual(parameters, node.parameters);
				const opened = { ...node, parameters };
				assert.equal(NodeHelpers.getNodeParametersIssues(properties, opened, description), null);
			}
		});
	}
}

async function runVersion1(parameters) {
	const { success, error } = await runNode({
		workflowId: rig.chain,
		credentials: rig.credentials(),
		parameters: { prompt: 'A question.', ...parameters },
		node: { typeVersion: 1 },
	});
	assert.ifError(error);
	return success[0];
}

test('a node of version 1 that holds no rows has the three of its time', async () => {
	rig.practice.anthropic.play('401');
	rig.practice.openai.play('401');
	const { attempts } = await runVersion1({});
	assert.deepEqual(
		attempts.map(({ model }) => model),
		['claude-haiku-5-5', 'gpt-6-luna', 'gemini-3.5-flash-lite'],
	);
});

test('a model picked From List, and a drill typed as text, still work', async () => {
	const values = ['anthropic', 'openai', 'gemini'].map((provider) => ({
		provider,
		model: { __rl: true, mode: 'list', value: 'picked', cachedResultName: 'Picked' },
	}));
	const options = { simulateFailure: 'anthropic, openai' };
	const item = await runVersion1({ providers: { values }, options });
	assert.deepEqual(story(item), ['anthropic simulated', 'openai simulated', 'gemini ok']);
	assert.equal(item.model, 'picked');
});

test("the program of the library's released manual still runs", async () => {
	const { anthropic, openai } = rig.practice;
	anthropic.play('500');
	openai.play({ text: '{"city":"Paris"}' });
	const env = {
		ANTHROPIC_API_KEY: anthropic.apiKey,
		ANTHROPIC_BASE_URL: anthropic.baseUrl,
		OPENAI_API_KEY: openai.apiKey,
		OPENAI_BASE_URL: openai.baseUrl,
	};
	const { stdout } = await promisify(execFile)(process.execPath, [recordPath('program.mjs')], {
		env,
	});
	assert.equal(stdout, "success openai { city: 'Paris' }\n");
});
